//! Tables as people save them, against the survey that they all describe.

use std::io::Write;

use survey::{Frame, Simulation, Survey};
use zoomloc_ingest::*;

fn read_with(bytes: impl Into<Vec<u8>>, options: &Options) -> Result<Table, Error> {
    read(&Source::Bytes { name: "file".into(), bytes: bytes.into() }, options)
}

fn survey(bytes: impl Into<Vec<u8>>) -> Survey {
    read_with(bytes, &Options::default()).unwrap().into_survey().unwrap()
}

/// Each scan as `x y floor: name=dBm …`.
fn spelled(survey: &Survey) -> Vec<String> {
    let record = |r: &survey::Record| {
        let reading = |(name, dbm): (&str, f32)| format!(" {}={dbm}", name.to_lowercase());
        let mut readings: Vec<_> = survey.access_points.named(&r.scan).map(reading).collect();
        readings.sort();
        format!(
            "{} {} {}:{}",
            r.position.x,
            r.position.y,
            r.level.floor.as_deref().unwrap_or("-"),
            readings.concat()
        )
    };
    survey.records.iter().map(record).collect()
}

const CLEAN: &str =
    "x,y,floor,AP1,AP2,AP3\n0,1.5,1,-40,100,-104\n4,1.5,1,100,-55,100\n8.25,-3,2,100,-70,-61\n";
const MEANING: [&str; 3] =
    ["0 1.5 1: ap1=-40 ap3=-104", "4 1.5 1: ap2=-55", "8.25 -3 2: ap2=-70 ap3=-61"];

