//! A phone's motion, from the command line and through the server.

use serde_json::{Value, json};
use zoomloc_tests::{Folder, Serving};

/// A model that has learned its stride, one that has not, and other walks to try them on.
fn walked() -> Folder {
    let folder = Folder::default();
    folder.run("zoomloc simulate -o survey.csv --walks --motion survey-motion.csv").ok();
    folder
        .run("zoomloc simulate -o test.csv --walks --motion motion.csv --seed 2 --scans 600")
        .ok();
    folder.run("zoomloc train survey.csv -o model --method knn --motion survey-motion.csv").ok();
    folder.run("zoomloc train survey.csv -o unlearned --method knn").ok();
    folder
}

fn figure(folder: &Folder, arguments: &str, key: &str) -> f64 {
    folder.run(&format!("zoomloc evaluate {arguments} --json")).json()[key].as_f64().unwrap()
}

/// The test's motion with each row's numbers changed, or the row dropped.
fn changed(folder: &Folder, change: impl Fn(usize, &mut [f64]) -> bool) -> &'static str {
    let text = folder.text("motion.csv");
    let row = |(number, line): (usize, &str)| {
        let mut cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let is_kept = change(number, &mut cells);
        is_kept.then(|| cells.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n")
    };
    let (header, rows) = text.split_once('\n').unwrap();
    let rows: String = rows.lines().enumerate().filter_map(row).collect();
    folder.write("changed.csv", format!("{header}\n{rows}"));
    "--motion changed.csv"
}

/// The test's scans as JSON Lines. All but one in so many have no readings.
fn scans(folder: &Folder, every: usize) -> Vec<Value> {
    let walks = survey::Simulation::default().walks(600, 2);
    let scan = |(number, record): (usize, &survey::Record)| {
        let heard = walks.access_points.named(&record.scan).filter(|_| number % 20 % every == 0);
        json!({
            "walk": record.scan.tags.walk.as_deref(), "time": record.scan.seconds(), "floor": record.level.floor.as_deref(),
            "x": record.position.x, "y": record.position.y, "readings": heard.collect::<Value>(),
        })
    };
    let scans: Vec<Value> = walks.records.iter().enumerate().map(scan).collect();
    folder.write("scans.jsonl", scans.iter().map(|scan| format!("{scan}\n")).collect::<String>());
    scans
}

