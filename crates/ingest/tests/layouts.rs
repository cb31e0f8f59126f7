//! The layouts of loggers, apps and spreadsheets, against the scans that they were written from.

use std::io::{Cursor, Write};

use survey::mix;
use survey::{Frame, Recording};
use zoomloc_ingest::*;

/// Each scan's x, and its readings by name.
type Scans = Vec<(f64, Vec<(String, f32)>)>;

fn table(bytes: impl Into<Vec<u8>>) -> Result<Table, Error> {
    read(&Source::Bytes { name: "file".into(), bytes: bytes.into() }, &Options::default())
}

fn scans(bytes: impl Into<Vec<u8>>) -> Scans {
    let Recording { access_points, observations, .. } = table(bytes).unwrap().recording;
    let scan = |own: &survey::Observation| {
        let mut readings: Vec<_> =
            access_points.named(&own.scan).map(|(name, dbm)| (name.to_owned(), dbm)).collect();
        readings.sort_by(|a, b| a.0.cmp(&b.0));
        (own.truth.position.unwrap_or_default().x, readings)
    };
    observations.iter().map(scan).collect()
}

/// Four scans at each of three places and then at the first again, which hear most of so many access points.
fn survey(seed: u64, access_points: u64) -> Scans {
    let scan = |number: u64| {
        let draws = (0..access_points).map(|ap| (ap, mix(seed << 32 | number << 16 | ap)));
        let heard = draws.filter(|(ap, draw)| *ap == 3 || !draw.is_multiple_of(4));
        let reading = |(ap, draw): (u64, u64)| {
            (format!("04:00:00:00:00:{ap:02x}"), -40.0 - (draw >> 8 & 31) as f32)
        };
        ((number / 4 % 3) as f64, heard.map(reading).collect())
    };
    (0..16).map(scan).collect()
}

/// A long table whose first column has `first(scan, reading)`.
fn long(header: &str, survey: &Scans, first: impl Fn(usize, usize) -> String) -> String {
    let mut text = format!("{header},x,y,bssid,rssi\n");
    for (scan, (x, readings)) in survey.iter().enumerate() {
        for (reading, (name, dbm)) in readings.iter().enumerate() {
            text += &format!("{},{x},0,{name},{dbm}\n", first(scan, reading));
        }
    }
    text
}

#[test]
fn a_long_tables_scans_are_found_however_it_counts_and_times_them() {
    for seed in 0..30 {
        let survey = survey(seed, 8);
        let clock = |ms: usize| {
            format!("2026-03-14 10:{:02}:{:06.3}", ms / 60_000, (ms % 60_000) as f64 / 1e3)
        };
        for file in [
            long("time", &survey, |scan, reading| {
                (1_700_000_000_000 + 3000 * scan + 7 * reading).to_string()
            }),
            long("time", &survey, |scan, reading| clock(4000 * scan + 300 * (reading / 2))),
            long("time", &survey, |scan, reading| (3000 * scan + 7 * reading).to_string()),
            long("time", &survey, |scan, _| clock(200 * scan)),
            long("scan", &survey, |scan, _| (scan % 4).to_string()),
            long("scan,time", &survey, |scan, reading| {
                format!("{},{}", scan % 4, clock(3000 * scan + reading))
            }),
        ] {
            assert_eq!(scans(&*file), survey, "{file}");
        }
        let file = long("scan", &survey, |scan, _| scan.to_string());
        let mut by_address: Vec<&str> = file.lines().collect();
        by_address[1..].sort_by_key(|line| line.split(',').nth(3) != Some("04:00:00:00:00:03"));
        assert_eq!(scans(by_address.join("\n")), survey);
    }
}

