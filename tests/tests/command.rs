//! `zoomloc`, as the manual uses it.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};
use survey::{Record, Simulation, Survey};
use zoomloc_tests::Folder;

fn as_iw(survey: &Survey, record: &Record) -> String {
    let entry = |r: &survey::Reading| {
        format!(
            "BSS {}(on wlan0)\n\tsignal: {:.2} dBm\n\tSSID: private\n",
            survey.access_points.names()[r.ap as usize],
            r.dbm
        )
    };
    record.scan.readings().iter().map(entry).collect()
}

#[test]
fn three_floors_with_named_rooms_from_scanner_output_alone() {
    let house = Simulation {
        width: 16.0,
        height: 8.0,
        access_points: 4,
        devices: 1,
        ..Simulation::default()
    };
    let room = |record: &Record| if record.position.x < 8.0 { "=west" } else { "east" };
    let folder = Folder::default();
    let survey = house.survey(48, 1);
    let test = house.survey(24, 2);
    for record in &survey.records {
        let at = record.position;
        let floor = record.level.floor.as_deref().unwrap().parse::<i32>().unwrap() - 1;
        let line = format!(
            "zoomloc record house.csv --at {},{} --floor {floor} --room {}",
            at.x - 8.0,
            at.y,
            room(record)
        );
        folder.pipe(&as_iw(&survey, record), &line).ok();
    }
    let facts = folder.run("zoomloc inspect house.csv --json --plot map.svg").json();
    assert_eq!([&facts["scans"], &facts["places"], &facts["floors"]], [48, 24, 3]);
    assert!(
        folder.text("map.svg").contains("floor -1")
            && !folder.text("house.csv").contains("private")
    );

    assert!(folder.run("zoomloc train house.csv -o house.model").ok().contains("held-out places"));
    let right = test.records.iter().filter(|record| {
        let fix = folder.pipe(&as_iw(&test, record), "zoomloc locate house.model - --json").json();
        let floor = fix["floor"].as_str().unwrap().parse::<i32>().unwrap() + 1;
        fix["status"] == "ok"
            && fix["room"] == room(record)
            && record.level.floor.as_deref() == Some(&floor.to_string())
    });
    assert!(right.count() >= 20);
    assert!(folder.run("zoomloc locate house.model house.csv").ok().contains(",'=west,"));
}

#[test]
fn evaluate_agrees_with_the_rows_of_locate() {
    let folder = Folder::with_knn_model();
    folder.run("zoomloc simulate -o test.csv --scans 100 --seed 2").ok();
    let rows = folder.run("zoomloc locate model test.csv --plot answers.png").ok();
    assert!(rows.starts_with("status,x,y,radius,floor,building,floor_probability,scan,device\n"));
    let error = |(row, record): (&str, &Record)| {
        let cells: Vec<f64> =
            row.split(',').skip(1).take(2).map(|cell| cell.parse().unwrap()).collect();
        (cells[0] - record.position.x).hypot(cells[1] - record.position.y)
    };
    let mean = rows
        .lines()
        .skip(1)
        .zip(&Simulation::default().survey(100, 2).records)
        .map(error)
        .sum::<f64>()
        / 100.0;
    let figures = folder.run("zoomloc evaluate model test.csv --json --plot errors.svg").json();
    assert!(
        (figures["mean"].as_f64().unwrap() - mean).abs() < 7.1e-4,
        "rows are to the millimetre"
    );
    assert_eq!(
        [&figures["scans"], &figures["in_training"], &figures["building_hit"]],
        [&json!(100), &json!(0), &Value::Null]
    );
    assert!(folder.run("zoomloc evaluate model test.csv").ok().contains("device phone-2"));
    assert!(
        folder
            .run("zoomloc evaluate model survey.csv")
            .err
            .contains("600 of these 600 scans were in the training data")
    );
}