fn rows(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn steps_improve_a_track_and_the_survey_shows_their_length_and_north() {
    let folder = walked();
    // The simulated walker's steps are half a metre, and the building is turned by half a radian.
    let about = folder.run("zoomloc inspect model").ok();
    assert!(about.contains("north is 61°") || about.contains("north is 62°"), "{about}");
    let stride = folder.run("zoomloc inspect model --json").json()["stride"].as_f64().unwrap();
    assert!((0.4..0.75).contains(&stride), "{stride}");
    for way in ["--track", "--smooth"] {
        let without = figure(&folder, &format!("model test.csv {way}"), "mean");
        let with = format!("test.csv {way} --motion motion.csv");
        assert!(figure(&folder, &format!("model {with}"), "mean") < 0.92 * without, "{way}");
        assert!(figure(&folder, &format!("unlearned {with}"), "mean") < 1.01 * without, "{way}");
        assert!((0.85..0.97).contains(&figure(&folder, &format!("model {with}"), "coverage")));
    }

    // A survey in a picture's coordinates, whose y runs down, is followed as well.
    for name in ["survey.csv", "test.csv"] {
        folder.write(&format!("mirrored-{name}"), folder.text(name).replacen("x,y", "y,x", 1));
    }
    folder
        .run(
            "zoomloc train mirrored-survey.csv -o mirrored --method knn --motion survey-motion.csv",
        )
        .ok();
    let [straight, mirrored] = ["model test.csv", "mirrored mirrored-test.csv"]
        .map(|files| figure(&folder, &format!("{files} --track --motion motion.csv"), "mean"));
    assert!((mirrored / straight - 1.0).abs() < 0.05, "{mirrored} for {straight}");
}

#[test]
fn bad_motion_does_no_harm() {
    let folder = walked();
    type Change = fn(usize, &mut [f64]) -> bool;
    fn turned(cells: &mut [f64], by: f64) -> bool {
        let (sine, cosine) = (cells[7].asin() + by / 2.0).sin_cos();
        cells[7] = sine * cosine.signum();
        true
    }
    let changes: [(&str, Change); 6] = [
        ("held backwards", |_, cells| turned(cells, 3.0)),
        ("a spinning compass", |row, cells| turned(cells, (row * row) as f64)),
        ("a drifting compass", |row, cells| turned(cells, row as f64 / 150.0)),
        ("upright in a pocket", |_, cells| {
            cells[5..8].copy_from_slice(&[0.7, 0.0, 0.0]);
            true
        }),
        ("on wheels", |_, cells| {
            cells[4] = 9.8;
            true
        }),
        ("gaps", |row, _| row / 150 % 2 == 0),
    ];
    let alone = figure(&folder, "model test.csv", "mean");
    for (name, change) in changes {
        for way in ["--track", "--smooth"] {
            let error = figure(
                &folder,
                &format!("model test.csv {way} {}", changed(&folder, change)),
                "mean",
            );
            assert!(error < 1.03 * alone, "{name} {way}: {error} for {alone}");
        }
    }
}

#[test]
fn between_scans_the_dot_moves_and_every_interface_agrees() {
    let folder = walked();
    let scans = scans(&folder, 15);
    let call = "zoomloc locate model scans.jsonl --json --motion motion.csv";
    let tracked = rows(&folder.run(&format!("{call} --track")).ok());
    let error = |row: &Value, scan: &Value| {
        let off = |axis: &str| row[axis].as_f64().unwrap() - scan[axis].as_f64().unwrap();
        off("x").hypot(off("y"))
    };
    let mut waiting = &tracked[0];
    let [mut moved, mut waited] = [0.0; 2];
    for (row, scan) in tracked.iter().zip(&scans) {
        assert_eq!(row["status"] == "predicted", scan["readings"] == json!({}));
        waiting = if row["status"] == "predicted" { waiting } else { row };
        moved += error(row, scan);
        waited += error(waiting, scan);
    }
    assert!(moved < 0.6 * waited, "{moved} for {waited}");
    let figures =
        folder.run("zoomloc evaluate model scans.jsonl --track --motion motion.csv --json").json();
    assert!(
        figures["located"] == 600 && (0.85..0.97).contains(&figures["coverage"].as_f64().unwrap()),
        "{figures}"
    );
    let piped = folder.pipe(
        &folder.text("scans.jsonl")[..],
        &format!("{} --track", call.replace("scans.jsonl", "-")),
    );
    assert_eq!(rows(&piped.ok()), tracked);

    let text = folder.text("motion.csv");
    let sample = |line: &str| -> Value {
        let cells = line.split(',').skip(1).map(|cell| cell.parse::<f64>().unwrap());
        ["time", "ax", "ay", "az", "qx", "qy", "qz"].into_iter().zip(cells).collect()
    };
    let motion: Vec<Value> =
        text.lines().filter(|line| line.starts_with("1,")).map(sample).collect();
    let server = Serving::start(folder.command("zoomloc serve model --listen 127.0.0.1:0"));
    let same = |a: &Value, b: &Value| {
        ["status", "x", "y", "radius", "floor"].iter().all(|key| a[key] == b[key])
    };
    let smoothed =
        server.ask("POST /v1/smooth", &json!({ "scans": scans[..20], "motion": motion })).1;
    let expected = rows(&folder.run(&format!("{call} --smooth")).ok());
    assert!((0..20).all(|row| same(&smoothed["rows"][row], &expected[row])), "{smoothed}");
    // Each request brings all samples again, as one does that follows a lost reply.
    for (scan, expected) in scans.iter().zip(&tracked).take(20) {
        let due = motion.partition_point(|sample| sample["time"].as_f64() <= scan["time"].as_f64());
        let since = &motion[..due];
        let request = json!({ "device": "a", "track": true, "time": scan["time"], "readings": scan["readings"], "motion": since });
        let reply = server.ask("POST /v1/locate", &request).1;
        assert!(same(&reply, expected), "{reply} for {expected}");
    }

    // A scan may come before the first sample, and an acceleration in g is refused.
    server.ask(
        "POST /v1/locate",
        &json!({ "device": "b", "track": true, "time": 0, "readings": scans[0]["readings"] }),
    );
    let ask = |start: u32, up: f64| {
        let sample = |tenth: u32| json!({ "time": f64::from(tenth) / 10.0, "ax": 0, "ay": 0, "az": up, "qx": 0, "qy": 0, "qz": 0 });
        let motion: Value = (10 * start + 1..10 * start + 50).map(sample).collect();
        server.ask("POST /v1/locate", &json!({ "device": "b", "track": true, "time": start + 5, "readings": {}, "motion": motion }))
    };
    assert_eq!(ask(0, 9.8).1["status"], "predicted");
    assert_eq!(ask(5, 1.0).0, 400);

    // The sensors' clock is an hour behind. Once, that may be a phone that has slept.
    let scan = |second: u32, sensed: u32| {
        let sample =
            json!({ "time": sensed, "ax": 0, "ay": 0, "az": 9.8, "qx": 0, "qy": 0, "qz": 0 });
        json!({ "device": "c", "track": true, "time": second, "readings": scans[0]["readings"], "motion": [sample] })
    };
    assert_eq!(server.ask("POST /v1/locate", &scan(3601, 1)).0, 200);
    let smoothing = json!({ "scans": [scan(3601, 1)] });
    for (status, reply) in
        [server.ask("POST /v1/locate", &scan(3602, 2)), server.ask("POST /v1/smooth", &smoothing)]
    {
        assert!(status == 400 && reply.to_string().contains("same clock"), "{reply}");
    }
    assert_eq!(server.ask("POST /v1/locate", &scan(3603, 3603)).0, 200);
}

#[test]
fn motion_is_read_as_people_save_it_or_refused_with_the_cause() {
    let folder = walked();
    let call = "zoomloc locate model test.csv --track --motion";
    let clean = folder.run(&format!("{call} motion.csv")).ok();
    let text = folder.text("motion.csv");
    let (header, body) = text.split_once('\n').unwrap();
    let object =
        |line: &str| format!("{}\n", header.split(',').zip(line.split(',')).collect::<Value>());
    // A row for each sensor.
    let apart = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        format!(
            "{},,,,{}\n{},,,,1\n",
            cells[..2].join(","),
            cells[5..].join(","),
            cells[..5].join(",")
        )
    };
    for saved in [
        format!("Sensor log\n\n{}", text.replace(',', ";").replace('.', ",").replace('\n', "\r\n")),
        format!("Trace ID,Timestamp,Acc X (m/s²),Acc Y,Acc Z,Rot_X,Rot_Y,Rot_Z,note\n{body}"),
        format!("{header}\n{}", body.lines().rev().collect::<Vec<_>>().join("\n")),
        text.replacen("walk", "lap", 1),
        body.lines().map(object).collect(),
        format!("{header}\n{}", body.lines().map(apart).collect::<String>()),
    ] {
        folder.write("saved", &saved);
        assert!(folder.run(&format!("{call} saved")).ok() == clean, "{}", &saved[..99]);
    }
    let one_walk = changed(&folder, |_, cells| cells[0] == 1.0);
    let run = folder.run(&format!("zoomloc locate model test.csv --track {one_walk}"));
    assert!(run.err.contains("while there was no motion: 580"), "{}", run.err);
    let refused = |change: fn(&mut [f64]), cause: &str| {
        let motion = changed(&folder, |_, cells| {
            change(cells);
            true
        });
        folder.run(&format!("zoomloc locate model test.csv --track {motion}")).fails(1, cause);
    };
    refused(|cells| cells[4] /= 9.8, "with gravity");
    refused(|cells| cells[1] -= 1e6, "same clock");
    refused(|cells| cells[1] = cells[1].floor(), "too far to count steps");
    refused(|cells| cells[7] = 90.0, "line 2: a rotation vector");
    folder.run(&format!("{call} test.csv")).fails(1, "no column is `ax`");
    folder.run("zoomloc locate model test.csv --motion motion.csv").fails(2, "--track");
}