#[test]
fn a_wide_table_reads_the_same_with_few_columns_or_many() {
    for (access_points, marker, quote) in
        [(8, "100", ""), (130, "100", ""), (130, "", "\""), (130, "NA", "")]
    {
        let survey = survey(1, access_points);
        let names: Vec<String> =
            (0..access_points).map(|ap| format!("04:00:00:00:00:{ap:02x}")).collect();
        let row = |(x, readings): &(f64, Vec<(String, f32)>), layout: &str| {
            let cell = |name: &String| {
                readings.iter().find(|r| r.0 == *name).map_or(marker.into(), |r| r.1.to_string())
            };
            let cells: Vec<_> =
                names.iter().map(|name| format!("{quote}{}{quote}", cell(name))).collect();
            layout
                .replace('*', &cells.join(","))
                .replace('x', &x.to_string())
                .replace('y', "0")
                .replace("note", "\"a, b\"")
        };
        for layout in ["x,y,*", "*,x,y", "note,x,*,y"] {
            let rows: Vec<_> = survey.iter().map(|scan| row(scan, layout)).collect();
            let file = format!("{}\n{}", layout.replace('*', &names.join(",")), rows.join("\n"));
            assert_eq!(scans(&*file), survey, "{layout}");
            let error = table(file.replacen("-4", "-4?", 1)).unwrap_err().to_string();
            assert!(error.contains("line 2: under `04:00"), "{error}");
        }
    }
}

#[test]
fn access_points_are_counted_once_whatever_the_columns() {
    let beacon = "f7826da6-4fa2-4e98-8024-bc5b71e0893e";
    let a = "04:00:00:00:00:01";
    let b = "04:00:00:00:00:02";
    for (file, names) in [
        (format!("x,y,Old {a},Lab {b},New {a}\n1,0,,-60,-50"), [a, b].map(String::from)),
        (format!("x,y,{a},00:00:00:00:00:00,{b},02-00-00-00-00-00\n1,0,-50,-40,-60,-40"), [a, b].map(String::from)),
        (format!("x,y,{a}_min,{a}_mean,{a}_q1,{b}_50%,{b}_75%\n1,0,-70,-50,-65,-60,-55"), [a, b].map(String::from)),
        ("x,y,b1_std,b1_mean,b1_median,b1_25%,b2_std,b2_mean,b2_median,b2_25%\n1,0,2,-50,-51,-52,3,-60,-61,-62".into(), ["b1_mean", "b2_mean"].map(String::from)),
        ("x,y,RSSI1Mean,RSSI1Q3,RSSI2Mean,RSSI2Q3\n1,0,-50,-45,-60,-55".into(), ["RSSI1Mean", "RSSI2Mean"].map(String::from)),
        (format!("x,y,{a}_25,{a}_mean,{a}_75,{b}_rssi,{b}_tx\n1,0,-55,-50,-45,-60,-40"), [a, b].map(String::from)),
        ("x,y,AP1_mean,AP1_25,AP2_mean,AP2_25\n1,0,-50,-45,-60,-55".into(), ["AP1_mean", "AP2_mean"].map(String::from)),
        ("x,y,RSSI_F1_P1,RSSI_F1_P2\n1,0,-50,-60".into(), ["RSSI_F1_P1", "RSSI_F1_P2"].map(String::from)),
        ("x,y,rssi_hall,rssi_hall_upper\n1,0,-50,-60".into(), ["rssi_hall", "rssi_hall_upper"].map(String::from)),
        (format!("x,y,{a}:00:01,{a}:00:02\n1,0,-50,-60"), [1, 2].map(|n| format!("{a}:00:0{n}"))),
        (format!("x,y,{beacon}_minor2,{beacon}_minor3\n1,0,-50,-60"), [2, 3].map(|n| format!("{beacon}_minor{n}"))),
        (format!("x,y,beacon,major,minor,rssi\n1,0,{beacon},1,2,-50\n1,0,{beacon},1,3,-60"), [2, 3].map(|n| format!("{beacon}:1:{n}"))),
        ("x,y,rssi_p1,rssi_p2\n1,0,-50,-60".into(), ["rssi_p1", "rssi_p2"].map(String::from)),
        (format!("x,y,UUID,Major,Minor,RSSI\n1,0,{},1,2.0,-50\n1,0,{beacon},1,3,-60", beacon.to_uppercase()), [2, 3].map(|n| format!("{beacon}:1:{n}"))),
        (format!("x,y,{}_1_2,{beacon}-1-3\n1,0,-50,-60", beacon.replace('-', "")), [2, 3].map(|n| format!("{beacon}:1:{n}"))),
    ] {
        assert_eq!(scans(&*file), [(1.0, names.into_iter().zip([-50.0, -60.0]).collect())], "{file}");
    }
}

