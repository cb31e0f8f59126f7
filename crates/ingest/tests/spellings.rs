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
    ] {
        is_the_survey(&text, &[]);
    }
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
        for text in [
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
