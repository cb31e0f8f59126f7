//! One small survey in the layouts and with the slips that people bring.

use serde_json::{Value, json};
use survey::Recording;
use zoomloc_ingest::*;

/// Each scan's second, room and three readings.
const SCANS: [(u32, &str, [i32; 3]); 6] = [
    (0, "Big hall", [-41, -62, -83]),
    (5, "Big hall", [-44, -60, -80]),
    (10, "Big hall", [-42, -65, -81]),
    (60, "Max", [-77, -51, -58]),
    (65, "Max", [-74, -52, -55]),
    (70, "Max", [-79, -50, -57]),
];
const APS: [&str; 3] = ["04:00:00:00:00:a1", "04:00:00:00:00:b2", "04:00:00:00:00:c3"];

fn read_with(text: &str, options: &[(&str, &str)]) -> Result<Recording, Error> {
    let options = Options::default().with_all(options.iter().copied()).unwrap();
    Ok(read(&Source::Bytes { name: "file".into(), bytes: text.into() }, &options)?.recording)
}

#[track_caller]
fn is_the_survey(text: &str, options: &[(&str, &str)]) {
    let read = read_with(text, options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let scan = |scan: &survey::Observation| {
        let dbm = |name| Some(scan.scan.reading(read.access_points.find(name)?)?.dbm as i32);
        (scan.truth.room.as_deref().map(String::from), APS.map(dbm))
    };
    let expected = SCANS.map(|(_, room, dbm)| (Some(room.into()), dbm.map(Some)));
    assert_eq!(read.observations.iter().map(scan).collect::<Vec<_>>(), expected, "{text}");
    assert_eq!(read.access_points.len(), 3, "{text}");
}

/// Something for each reading, given its number, its second, its room, its address and its dBm.
fn each<T>(row: impl Fn(usize, u32, &str, &str, i32) -> T) -> Vec<T> {
    (0..18)
        .map(|n| (n, SCANS[n / 3]))
        .map(|(n, (second, room, dbm))| row(n, second, room, APS[n % 3], dbm[n % 3]))
        .collect()
}

fn wide(header: &str) -> String {
    let rows = SCANS.map(|(_, room, [a, b, c])| format!("{room},{a},{b},{c}\n"));
    format!("{header},{}\n{}", APS.join(","), rows.concat())
}

#[test]
fn tables() {
    let long = |header: &str, row: &dyn Fn(usize, u32, &str, &str, i32) -> String| {
        format!("{header}\n{}", each(row).join("\n"))
    };
    let in_a_cell = |form: &dyn Fn(&str, i32) -> String, between: &str| {
        let cells = each(|_, _, _, ap, dbm| form(ap, dbm));
        let rows = cells
            .chunks(3)
            .zip(SCANS)
            .map(|(cells, scan)| format!("{},{}\n", scan.1, cells.join(between)));
        format!("room,wifi\n{}", rows.collect::<String>())
    };
    for text in [
        long("room,mac,rssi", &|_, _, room, ap, dbm| format!("{room},{ap},{dbm}")),
        long("date,room,mac,rssi", &|_, _, room, ap, dbm| format!("2026-03-02,{room},{ap},{dbm}")),
        long("time,room,mac,rssi", &|_, _, room, ap, dbm| {
            format!("2026-03-02 10:00,{room},{ap},{dbm}")
        }),
        long("time,room,mac,rssi", &|n, second, room, ap, dbm| {
            format!(
                "{second},{},{},{dbm}",
                if n % 3 == 1 { room.to_uppercase() } else { room.into() },
                [format!("{ap}:"), format!("[{ap}]"), format!("{ap}.")][n / 6]
            )
        }),
        long("Scan Time|Room Name|MAC Address|Signal Level", &|_, second, room, ap, dbm| {
            format!("2026-03-02 10:{:02}:{:02}|{room}|{ap}|{dbm}", second / 60, second % 60)
        }),
        long(&format!("time,room,{}", APS.join(",")), &|n, second, room, _, dbm| {
            format!("{second}.{},{room},{}{dbm}{}", n % 3, ",".repeat(n % 3), ",".repeat(2 - n % 3))
        }),
        in_a_cell(&|ap, dbm| format!("{ap}={dbm}"), "|"),
        in_a_cell(&|ap, dbm| format!("{} {dbm} dBm", ap.replace(':', "-")), ","),
        in_a_cell(&|ap, dbm| format!("({dbm}/Lab-5G/{ap})"), ";"),
        in_a_cell(
            &|ap, dbm| format!("{}:{}", ap.replace(':', ""), dbm.to_string().replace('-', "−")),
            ";",
        ),
        in_a_cell(&|ap, dbm| format!("Guest -2 {ap} {dbm}"), ";"),
        long("room,mac,rssi", &|_, _, room, ap, dbm| format!("{room},{ap},{dbm}"))
            + "\n,Average,-61.7\n",
        wide("room").replacen("Max", "Big hall Average,-42,-62,-81\nMax", 1)
            + "Grand Average,-60,-57,-69\n",
        wide("Location"),
        wide("room") + "\nMEAN,-59.5,-56.7,-69\nStd Dev,18.9,6.4,13.6\nMax,-41,-50,-55\n",
        wide("room") + "Mittelwert,-59.5,-56.7,-69.0\n",
        wide("room") + "mean,-59.5,-56.7,-69\ncount,6,6,6\n25%,-76,-62,-81\nmax,-41,-50,-55\n",
        wide("room").replacen("Max", "Avg Big hall,-42,-62,-81\nMax", 1),
        // The headers of R and MATLAB, and pandas' pivot table.
        wide("room").replace(",04", ",X04").replace(':', "."),
        wide("room").replace(",04", ",x04").replace(':', "_"),
        format!(",rssi,rssi,rssi\n{}", wide("bssid").replacen('\n', "\nroom,,,\n", 1)),
        long("room,mac,rssi", &|n, _, room, ap, dbm| {
            let spellings =
                [ap.replace(':', "\\:"), format!("b'{ap}'"), format!("0x{}", ap.replace(':', ""))];
            format!("{room},{},{dbm}", spellings[n / 6])
        }),
        long(" scan | room | mac | rssi\n------+------+-----+-----", &|n, _, room, ap, dbm| {
            format!(" {} | {room} | {ap} | {dbm}", n / 3)
        }) + "\n(18 rows)\n",
        // Milliseconds since the start.
        long(&format!("time,room,{}", APS.join(",")), &|n, second, room, _, dbm| {
            format!(
                "{},{room},{}{dbm}{}",
                1000 * second as usize + 40 * (n % 3),
                ",".repeat(n % 3),
                ",".repeat(2 - n % 3)
            )
        }),
    ] {
        is_the_survey(&text, &[]);
    }
}

#[test]
fn a_strength_goes_with_the_address_beside_it() {
    for slot in ["mac#,rssi#", "AP#_BSSID,AP#_Level", "readings.#.bssid,readings.#.rssi"] {
        let header = ["0", "1", "2", "3"].map(|number| slot.replace('#', number)).join(",");
        let rows = SCANS.map(|(_, room, dbm)| {
            let mut strongest: Vec<_> = APS.into_iter().zip(dbm).collect();
            strongest.sort_by_key(|&(_, dbm)| -dbm);
            let cells: String = strongest.iter().map(|(ap, dbm)| format!("{ap},{dbm},")).collect();
            format!("{room},{cells},\n")
        });
        is_the_survey(&format!("room,{header}\n{}", rows.concat()), &[]);
    }
}

#[test]
fn what_only_looks_like_another_layout_is_read_as_it_stands() {
    let repeated = |header: &str, row: &dyn Fn(usize) -> String| {
        format!("{header}\n{}", (0..30).map(|n| row(n) + "\n").collect::<String>())
    };
    let one_of_three = |n: usize| format!("{}-60{}", ",".repeat(n % 3), ",".repeat(2 - n % 3));
    let [a, b, c] = APS;
    for (text, access_points) in [
        // A scan in ten seconds hears one beacon, and then another.
        (
            repeated("time,ap0,ap1,ap2", &|n| {
                format!("{},{}", 1_700_000_000 + 10 * n, one_of_three(n))
            }),
            3,
        ),
        (
            repeated("time,ap0,ap1,ap2", &|n| {
                format!("{:02}:{:02},{}", n / 12, n % 12 * 5, one_of_three(n))
            }),
            3,
        ),
        // Two receivers hear one tag, and two access points have one network.
        (repeated("esp1_mac,esp1_rssi,esp2_mac,esp2_rssi", &|_| format!("{a},-50,{a},-60")), 2),
        (repeated("AP1_SSID,AP1_RSSI,AP2_SSID,AP2_RSSI", &|_| "guest,-50,guest,-60".into()), 2),
        (
            repeated("scan,x,y,AP1,AP2", &|n| {
                format!("{},{n},0,-50,-60", char::from(b'A' + n as u8))
            }),
            2,
        ),
        (
            repeated("room,AP1,AP2", &|n| {
                format!("{},-50,-60", ["Average Joes", "Count", "Max"][n / 10])
            }),
            2,
        ),
        (repeated("x,y,AP1,AP2,AP3,AP4", &|n| format!("{n},0,{0},-45,-40,-40", -69 + n as i32)), 4),
        (repeated("time,room,ssid,bssid,rssi", &|n| format!("{n},hall,guest,{a},-50")), 1),
        (
            repeated("time,node_id,bssid,rssi", &|n| format!("{},p,{a},-50\n{0},p,{b},-60", 5 * n)),
            2,
        ),
        (
            repeated("x,y,ap,rssi", &|n| {
                format!("{n},0,{a},-50") + &format!("\n{n},0,{b},-60\n{n},0,{c},-70").repeat(n / 20)
            }),
            3,
        ),
        (
            repeated("", &|n| {
                json!({ "location": [n, 0], "readings": [{ "bssid": a, "rssi": -50 }, { "bssid": b, "rssi": -60 }] }).to_string()
            }),
            2,
        ),
        (repeated("", &|_| json!({ "readings": { "$wifi": -50, "guest": -60 } }).to_string()), 2),
    ] {
        let read = read_with(&text, &[]).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(
            (read.observations.len(), read.access_points.len()),
            (30, access_points),
            "{text}"
        );
    }
    let silent_first =
        read_with("room,device,AP1,AP2\nLab,Phone,,\nHall,Phone,-50,-60\n", &[]).unwrap();
    assert_eq!(silent_first.observations[0].truth.room.as_deref(), Some("Lab"));
    let merged = "lat,lon,AP1,AP2\n48,11,-50,-60\n,,-51,-61\n,,-52,-62\n";
    assert_eq!(read_with(merged, &[]).unwrap_err().line, Some(3));
}

#[test]
fn a_last_row_of_extremes_is_no_room_and_a_room_called_so_is_one() {
    let rooms = |last: &str| {
        let rows = "a,-50,-61,-72,-80\na,-52,-60,-70,-83\nb,-70,-51,-62,-50\nb,-73,-50,-60,-53\n";
        read_with(&format!("room,AP1,AP2,AP3,AP4\n{rows}{last}"), &[]).unwrap().observations.len()
    };
    assert_eq!(rooms("Min,-73,-61,-72,-83\nMax,-50,-50,-60,-50\n"), 4);
    assert_eq!(rooms("Max,-50,-50,-60,-51\nAll,-66,-55,-66,-60\n"), 6);
}

#[test]
fn packets_are_the_same_in_any_layout_and_on_any_clock() {
    // Three receivers each hear a tag about twice a second, from 16:28:18 on 3 August 2021.
    let packets =
        (0..120_u32).map(|n| (18_000 + 160 * n, (n + n / 7) as usize % 3, -50 - (n % 11) as i32));
    let table = |header: &str, row: &dyn Fn(u32, usize, i32) -> String| {
        let rows: String = packets.clone().map(|(ms, ap, dbm)| row(ms, ap, dbm) + "\n").collect();
        let read = read_with(&format!("{header}\n{rows}"), &[]).unwrap();
        let scan = |scan: &survey::Scan| {
            (
                scan.seconds(),
                scan.tags.device.clone(),
                read.access_points.named(scan).collect::<Value>(),
            )
        };
        read.scans().map(scan).collect::<Vec<_>>()
    };
    let at = |ms: u32| (1_628_008_080_005 + u64::from(ms)).to_string();
    let timed = |time: &dyn Fn(u32) -> String| {
        table("time,device,receiver,rssi", &|ms, ap, dbm| {
            format!("{},{},ap{ap},{dbm}", time(ms), APS[0])
        })
    };
    let clean = timed(&at);
    assert_eq!(clean.len(), 20);
    let clock = |form: &str, ms: u32| {
        form.replace("SS", &(ms / 1000).to_string())
            .replace("FFF", &format!("{:03}", ms % 1000 + 5))
    };
    for form in [
        "202108031628SSFFF",
        "2021-08-03 16:28:SS:FFF",
        "2021-08-03_16-28-SS.FFF",
        "Tue Aug  3 16:28:SS.FFF 2021",
        "Tue Aug 03 16:28:SS.FFF UTC 2021",
        "Tue Aug 03 2021 18:28:SS.FFF GMT+0200 (Central European Summer Time)",
        "\"August 3, 2021 at 6:28:SS.FFF PM UTC+2\"",
        "\"Tue, 03 Aug 2021 16:28:SS.FFF GMT\"",
    ] {
        assert_eq!(timed(&|ms| clock(form, ms)), clean, "{form}");
    }
    assert_eq!(timed(&|ms| (637_636_048_800_050_000 + 10_000 * u64::from(ms)).to_string()), clean);
    assert_eq!(
        timed(&|ms| (738_371.0 + (59_280.005 + f64::from(ms) / 1e3) / 86_400.0).to_string()),
        clean
    );
    let pivoted = table("time,device,ap0,ap1,ap2", &|ms, ap, dbm| {
        format!("{},{},{}{dbm}{}", at(ms), APS[0], ",".repeat(ap), ",".repeat(2 - ap))
    });
    assert_eq!(pivoted, clean);
    let respelled = table("time,tag,anchor,rssi", &|ms, ap, dbm| {
        format!("{},{},ap{ap},{dbm}", at(ms), APS[0].replace(':', [":", "-", ""][ap]))
    });
    assert_eq!(respelled, clean);
}

#[test]
fn scans_that_hear_one_beacon_each_stay_scans() {
    let row = |n: usize| {
        format!("{},{}-60{}\n", 1_700_000_000 + n, ",".repeat(n / 10), ",".repeat(2 - n / 10))
    };
    let read =
        read_with(&format!("time,ap0,ap1,ap2\n{}", (0..30).map(row).collect::<String>()), &[])
            .unwrap();
    assert_eq!((read.observations.len(), read.window), (30, None));
}

#[test]
fn a_models_window_does_not_vouch_for_times_in_milliseconds() {
    let text = "time,device,receiver,rssi\n0,a,b,-50\n1000,a,b,-51\n2000,a,b,-52\n";
    let source = Source::Bytes { name: "file".into(), bytes: text.into() };
    let options =
        Options::default().following(survey::Markers { window: Some(2.0), ..Default::default() });
    assert!(read(&source, &options).unwrap_err().remedy.contains("time (ms)"));
    assert!(read(&source, &options.with("window", "2").unwrap()).is_ok());
}

#[test]
fn json_in_any_layout() {
    let scans = |readings: &dyn Fn([i32; 3]) -> Value, key: &str| -> Vec<Value> {
        SCANS.iter().map(|&(_, room, dbm)| json!({ "room": room, key: readings(dbm) })).collect()
    };
    let pairs = |dbm: [i32; 3]| APS.into_iter().zip(dbm);
    for objects in [
        scans(&|dbm| pairs(dbm).collect(), "readings"),
        scans(&|dbm| pairs(dbm).collect(), "fingerprint"),
        scans(
            &|dbm| {
                pairs(dbm)
                    .map(|(ap, dbm)| json!({ "BSSID": ap, "SSID": "a", "level": dbm }))
                    .collect()
            },
            "networks",
        ),
        scans(&|dbm| pairs(dbm).map(|(ap, dbm)| json!([ap, dbm])).collect(), "readings"),
        each(
            |_, second, room, ap, dbm| json!({ "time": second, "room": room, "bssid": ap, "rssi": dbm }),
        ),
        SCANS
            .iter()
            .map(|&(_, room, [a, b, c])| json!({ "room": room, APS[0]: a, APS[1]: b, APS[2]: c }))
            .collect(),
    ] {
        let lines: String = objects.iter().map(|object| format!("{object}\n")).collect();
        let wrapped = json!({ "app": "survey", "data": objects });
        let keys: Vec<&String> = objects[0].as_object().unwrap().keys().collect();
        let by_number = |cell: &dyn Fn(&Value) -> Value| -> Value {
            objects
                .iter()
                .enumerate()
                .map(|(number, object)| (number.to_string(), cell(object)))
                .collect()
        };
        let by_column: Value =
            keys.iter().map(|&key| (key, by_number(&|row| row[key].clone()))).collect();
        let rows: Value = objects
            .iter()
            .map(|row| keys.iter().map(|&key| row[key].clone()).collect::<Value>())
            .collect();
        for text in [
            by_column.to_string(),
            json!({ "columns": keys, "data": rows }).to_string(),
            json!({ "scans": by_number(&Value::clone) }).to_string(),
            lines.replace("-41", r#"{"$numberInt":"-41"}"#),
            lines,
            json!(objects).to_string(),
            format!("{:#}", json!(objects)),
            format!("{wrapped:#}"),
        ] {
            is_the_survey(&text, &[]);
        }
        let list = json!(objects).to_string();
        assert!(
            read_with(&list[..list.len() - 1], &[]).unwrap_err().cause.contains("never closed")
        );
    }

    let two_lists = SCANS.map(|(_, room, dbm)| json!({ "room": room, "bssid": APS, "rssi": dbm }));
    is_the_survey(&json!(two_lists).to_string(), &[]);
    let two_radios = SCANS.map(|(_, room, [a, b, c])| json!({ "room": room, "wifi": { APS[0]: a, APS[1]: b }, "ble": [{ "mac": APS[2], "rssi": c }] }));
    is_the_survey(&json!(two_radios).to_string(), &[]);
    for position in [json!([3, 4]), json!({ "X": 3, "Y": 4 })] {
        let read = read_with(
            &json!([{ "position": position, "readings": { "a": -50 } }]).to_string(),
            &[],
        )
        .unwrap();
        assert_eq!(read.observations[0].truth.position, Some([3.0, 4.0].into()));
    }

    for time in [
        json!({ "$date": { "$numberLong": "1700000000500" } }),
        json!({ "_seconds": 1_700_000_000, "_nanoseconds": 500_000_000 }),
    ] {
        let read =
            read_with(&json!({ "time": time, "readings": { "a": -50 } }).to_string(), &[]).unwrap();
        assert_eq!(read.observations[0].scan.seconds(), Some(1_700_000_000.5));
    }

    let with_a_phone =
        scans(&|dbm| pairs(dbm).chain([("5a:00:00:00:00:01", -30)]).collect(), "readings");
    is_the_survey(&json!(with_a_phone).to_string(), &[("aps", "04:*")]);
    let long = each(|n, _, room, ap, dbm| {
        format!("{0},{room},{ap},{dbm}\n{0},{room},5a:00:00:00:00:01,-30\n", n / 3)
    });
    is_the_survey(&format!("scan,room,ap,rssi\n{}", long.concat()), &[("aps", "04:*")]);

    let packets = each(
        |_, second, room, ap, dbm| json!({ "time": second, "device": "tag", "receiver": ap, "rssi": dbm, "room": room }),
    );
    let table =
        each(|_, second, room, ap, dbm| format!("{second},tag,{ap},{dbm},{room}\n")).concat();
    assert_eq!(
        read_with(&json!(packets).to_string(), &[]),
        read_with(&format!("time,device,receiver,rssi,room\n{table}"), &[])
    );
}

#[test]
fn values_that_nobody_measured_are_no_readings_or_places() {
    let rows = |odd: &str| {
        format!(
            "lat,lon,AP1,AP2\n{}0,0,-50,-60\n48.2,11.4,{odd},-70\n",
            "48.2001,11.4,-45,-65\n".repeat(30)
        )
    };
    for odd in ["0", "-1"] {
        let read = read_with(&rows(odd), &[]).unwrap();
        assert_eq!((read.observations.len(), read.observations[30].scan.readings().len()), (31, 1));
    }
    for no_fix in [",", "NaN,NaN", "-1,-1", "4.9E-324,4.9E-324"] {
        assert_eq!(
            read_with(&rows("-55").replace("\n0,0", &format!("\n{no_fix}")), &[]),
            read_with(&rows("-55"), &[])
        );
    }
    let alone = read_with(r#"{"readings": {"a": 0, "b": -60}}"#, &[]).unwrap();
    assert_eq!(alone.observations[0].scan.readings().len(), 1);
    // Beside other loud readings, it is one.
    let loud = read_with(&(rows("0") + "48.2,11.4,-3,-70\n"), &[]).unwrap();
    assert_eq!(loud.observations[30].scan.readings().len(), 2);
}

#[test]
fn a_refusal_names_the_cause() {
    for (text, cause) in [
        (wide("room").replace('-', ""), "minus sign"),
        (
            "x,y,Café,Guest net,Printer\n0,0,-50,-60,-70\n".into(),
            "network names. If they are, pass `--aps",
        ),
        ("time,device,receiver,rssi\n0,a,b,-50\n1000,a,b,-51\n2000,a,b,-52\n".into(), "time (ms)"),
        (
            format!("time,device,receiver,rssi\n{}", "1.76726E+12,a,b,-50\n".repeat(60)),
            "the same second",
        ),
        ("time,ax,ay,az,qx,qy,qz\n0,0,0,9.8,0,0,0\n".into(), "`--motion`"),
        (
            format!(
                "time,mac,esp,rssi\n{}",
                (0..30)
                    .map(|n| format!("{}.{},{},r{},-50\n", n / 3, n % 3, APS[0], n % 3))
                    .collect::<String>()
            ),
            "receiver=HEADER",
        ),
        ("time,tag,station,rssi\n0,a,b,-50\n".into(), "receiver=HEADER"),
        (wide("room").replace("-41", "215"), "subtract 256"),
        (
            wide("room")
                .replace("-83", "-99")
                .replace("-80", "-99")
                .replace("-81", "-99")
                .replace("-77", "-99")
                .replace("-74", "-99"),
            "--missing -99",
        ),
        (
            format!(
                "room,mac,rssi\n{}",
                [5, 1, 5]
                    .into_iter()
                    .zip(APS)
                    .map(|(rows, ap)| format!("hall,{ap},-50\n").repeat(rows))
                    .collect::<String>()
            ),
            "sorted by address",
        ),
        ("SQLite format 3\0".into(), "sqlite3 -header -csv"),
        (
            "Cell 01 - Address: 04:00:00:00:00:01\n Signal level=-256 dBm\n".into(),
            "the driver gives -256",
        ),
        (
            format!(
                "room,mac,rssi\n{}",
                APS.map(|ap| format!("hall,{ap},-50\n").repeat(5)).concat()
            ),
            "sorted by address",
        ),
        (
            format!(
                "room,wifi\nhall,{} -50 {} -60\nden,{} {} -60\n",
                APS[0], APS[1], APS[0], APS[1]
            ),
            "line 3",
        ),
    ] {
        let error = read_with(&text, &[]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_walk_of_get_sensor_data_lies_between_its_marks() {
    let scan = |second: u32| {
        format!(
            "WIFI;{second}.0;9;a;b;{};2412;-50\nWIFI;{second}.01;9;c;{};5180;-60\n",
            APS[0], APS[1]
        )
    };
    let log = format!(
        "% log\n{}POSI;10;1;48;11;2;7\n{}ACCE;14;9;0;0;9.8;3\n{}POSI;20;2;48.001;11;2;7\n{}",
        scan(5),
        scan(12),
        scan(17),
        scan(25)
    );
    let walk = read_with(&log, &[]).unwrap();
    let latitude = |scan: &survey::Observation| {
        walk.frame.to_degrees(scan.truth.position.unwrap()).unwrap().lat
    };
    assert_eq!(
        walk.observations.iter().map(|scan| format!("{:.5}", latitude(scan))).collect::<Vec<_>>(),
        ["48.00020", "48.00070"]
    );
    assert!(walk.scans().all(|scan| scan.readings().len() == 2));
}

#[test]
fn a_stored_list_keeps_two_spellings_of_one_address_apart() {
    let stored: survey::AccessPoints =
        serde_json::from_value(json!([format!("{}:", APS[0]), APS[0], format!("{}:", APS[1])]))
            .unwrap();
    assert_eq!((stored.len(), stored.find(APS[0]), stored.find(APS[1])), (3, Some(1), Some(2)));
}

#[test]
fn a_header_gives_the_unit_of_its_times() {
    let packets = |header: &str, unit: u64| {
        let rows: String =
            (0..5).map(|second| format!("{},tag,hall,-5{second}\n", second * unit)).collect();
        read_with(&format!("{header},device,receiver,rssi\n{rows}"), &[]).unwrap()
    };
    for (header, unit) in [("Time (ms)", 1000), ("timestamp_ns", 1_000_000_000), ("time [s]", 1)] {
        assert_eq!(packets(header, unit), packets("time", 1), "{header}");
    }
}
