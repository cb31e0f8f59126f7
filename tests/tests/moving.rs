//! Rooms and tracking from the command line.

use serde_json::{Value, json};
use zoomloc_tests::Folder;

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn two_rooms_and_two_access_points_are_enough() {
    let folder = Folder::default();
    let scan = |a: i32, b: i32| format!("{}\n", json!({ "readings": { "a": a, "b": b } }));
    for (room, a, b) in [("kitchen", -40, -70), ("=hall", -70, -45)] {
        let scans: String = (0..12).map(|turn| scan(a - turn % 4, b - turn % 3)).collect();
        folder.pipe(&scans, &format!("zoomloc record home.csv --room {room}")).ok();
    }
    folder.pipe(&scan(-50, -50), "zoomloc record home.csv --at 1,2").fails(1, "no column `x`");
    let facts = folder.run("zoomloc inspect home.csv --json --plot rooms.svg").json();
    assert_eq!((&facts["rooms"], &facts["places"]), (&json!(2), &Value::Null));
    folder.run("zoomloc train home.csv -o model --method paper").fails(1, "coordinates");
    let trained = folder.run("zoomloc train home.csv -o model --json").json();
    assert_eq!(
        (&trained["held_out_by"], &trained["held_out_room_hit"]),
        (&json!("time"), &json!(1.0))
    );

    let asked = [scan(-42, -71), scan(-69, -47), scan(-20, -100)].concat();
    let rows = lines(&folder.pipe(&asked, "zoomloc locate model - --json").ok());
    assert_eq!(
        [&rows[0]["room"], &rows[1]["room"], &rows[2]["status"]],
        ["kitchen", "=hall", "unfamiliar"]
    );
    assert!(rows[0]["x"].is_null() && rows[0]["room_probability"].as_f64() > Some(0.7));
    let figures =
        folder.run("zoomloc evaluate model home.csv --track --json --plot along.svg").json();
    assert_eq!([&figures["room_changes"], &figures["true_room_changes"]], [1, 1]);
    assert!(folder.text("along.svg").contains("kitchen"));
    folder.run("zoomloc locate model home.csv -o rows.csv").ok();
    assert_eq!(folder.run("zoomloc score home.csv rows.csv --json").json()["room_hit"], 1.0);
}

#[test]
fn a_pipe_is_tracked_and_smoothed_as_a_file_is() {
    let folder = Folder::with_knn_model();
    let scan = |turn: i32| {
        let readings: Value = (1..9)
            .map(|ap| (format!("02:00:00:00:00:0{ap}"), -50 - ap * 5 % 30 - turn * ap % 3))
            .collect();
        format!(
            "{}\n",
            json!({ "time": 1_700_000_000 + turn, "device": turn % 2, "readings": readings })
        )
    };
    let scans: String = (0..12).map(scan).collect();
    folder.write("scans.jsonl", &scans);
    let single = folder.run("zoomloc locate model scans.jsonl --json").ok();
    for flag in ["--track", "--smooth"] {
        let from_file = folder
            .run(&format!("zoomloc locate model scans.jsonl --json {flag} --plot trail.svg"))
            .ok();
        let piped = folder.pipe(
            &scans.replacen('\n', "\n{oops\n", 1),
            &format!("zoomloc locate model - --json {flag}"),
        );
        let mut rows = lines(&piped.out);
        assert_eq!((piped.status, &rows.remove(1)["status"]), (1, &json!("invalid")));
        assert!(rows == lines(&from_file) && from_file != single);
    }
    folder.run("zoomloc locate model scans.jsonl --track --smooth").fails(2, "--smooth");
}

#[test]
fn an_unreadable_line_changes_no_other_row_of_a_smoothed_stream() {
    let folder = Folder::with_knn_model();
    let walk = survey::Simulation::default().walks(20, 2);
    let line = |(second, record): (usize, &survey::Record)| {
        let readings: Value = walk.access_points.named(&record.scan).collect();
        serde_json::json!({ "time": 1_700_000_000 + 2 * second, "readings": readings }).to_string()
    };
    let mut stream: Vec<String> = walk.records.iter().enumerate().map(line).collect();
    let places = |stream: &[String]| -> Vec<[Value; 3]> {
        let answers =
            lines(&folder.pipe(&stream.join("\n"), "zoomloc locate model - --smooth --json").out);
        let placed = answers.into_iter().filter(|answer| answer["x"].is_number());
        placed.map(|answer| ["x", "y", "radius"].map(|key| answer[key].clone())).collect()
    };
    let clean = places(&stream);
    stream.insert(9, "{\"readings\": {\"cut".into());
    assert_eq!(clean.len(), 20);
    assert_eq!(places(&stream), clean);
}