#[test]
fn columns_match_by_name_and_surveys_in_degrees_join_and_answer_in_degrees() {
    let folder = Folder::default();
    folder.write(
        "a.csv",
        "lat,lon,AA:00:00:00:00:01,AA:00:00:00:00:02\n50,8,-40,-80\n50.0001,8,-50,-70\n",
    );
    folder.write("b.csv", "Longitude;Latitude;aa-00-00-00-00-02;aa-00-00-00-00-01\n8;50,0002;-60;-60\n8;50,0003;-50;-70\n");
    folder.run("zoomloc train a.csv b.csv -o model --method knn").ok();
    let rows = folder
        .pipe(
            "aa0000000009,aa0000000002,aa0000000001\n-90,-60,-60\n-50,,\n",
            "zoomloc locate model - --json",
        )
        .ok();
    let rows: Vec<Value> = rows.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        (rows[0]["lat"].as_f64().unwrap() - 50.0002).abs() < 1e-8
            && (rows[0]["lon"].as_f64().unwrap() - 8.0).abs() < 1e-8
    );
    assert_eq!((&rows[1]["status"], &rows[1]["lat"]), (&json!("no-signal"), &Value::Null));

    folder.write("rss.csv", "-40,-80\n-50,-70\n-60,-60\n");
    folder.write("at.csv", "0,0\n0,5\n0,10\n");
    folder.run("zoomloc train rss.csv --positions at.csv -o model --method knn").ok();
    folder
        .pipe("-40,-80,100\n", "zoomloc locate model -")
        .fails(1, "3 columns of readings, but the survey has 2");
}

#[test]
fn a_model_remembers_its_surveys_marker() {
    let folder = Folder::default();
    let row = |x: i32| format!("{x},0,{},{},-50,-60,-70,0,0\n", -40 - x, x - 80);
    folder.write(
        "zeros.csv",
        format!(
            "x,y,AP1,AP2,AP3,AP4,AP5,AP6,AP7\n{}9,9,0,0,0,0,0,-40,-40",
            [0, 10, 20].map(row).concat()
        ),
    );
    folder.run("zoomloc train zeros.csv -o model --method knn").ok();
    let locate = |last: &str| {
        folder
            .pipe(
                &format!("AP1,AP2,AP3,AP4,AP5,AP6\n-45,-75,-50,-60,-70,{last}"),
                "zoomloc locate model -",
            )
            .ok()
    };
    assert_eq!(locate("0"), locate("NA"));
}