#[test]
fn every_spelling_of_a_table_gives_the_same_survey() {
    let quoted: String =
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut files = vec![
        CLEAN.into(),
        quoted,
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n\r\n"),
        CLEAN.replace('\n', "\r"),
        // R's write.table, with and without quotes.
        "\"x\" \"y\" \"floor\" \"AP1\" \"AP2\" \"AP3\"\n\"3\" 0 1.5 1 -40 NA -104\n\"7\" 4 1.5 1 NA -55 NA\n\"8\" 8.25 -3 2 NA -70 -61".into(),
        CLEAN.lines().zip(["", "1,", "2,", "3,"]).map(|(line, name)| format!("{name}{line}\n").replace(',', "\t")).collect(),
        r#"{"X": 0, "y": 1.5, "floor": 1, "readings": {"AP1": -40, "AP3": -104, "AP2": null, "a": 100, "b": 100, "c": 100, "d": 100}}
           {"x": "4", "y": 1.5, "floor": "1", "readings": {"AP2": -55}}
           {"x": 8.25, "y": -3, "floor": 2.0, "readings": {"AP2": -70, "AP3": -61}}"#.into(),
        CLEAN.replace('\n', ",\n,,,,,,\n"),
        CLEAN.replacen('\n', "\n-,-,,---,-,-\n", 1),
        CLEAN.replace(",1,", ",1.000000000000000000e+00,"),
        CLEAN.replace('-', "\u{2212}"),
        CLEAN.replace(",1,", ",1.0,").trim_end().into(),
        CLEAN.replace("x,y,floor", "Pos_X (m),POS_Y (m),Level"),
        format!("\u{feff}Survey of floor 1, building A\nexported 2026-01-02,,,,,\n\n{CLEAN}"),
        CLEAN.replacen('\n', "\nm,m,,dBm,dBm,dBm\n", 1),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        "id,note,AP3,AP1 RTT(mm),floor,y,x,AP2,AP1,max_rssi\n0,\"a, \"\"b\"\"\nc\",-104,9,1,1.5,0,,-40,-40\n0,,,9,1,1.5,4,-55,,-55\n0,,-61,9,2,-3,8.25,-70,,-61".into(),
        "time,x,y,floor,bssid,level\n1,0,1.5,1,AP1,-48\n2,4,1.5,1,AP2,-55\n3,8.25,-3,2,AP2,-70\n1,0,1.5,1,AP3,-104\n3,8.25,-3,2,ap3,-61\n1,0,1.5,1,AP1,-40".into(),
    ];
    files.extend(
        ["", "NA", "nan", "0", "-105", "-110", "-200", "100.0", "127"]
            .map(|marker| CLEAN.replace("100", marker)),
    );
    for file in files.into_iter().map(String::into_bytes).chain([gzip.finish().unwrap(), utf16]) {
        assert_eq!(spelled(&survey(file.clone())), MEANING, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_rare_zero_is_a_reading_and_a_doubtful_one_is_a_question() {
    assert_eq!(spelled(&survey(CLEAN.replace("-55", "0")))[1], "4 1.5 1: ap2=0");
    let doubtful = CLEAN.replacen("100", "0", 1).replace("100", "-80");
    assert!(
        read_with(&*doubtful, &Options::default()).unwrap_err().to_string().contains("--missing 0")
    );
    let told = read_with(doubtful, &Options { missing: Some(0.0), ..Options::default() });
    assert_eq!(spelled(&told.unwrap().into_survey().unwrap())[0], MEANING[0]);
}

#[test]
fn what_cannot_be_read_is_an_error_with_its_line() {
    for (from, to, message) in [
        (",-55,100", "", "file, line 3: 4 values, but the header has 6 columns"),
        ("-55", "-55,7", "line 3: 7 values"),
        ("AP3", "ap1", "line 1: the header `ap1` stands twice"),
        ("8.25", "far", "line 4: the position `far` under `x` is not a number"),
        ("8.25", "inf", "line 4: the position"),
        ("8.25", "\"8,250\"", "line 4: the mark in `8,250`"),
        ("-70", "weak", "line 4: under `AP2`, `weak` is not a number"),
        ("-70", "70", "line 4: under `AP2`, the reading 70 is not dBm"),
        ("-70", "\"-70", "line 4: a quote is never closed"),
        ("AP1,AP2,AP3", "home,cafe,shop", "--aps"),
        ("x,y", "a,b", "--map"),
    ] {
        let error = read_with(CLEAN.replace(from, to), &Options::default())
            .and_then(Table::into_survey)
            .unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn options_name_what_the_file_does_not() {
    let options = Options {
        map: Options::parse_map("x=a,y=b,floor=Etage").unwrap(),
        aps: Some(Options::parse_aps("*").unwrap()),
        missing: Some(200.0),
        ..Options::default()
    };
    let file = CLEAN.replace("x,y,floor", "a,b,etage").replace("100", "200");
    assert_eq!(spelled(&read_with(file, &options).unwrap().into_survey().unwrap()), MEANING);

    for (columns, row) in
        [("*,x,y", "-40 100 1 2"), ("_,x,*,y", "9 1 -40 100 2"), ("x,y,*", "1 2 -40 100")]
    {
        let table = read_with(row, &Options::default().with("columns", columns).unwrap()).unwrap();
        assert_eq!(spelled(&table.into_survey().unwrap()), ["1 2 -: column 1 of 2=-40"]);
    }

    let long = "7 0 1.5 AP1 -40\n7 0 1.5 AP3 -104\n";
    let options = Options {
        columns: Some(Options::parse_columns("_,x,y,ap,rssi").unwrap()),
        ..Options::default()
    };
    assert_eq!(
        spelled(&read_with(long, &options).unwrap().into_survey().unwrap()),
        ["0 1.5 -: ap1=-40 ap3=-104"]
    );
}

#[test]
fn two_files_without_headers_match_row_by_row() {
    let folder = tempfile::tempdir().unwrap();
    let pair = |readings: &str, positions: &str, columns: Option<&str>| {
        let path = folder.path().join("positions");
        std::fs::write(&path, positions).unwrap();
        let columns = columns.map(|list| Options::parse_columns(list).unwrap());
        read_with(readings, &Options { positions: Some(path), columns, ..Options::default() })
            .map(|table| spelled(&table.into_survey().unwrap()))
    };
    let expected = ["1 2 3: column 1 of 2=-40", "4 5 6:"];
    assert_eq!(
        pair("-40,100\n,\n100,100\n", "1,2,0,3\n4,5,0,6\n", Some("x,y,_,floor")).unwrap(),
        expected
    );
    assert_eq!(pair("-40,\n,\n", "X;Y;Floor\n1;2;3\n4;5;6\n", None).unwrap(), expected);
    assert!(
        pair("scan,AP1\n2,-40\n1,-50\n", "scan,x,y\n1,0,0\n2,5,0\n", None)
            .unwrap_err()
            .to_string()
            .contains("Sort both")
    );
    let timed = |first, second| {
        pair("time,AP1\n1,-40\n2,-50\n", &format!("time,x,y\n{first},0,0\n{second},5,0\n"), None)
    };
    assert!(timed(2, 1).is_err() && timed(1, 2).is_ok() && timed(2, 3).is_ok());
    assert!(pair("-40,100\n", "1,2,3\n", None).unwrap_err().to_string().contains("--columns"));
    assert!(
        pair("-40,100\n", "1,2\n3,4\n", None).unwrap_err().to_string().contains("1 scans, but")
    );
}

#[test]
fn a_mistake_in_the_first_row_is_not_taken_for_a_title() {
    let error = read_with("Scans\n-40,#REF!\n-50,-60\n", &Options::default()).unwrap_err();
    assert!(
        error.to_string().contains("line 2: under `column 2`, `#REF!` is not a number"),
        "{error}"
    );
}

#[test]
fn labels_that_differ_in_case_or_spacing_are_one_within_and_between_files() {
    let mut first = survey("x,y,building,AP1\n1,2,Main Hall,-40\n3,4,main  hall,-50\n");
    first.extend(survey("x,y,building,AP1\n5,6,MAIN HALL,-60\n")).unwrap();
    assert_eq!(
        first.levels().iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["building Main Hall"]
    );
}

#[test]
fn an_accent_is_the_same_however_it_is_encoded() {
    let rooms = survey("x,y,room,AP1\n1,2,K\u{fc}che,-40\n3,4,Ku\u{308}che,-50\n");
    assert_eq!(rooms.records[0].room, rooms.records[1].room);
}

#[test]
fn the_same_hour_on_two_days_is_two_scans() {
    let times = |header: &str, first: &str, second: &str| {
        let rows = [first, second].map(|at| format!("{at},1,2,a,-40\n{at},1,2,b,-50\n")).concat();
        let records = survey(format!("{header},x,y,ap,rssi\n{rows}")).records;
        records
            .iter()
            .map(|r| r.scan.tags.time.as_ref().unwrap().text().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(times("Time,Date", "9:00,1.3.26", "9:00,2.3.26"), ["1.3.26 9:00", "2.3.26 9:00"]);
    assert_eq!(times("date", "1.3.26", "2.3.26"), ["1.3.26", "2.3.26"]);
    assert_eq!(
        times("date,ts", "1.3.26,1772355600", "1.3.26,1772355601"),
        ["1772355600", "1772355601"]
    );
}

#[test]
fn a_word_can_be_the_marker() {
    let options = Options::default().with("missing", "n.d.").unwrap();
    assert_eq!(
        spelled(&read_with(CLEAN.replace("100", "N.D."), &options).unwrap().into_survey().unwrap()),
        MEANING
    );
    let headerless = read_with("n.d.,-40\n-50,n.d.\n", &options).unwrap().recording;
    let named: Vec<_> =
        headerless.scans().flat_map(|scan| headerless.access_points.named(scan)).collect();
    assert_eq!(named, [("column 2 of 2", -40.0), ("column 1 of 2", -50.0)]);
    assert!(headerless.observations.iter().all(|observation| observation.truth.position.is_none()));
}

#[test]
fn headers_name_their_access_points() {
    let address = "aa:bb:cc:00:00:01";
    for (headers, names) in [
        ("Best WiFi (AA:BB:CC:00:00:01),aa:bb:cc:00:00:01 rtt,mean_rssi_5g", address),
        ("mac_aa_bb_cc_00_00_01,note,id", address),
        ("aa:bb:cc:00:00:01_24,note,rssi", address),
        ("rssi_hall,rssi_lab,rssi_room2", "rssi_hall rssi_lab rssi_room2"),
        ("0,1,2", "column 1 of 3 column 2 of 3 column 3 of 3"),
    ] {
        assert_eq!(
            survey(CLEAN.replace("AP1,AP2,AP3", headers)).access_points.names().join(" "),
            names
        );
    }
}

#[test]
fn what_would_be_misread_in_silence_is_a_question() {
    for (file, message) in [
        ("x,y,note,AP1\n0,0,\"door,-40\n1,0,ok,-41\n2,0,24\" screen,-42\n", "line 2: a quote"),
        ("x,y,ap,rssi\n1,0,a,-40\n2,0,b,-50\n3,0,c,-60\n", "--map scan="),
        ("x,y,AP1,note\n0,0,-40,\"\n4,0,-50,hall\n8,0,-60,\"\n", "line 2: a quote"),
        ("x\ty\tAP1\n500\t0\t-40\n4,500\t0\t-50\n", "line 3: the mark in `4,500`"),
        ("x;y;AP1\n500;0;-40\n4.500;0;-50\n", "line 3: the mark in `4.500`"),
        ("x,y,AP1\n1,2,-40\ny,x,AP1\n2,1,-40\n", "line 3: a second header"),
        ("x (m),y (cm),AP1\n1,2,-40\n", "in m, and the other in cm"),
        ("AP1,AP2\n-1,-50\n-60,-1\n", "--missing -1"),
        ("AP1,AP2,AP3\n-99,-50,-99\n-60,-99,-99\n-99,-99,-70\n", "--missing -99"),
    ] {
        let error = read_with(file, &Options::default()).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    assert_eq!(spelled(&survey(CLEAN.replace("100", "-100"))), MEANING);
    assert_eq!(survey(CLEAN.replace(",2,", ",NA,")).records[2].level.floor, None);
}

#[test]
fn degrees_become_metres_and_other_coordinates_stay() {
    let file = "Latitude,Longitude,AP1\n45.000,7.000,-40\n45.001,7.000,-50\n45.001,7.001,-60\n";
    let degrees = survey(file);
    let bounds = degrees.bounds().unwrap();
    assert!((bounds.width() - 78.85).abs() < 0.01 && (bounds.height() - 111.13).abs() < 0.01);
    let projected = survey("LONGITUDE,LATITUDE,AP1\n-7541.5,4864920.5,-40\n-7500,4864900,-50\n");
    assert_eq!((projected.frame, projected.records[0].position.y), (Frame::Plane, 4_864_920.5));
    let error = |file: String| read_with(file, &Options::default()).unwrap_err().to_string();
    assert!(error(file.replace("Latitude,Longitude", "y,x")).contains("look like degrees"));
    let without_fix = file.replace("Latitude,Longitude", "y,x") + "0,0,-70\n";
    assert!(error(without_fix).contains("look like degrees"));
    assert!(error(file.replace("45.000", "450.00")).contains("line 2: latitude 450"));
}

#[test]
fn a_written_survey_reads_back_over_many_blocks() {
    let mut simulated = Simulation::default().survey(13_000, 1);
    simulated.records[5].scan = Default::default();
    simulated.records[6].room = survey::label("=1+1, \"hall\"");
    let mut file = Vec::new();
    write_survey(&simulated, &mut file).unwrap();
    assert!(file.len() > 9 << 20 && !file.windows(2).any(|pair| pair == b"\"="));
    let back = survey(file);
    assert!(spelled(&back) == spelled(&simulated));
    assert_eq!(back.records[6].room, simulated.records[6].room);
}

#[test]
fn parquet_reads_like_text() {
    use polars::prelude::*;
    let mut frame = df!("X" => [0.0, 4.0, 8.25], "Y" => [1.5_f32, 1.5, -3.0], "floor" => [1.0, 1.0, 2.0], "note" => ["a", "b", "c"],
        "AP1" => [Some(-40_i64), None, None], "AP2" => [f64::NAN, -55.0, -70.0], "AP3" => [-104, 100, -61]).unwrap();
    let mut file = Vec::new();
    ParquetWriter::new(&mut file).finish(&mut frame).unwrap();
    assert_eq!(spelled(&survey(file.clone())), MEANING);
    assert!(read_with(&file[..file.len() / 2], &Options::default()).is_err());
}

#[test]
fn a_gzip_bomb_and_an_endless_line_or_label_are_refused() {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(format!("{}\n", " ".repeat(1 << 20)).as_bytes()).unwrap();
    let label = format!("time,AP1\n{},-40\n", "a".repeat(5000)).into();
    for file in [member.finish().unwrap().repeat(5000), label, vec![b'7'; limits::LINE + 1]] {
        assert!(
            read_with(file, &Options::default()).unwrap_err().to_string().contains("the limit")
        );
    }
}

#[test]
fn walks_and_times_are_written_and_read_back() {
    let walked = Simulation::default().walks(50, 1);
    let mut file = Vec::new();
    write_survey(&walked, &mut file).unwrap();
    let tags = |survey: &Survey| -> Vec<_> {
        survey.records.iter().map(|r| (r.scan.tags.walk.clone(), r.scan.seconds())).collect()
    };
    assert_eq!(tags(&survey(file)), tags(&walked));
}