#[test]
fn what_could_be_read_in_two_ways_is_refused() {
    let survey = survey(1, 8);
    let a = "04:00:00:00:00:01";
    let mistyped =
        long("scan", &survey, |scan, _| scan.to_string()).replacen("\n0,0,", "\n0,9,", 1);
    let scaled = r#"{"x": 1, "y": 0, "readings": {"a": -0.4, "b": -0.7, "c": -0.5}}"#;
    for (file, message) in [
        (format!("x,y,{a} one,{a} two\n{}", "1,0,-50,-60\n".repeat(4)), "have one address"),
        (mistyped, "line 3: the scan `0` has another position"),
        (format!("{scaled}\n{scaled}"), "dBm"),
        (
            format!("bssid / frequency / signal level\n{a}\t2412\t-70\t[ESS]\ta\n").repeat(3),
            "several scans",
        ),
    ] {
        let error = table(file).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn json_lines_have_the_markers_of_a_table_and_may_follow_a_boot_log() {
    let survey = survey(2, 8);
    let line = |(x, heard): &(f64, Vec<(String, f32)>)| {
        let unheard = (0..20).map(|ap| (format!("04:00:00:00:00:{ap:02x}"), -100.0));
        let readings: serde_json::Value = unheard.chain(heard.clone()).collect();
        format!("{}\n", serde_json::json!({ "x": x, "y": 0, "readings": readings }))
    };
    assert_eq!(
        scans("boot: ok\n".repeat(20) + &survey.iter().map(line).collect::<String>()),
        survey
    );
}

#[test]
fn wigle_gives_its_wifi_and_find3_its_rooms() {
    let row = |mac: &str, name: &str, second: u32, at: &str, kind: &str| {
        format!("{mac},{name},[ESS],2026-03-14 10:00:0{second},6,-6{second},{at},0,5,{kind}\n")
    };
    let wigle = [
        "WigleWifi-1.4,appRelease=2.64,model=Pixel 7,release=14,device=panther,display=A,board=b,brand=google\n".into(),
        "MAC,SSID,AuthMode,FirstSeen,Channel,RSSI,CurrentLatitude,CurrentLongitude,AltitudeMeters,AccuracyMeters,Type\n".into(),
        row("04:00:00:00:00:01", "\"a, b\"", 1, "45.0,7.0", "WIFI"),
        row("04:00:00:00:00:02", "", 2, "45.0,7.0", "WIFI"),
        row("26201_1_2", "", 2, "45.0,7.0", "LTE"),
        row("04:00:00:00:00:03", "c_nomap", 2, "45.0,7.0", "WIFI"),
        row("04:00:00:00:00:04", "d", 5, "0.0,0.0", "WIFI"),
        row("04:00:00:00:00:01", "a", 8, "45.001,7.0", "WIFI"),
    ];
    let wigle = table(wigle.concat()).unwrap().recording;
    assert_eq!(wigle.scans().map(|scan| scan.readings().len()).collect::<Vec<_>>(), [2, 1]);
    assert!(
        matches!(wigle.frame, Frame::Local(_))
            && wigle.scans().flat_map(|scan| scan.readings()).all(|reading| reading.ap < 2)
    );

    let dump = r#"{"t":1520424248897,"f":"home","d":"phone","l":"hall","s":{"wifi":{"a":-73},"bluetooth":{"b":-60},"temperature":{"c":21}},"gps":{}}"#;
    let only = table(dump).unwrap().recording.observations.remove(0);
    assert_eq!((only.scan.readings().len(), only.scan.seconds()), (2, Some(1_520_424_248.897)));
    assert_eq!([only.truth.room, only.scan.tags.device], ["hall", "phone"].map(survey::label));
}

/// A workbook whose sheets begin at B2, and whose first column holds dates.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let mut listed = String::new();
    let mut linked = String::new();
    for (number, (name, csv)) in (1..).zip(sheets) {
        listed += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        linked += &format!(
            r#"<Relationship Id="r{number}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/{number}.xml"/>"#
        );
        let row = |(row, line): (u32, &str)| {
            let cell = |(column, text): (char, &str)| match text.parse::<f64>() {
                _ if text.is_empty() => String::new(),
                _ if text.starts_with('=') => format!(r#"<c r="{column}{row}"><f>1+1</f></c>"#),
                Ok(_) => format!(
                    r#"<c r="{column}{row}" s="{}"><v>{text}</v></c>"#,
                    u8::from(column == 'B')
                ),
                Err(_) => {
                    format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#)
                }
            };
            format!(
                r#"<row r="{row}">{}</row>"#,
                ('B'..).zip(line.split(',')).map(cell).collect::<String>()
            )
        };
        let rows: String = (2..).zip(csv.lines()).map(row).collect();
        let merged = name
            .strip_prefix("Merged")
            .map(|_| r#"<mergeCells><mergeCell ref="C5:C6"/></mergeCells>"#);
        add(
            &format!("xl/worksheets/{number}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData>{}</worksheet>", merged.unwrap_or("")),
        );
    }
    add("_rels/.rels", r#"<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#.into());
    add(
        "xl/workbook.xml",
        format!(
            r#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets>{listed}</sheets></workbook>"#
        ),
    );
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{linked}</Relationships>"));
    add(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#
            .into(),
    );
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_gives_its_one_survey_or_names_its_sheets() {
    let notes = "Measured in March\nby the east door";
    let data = "Floor 1\n\ntime,x,y,AP1,AP2\n46095.5,4.125,0,-50,\n46095.75,500,0,,-60";
    let book = workbook(&[("Notes", notes), ("Data", data), ("Empty", "")]);
    assert_eq!(scans(book.clone()), scans(data));
    let first = table(book.clone()).unwrap().recording.observations.remove(0);
    assert_eq!(first.scan.tags.time.unwrap().text(), "2026-03-14 12:00:00");
    assert_eq!(
        scans(workbook(&[("Merged", &data.replace("500", ""))])),
        scans(data.replace("500", "4.125"))
    );
    for (book, message) in [
        (workbook(&[("Data", &data.replace("-60", "="))]), "a formula in row 6"),
        (
            workbook(&[("East", data), ("West", &data.replace("-60", "weak"))]),
            "each of the sheets `East`, `West`",
        ),
        (workbook(&[("A", notes), ("B", notes)]), "none of the sheets `A`, `B`"),
        (
            workbook(&[("Data", &data.replace("-60", "weak"))]),
            "line 6: in the sheet `Data`, under `AP2`",
        ),
        (book[..book.len() / 2].to_vec(), "no .xlsx workbook"),
    ] {
        let error = table(book).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn advice_is_what_the_reader_of_a_message_can_follow() {
    let error = table("x,y,AP1\n1,2,61").unwrap_err();
    assert!(error.remedy.contains("`--aps`"));
    assert!(error.clone().to(Audience::ALL_KEYWORDS).remedy.contains("`columns=\"x,y,*\"`"));
    let arrays = error.clone().to(Audience::Keywords(&["missing"])).remedy;
    assert!(arrays.contains("`missing=61`") && !arrays.contains("aps"));
    assert_eq!(
        error.to(Audience::NO_OPTIONS).remedy,
        "If the readings were saved without it, multiply them by -1.\nConvert percentages and other scales to dBm."
    );
    assert!(!table(r#"{"readings": {"a": 61}}"#).unwrap_err().remedy.contains("aps"));
}