#[test]
fn json_lines_are_answered_as_they_arrive_and_a_closed_pipe_ends_quietly() {
    let folder = Folder::with_knn_model();
    let mut child = folder.command("zoomloc locate model - --json").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut send = |id: u32| {
        writeln!(input, r#"{{"scan": {id}, "readings": {{"02:00:00:00:00:01": -60}}}}"#).unwrap()
    };
    for id in 0..3 {
        send(id);
        assert!(output.next().unwrap().unwrap().ends_with(&format!(r#""scan":"{id}"}}"#)));
    }
    drop(output);
    send(3);
    drop(input);
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty());

    let mut child = folder.command("zoomloc simulate -o -").spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn scans_may_have_another_marker_than_the_survey() {
    let folder = Folder::default();
    let table = |marker: &str| {
        format!(
            "x,y,AP1,AP2,AP3\n0,0,-40,-80,{marker}\n5,0,-60,-60,{marker}\n9,0,{marker},-40,-50\n"
        )
    };
    folder.write("survey.csv", table("-100"));
    folder.run("zoomloc train survey.csv -o model --method knn").ok();
    let expected = folder.pipe(&table(""), "zoomloc locate model -").ok();
    for (marker, options) in
        [("0", ""), ("-100", ""), ("ND", " --missing nd"), ("NA", " --missing NA")]
    {
        let found = folder.pipe(&table(marker), &format!("zoomloc locate model -{options}")).ok();
        assert_eq!(found, expected, "{marker}");
    }
}

#[test]
fn a_tag_that_the_first_json_line_lacks_is_not_lost() {
    let folder = Folder::with_knn_model();
    let lines = "{\"readings\": {}}\n{\"readings\": {}, \"device\": \"tag-7\"}\n";
    folder.write("scans", lines);
    assert!(folder.run("zoomloc locate model scans").ok().ends_with(",tag-7\n"));
    assert!(folder.pipe(lines, "zoomloc locate model - --json").ok().contains("tag-7"));
    assert!(folder.pipe(lines, "zoomloc locate model -").err.contains("--json"));
}

#[test]
fn evaluate_gives_the_figures_of_every_device_however_many() {
    let folder = Folder::with_knn_model();
    let rows: String = (0..300).map(|i| format!("{i},1,d{i},-60\n")).collect();
    folder.write("test.csv", format!("x,y,device,02:00:00:00:00:01\n{rows}"));
    let figures = folder.run("zoomloc evaluate model test.csv --json").json();
    let devices = figures["by_device"].as_object().unwrap();
    let sum: f64 = devices.values().map(|own| own["mean"].as_f64().unwrap()).sum();
    assert!(devices.len() == 300 && (sum / 300.0 - figures["mean"].as_f64().unwrap()).abs() < 1e-9);
}

#[test]
fn a_survey_that_would_mislead_is_refused_or_named() {
    let folder = Folder::with_knn_model();
    let rows = "0,0,1,-40\n4,0,,-50\n8,0,,-60\n";
    for (name, header) in [("merged", "x,y,floor"), ("m", "x (m),y (m),a"), ("cm", "x [cm],y,a")] {
        folder.write(name, format!("{header},AP1\n{rows}"));
    }
    folder.run("zoomloc train merged -o other").fails(1, "2 of 3 scans name no floor");
    folder.write("two", folder.text("merged") + "0,4,1,-45\n4,4,,-55\n");
    let trained = folder.run("zoomloc train two -o other --method knn");
    assert!(trained.status == 0 && trained.err.contains("3 of them name no floor"));
    folder.run("zoomloc train m cm -o other").fails(1, "cm: its positions are in cm");

    folder.write("test", "x,y,floor,building,02:00:00:00:00:01\n850,2,F1,a,-50\n5,2,1,a,-50\n");
    let warnings = folder.run("zoomloc evaluate model test").err;
    assert!(
        warnings.contains("1 of these scans lie far outside")
            && warnings.contains("floor called F1")
    );
    folder.write("typo", "x,y,AP1\n0,0,-40\n1,0,-41\n2,0,-42\n3,0,-43\n400,0,-44\n");
    assert!(folder.run("zoomloc inspect typo").err.contains("400, 0"));
}

#[test]
fn a_walked_survey_is_held_out_by_walks_and_its_model_can_be_inspected() {
    let folder = Folder::default();
    folder.run("zoomloc simulate -o walks.csv --scans 600 --walks --addresses 2").ok();
    let trained = folder.run("zoomloc train walks.csv -o model --method knn --json").json();
    assert_eq!(
        [&trained["held_out_by"], &trained["held_out_count"]],
        [&json!("walks"), &json!(30)]
    );
    assert_eq!(trained["surveys"], json!([{ "scans": 600, "date": "2026-01-01" }]));
    assert_eq!(folder.run("zoomloc inspect model --json").json(), trained);
    let mean = format!("30 held-out walks: mean {:.2}", trained["held_out_mean"].as_f64().unwrap());
    assert!(folder.run("zoomloc inspect model --plot places.svg").ok().contains(&mean));

    let scan = r#"{"walk": 7, "time": "14.3.26 9:00", "readings": {"02:00:00:00:00:02": -60}}"#;
    let row =
        folder.pipe(scan, "zoomloc locate model - --json --resolution 4 --plot belief.svg").json();
    assert_eq!([&row["walk"], &row["time"]], ["7", "14.3.26 9:00"]);
    assert!((2.0..=4.0).contains(&row["window_radius"].as_f64().unwrap()));
    assert!((0.0..1.0).contains(&row["window_probability"].as_f64().unwrap()));
    assert!(folder.text("belief.svg").contains("likeliest 95%"));
}

#[test]
fn train_and_inspect_name_the_same_mistakes() {
    let folder = Folder::default();
    let write = |name: &str, survey: &Survey| {
        ingest::write_survey(survey, std::fs::File::create(folder.path(name)).unwrap()).unwrap()
    };
    let mut first = Simulation::grown(3.0).survey(1200, 1);
    let mut second = Simulation::grown(3.0).survey(1200, 2);
    second.records.iter_mut().for_each(|record| record.position.y += 30.0);
    write("first.csv", &first);
    write("second.csv", &second);
    let words = "second.csv and first.csv give the same spots different coordinates";
    folder.run("zoomloc train first.csv second.csv -o model").fails(1, words);
    assert!(folder.run("zoomloc inspect first.csv second.csv").err.contains(words));

    first.records[..2].iter_mut().for_each(|record| record.position.x = 77.7);
    write("typo.csv", &first);
    let trained = folder.run("zoomloc train typo.csv -o model --method knn --json");
    assert!(trained.err.contains("warning: the position 77.7"));
    let trained = trained.json();
    let inspected = folder.run("zoomloc inspect typo.csv --json").json();
    assert_eq!((&trained["scans"], &trained["findings"]), (&json!(1198), &inspected["findings"]));
}

#[test]
fn a_stream_goes_on_after_a_line_that_cannot_be_read() {
    let folder = Folder::with_knn_model();
    let scan = r#"{"readings": {"02:00:00:00:00:01": -60}}"#;
    let input = format!("0}}}}\n{scan}\n{{\n{scan}\n{}\n\0\n{scan}\n", scan.replace("-60", "60"));
    for (option, header) in [("", 1), (" --json", 0)] {
        let ended = folder.pipe(&input, &format!("zoomloc locate model -{option}"));
        let invalid: Vec<bool> =
            ended.out.lines().skip(header).map(|row| row.contains("invalid")).collect();
        assert_eq!(invalid, [true, false, true, false, true, true, false]);
        ended.fails(1, "4 line(s) could not be read");
    }
}

#[test]
fn locate_writes_what_the_files_name_says() {
    let folder = Folder::with_knn_model();
    folder.run("zoomloc locate model survey.csv -o a.geojson").fails(1, "not georeferenced");
    folder.run("zoomloc locate model survey.csv -o a.xlsx").fails(2, "cannot write .xlsx");
    folder.write("earth", "lat,lon,AP1,AP2\n50,8,-40,-80\n50.0001,8,-50,-70\n50.0002,8,-60,-60\n");
    folder.write("scans", "AP1,AP2,AP3\n-50,-70,\n,,-50\n");
    folder.run("zoomloc train earth -o model --method knn").ok();
    let written = |name: &str, option: &str| {
        (0..2).for_each(|_| {
            drop(folder.run(&format!("zoomloc locate model scans -o {name}{option}")).ok())
        });
        let values = serde_json::Deserializer::from_str(&folder.text(name))
            .into_iter()
            .collect::<Result<_, _>>();
        Value::Array(values.unwrap())
    };
    let rows = written("a.jsonl", "");
    let features = &written("a.GeoJSON", "")[0]["features"];
    assert_eq!([&written("a.json", "")[0], &written("b.json", " --json")], [&rows; 2]);
    assert_eq!(features[0]["geometry"], json!({ "type": "Point", "coordinates": [8.0, 50.0001] }));
    assert_eq!((&features[1]["geometry"], &features[1]["properties"]), (&Value::Null, &rows[1]));
}

#[test]
fn a_model_that_knows_a_placeholder_address_still_hears_it() {
    let folder = Folder::default();
    let mut survey = Simulation::default().survey(300, 1);
    let settings = locator::Settings { method: locator::Method::Knn, ..Default::default() };
    let mut old = settings.fit(&survey).unwrap();
    let others = survey.access_points.names()[1..].iter().map(String::as_str);
    survey.access_points = ["02:00:00:00:00:00"].into_iter().chain(others).collect();
    old.runtime.conventions.access_points = survey.access_points.clone();
    old.save(folder.path("old")).unwrap();
    ingest::write_survey(&survey, std::fs::File::create(folder.path("survey")).unwrap()).unwrap();
    folder.run("zoomloc train survey -o new --method knn").ok();
    let scan = r#"{"readings": {"02:00:00:00:00:00": -60}}"#;
    let hears = |model| {
        folder.pipe(scan, &format!("zoomloc locate {model} - --json")).json()["x"].is_number()
    };
    assert_eq!(["old", "new"].map(hears), [true, false]);
}

#[test]
fn two_listeners_that_repeat_their_readings_are_no_leak() {
    let folder = Folder::default();
    let rows = |count: i32| {
        (0..count).map(|i| format!("{},0,{},-60\n", i % 3, -40 - 9 * (i % 3) - i / 3 % 4))
    };
    folder.write("train", "x,y,AP1,AP2\n".to_owned() + &rows(60).collect::<String>());
    folder.write("test", "x,y,AP1,AP2\n".to_owned() + &rows(30).collect::<String>());
    folder.run("zoomloc train train -o model --method knn").ok();
    let seen = |name| {
        folder.run(&format!("zoomloc evaluate model {name} --json")).json()["in_training"].clone()
    };
    assert_eq!(["test", "train"].map(seen), [0, 60]);
}
