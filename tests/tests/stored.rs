//! What users stored with a release opens in every later one. The fixtures stand for their files, and
//! are never made anew.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use locator::Model;
use serde_json::{Value, json};
use store::Archive;
use zoomloc_tests::{Folder, ROOT, Serving};

/// A folder with a copy of each fixture of that `format`.
fn stored(format: u32) -> Folder {
    fn copy(from: &Path, to: &Path) {
        std::fs::create_dir_all(to).unwrap();
        for file in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            match (file.path(), to.join(file.file_name())) {
                (from, to) if from.is_dir() => copy(&from, &to),
                (from, to) => drop(std::fs::copy(from, to).unwrap()),
            }
        }
    }
    let folder = Folder::default();
    copy(format!("{ROOT}/tests/fixtures/format-{format}").as_ref(), &folder.path(""));
    folder
}

/// Whether `found` has all that `expected` has, with numbers the same but for another processor's rounding.
fn agrees(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (_, Value::Object(all)) => all.iter().all(|(key, own)| agrees(&found[key], own)),
        (Value::Number(a), Value::Number(b)) => {
            (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 2e-3
        }
        _ => found == expected,
    }
}

/// Whether the answer that was `found` is as `expected`, but for a position within a `share` of that one's radius.
fn is_within(share: f64, found: &Value, expected: &Value) -> bool {
    let moved = |axis: &str| found[axis].as_f64().unwrap() - expected[axis].as_f64().unwrap();
    ["status", "floor", "building", "scan", "time", "walk"]
        .iter()
        .all(|&key| found[key] == expected[key])
        && Some(moved("x").hypot(moved("y")) / share) < expected["radius"].as_f64()
}

/// The rows of a CSV file that has no quotes, by their headers.
fn rows(text: &str) -> Vec<HashMap<&str, &str>> {
    let header = text.lines().next().unwrap();
    text.lines().skip(1).map(|line| header.split(',').zip(line.split(',')).collect()).collect()
}

/// The fixtures' answers are those of the release that wrote them.
#[test]
fn models_in_format_1_open_whole_and_answer_as_they_did() {
    let folder = stored(1);
    for method in ["zoom", "paper", "knn"] {
        let found = folder.run(&format!("zoomloc locate {method}.model scans.csv")).ok();
        let expected = folder.text(&format!("{method}.csv"));
        assert_eq!(rows(&found).len(), rows(&expected).len());
        let mut radii = (0.0, 0.0);
        for (found, expected) in rows(&found).iter().zip(rows(&expected)) {
            assert!(
                ["status", "floor", "building", "scan"]
                    .iter()
                    .all(|key| found[key] == expected[key])
            );
            if expected["status"] == "ok" {
                let both = |key: &str| {
                    [found[key], expected[key]].map(|cell| cell.parse::<f64>().unwrap())
                };
                let ([x, old_x], [y, old_y], [radius, old_radius]) =
                    (both("x"), both("y"), both("radius"));
                // `zoom` keeps its network, and gets the matcher. The others answer the same, now to the millimetre.
                let moved = if method == "zoom" { old_radius } else { 7.1e-4 };
                assert!((x - old_x).hypot(y - old_y) < moved, "{method}: {found:?}");
                radii = (radii.0 + radius, radii.1 + old_radius);
                assert!(!found["room"].is_empty() && !found["lat"].is_empty());
            }
        }
        assert!((0.85..1.15).contains(&(radii.0 / radii.1)), "{method}: {radii:?}");

        let old = Model::load(folder.path(format!("{method}.model"))).unwrap();
        old.save(folder.path("new.model")).unwrap();
        let new = Model::load(folder.path("new.model")).unwrap();
        assert_eq!(
            (old.format, new.format, old.survey(), &old.report.held_out),
            (1, 3, new.survey(), &new.report.held_out)
        );
        assert_eq!(folder.run("zoomloc locate new.model scans.csv").ok(), found);

        let stored =
            Archive::from_bytes(&folder.read(&format!("{method}.model")), "model").unwrap();
        let readings = new.survey().records.iter().flat_map(|record| record.scan.readings());
        assert_eq!(
            readings.map(|reading| reading.dbm).collect::<Vec<_>>(),
            stored.get::<f32>("readings.dbm").unwrap()
        );
    }
}

#[test]
fn a_recorded_survey_reads_whole_and_can_be_added_to() {
    let folder = stored(1);
    let facts = folder.run("zoomloc inspect recorded.csv --json").json();
    let counts = ["scans", "readings", "places", "floors"].map(|key| facts[key].clone());
    assert_eq!(counts, [6, 12, 6, 2]);
    folder.run("zoomloc train recorded.csv -o model --method knn").ok();
    let scan = r#"{"readings": {"02:00:00:00:00:01": -40, "02:00:00:00:00:02": -80}}"#;
    let fix = folder.pipe(scan, "zoomloc locate model - --json").json();
    assert_eq!([&fix["floor"], &fix["building"], &fix["room"]], ["-1", "Süd", "=hall, east"]);
    assert!(folder.pipe(scan, "zoomloc record recorded.csv --at 9,9").err.contains("7 scan(s)"));
}

#[test]
fn an_experiment_file_with_every_key_runs() {
    let folder = stored(1);
    folder.run("xtask reproduce experiment.toml --out .").ok();
    // Two series, two values of the sweep, two iterations, and one series has two seeds.
    assert_eq!(folder.text("experiment-simulated/curves.csv").lines().count(), 1 + 12);
}

/// The answers are those of x86-64 with AVX-512: for each scan alone, then tracked, then smoothed.
#[test]
fn models_in_format_2_open_whole_and_answer_as_they_did() {
    let folder = stored(2);
    let lines =
        |text: String| -> Vec<Value> { text.lines().map(|line| line.parse().unwrap()).collect() };
    for name in ["zoom", "paper", "healed", "rooms"] {
        let locate = |way| {
            lines(folder.run(&format!("zoomloc locate {name}.model scans.csv --json{way}")).ok())
        };
        let found = ["", " --track", " --smooth"].map(locate).concat();
        let expected = lines(folder.text(&format!("{name}.jsonl")));
        assert_eq!((found.len(), expected.len()), (36, 36));
        for (row, (found, expected)) in found.iter().zip(&expected).enumerate() {
            let holds = match name {
                "zoom" => is_within(1.0, found, expected),
                // Today's tracker leans a little towards a scan that may be a stray.
                "paper" | "healed" if row >= 12 => is_within(0.02, found, expected),
                _ => agrees(found, expected),
            };
            assert!(holds, "{name}: {found} for {expected}");
        }
        let about = folder.run(&format!("zoomloc inspect {name}.model --json")).json();
        let mut expected: Value = folder.text(&format!("{name}.json")).parse().unwrap();
        if name == "zoom" {
            // In that release, 0.6 stood for what 1 does.
            assert_eq!(expected["settings"]["zoom"]["map_share"], 0.6);
            expected["settings"]["zoom"]["map_share"] = 1.into();
        }
        // That release counted the names of rooms, whatever their floor.
        let old = Model::load(folder.path(format!("{name}.model"))).unwrap();
        let named = || {
            old.survey()
                .records
                .iter()
                .filter_map(|record| Some((record.room.clone()?, record.level.clone())))
        };
        assert_eq!(expected["rooms"], named().collect::<HashMap<_, _>>().len());
        expected["rooms"] = named().collect::<HashSet<_>>().len().into();
        assert!(agrees(&about, &expected), "{about}");

        old.save(folder.path("new.model")).unwrap();
        assert_eq!(Model::load(folder.path("new.model")).unwrap().survey(), old.survey());
        assert_eq!(
            lines(folder.run("zoomloc locate new.model scans.csv --json").ok()),
            found[..12]
        );
    }
}

#[test]
fn a_site_a_survey_of_rooms_and_an_experiment_of_format_2_go_on() {
    let folder = stored(2);
    let server = Serving::start(folder.command("zoomloc serve --site site --listen 127.0.0.1:0"));
    let visits = server.ask("GET /v1/visits", &Value::Null).1["visits"].take();
    assert_eq!(visits.as_array().unwrap().len(), 5);
    assert!(agrees(
        &visits[3],
        &json!({ "x": 13, "y": 2, "floor": "1", "room": "hall", "scans": 2 })
    ));
    server.ask("POST /v1/train", &Value::Null);
    server.wait(|status| status["job"]["running"] == false);
    let about = folder.run("zoomloc inspect site/site.model --json").json();
    assert!(
        agrees(&about, &json!({ "scans": 8, "places": 4, "plans": 1, "georeferenced": true })),
        "{about}"
    );

    let scan = r#"{"readings": {"02:00:00:00:00:01": -40}}"#;
    folder.pipe(scan, "zoomloc record recorded.csv --room attic").ok();
    let facts = folder.run("zoomloc inspect recorded.csv --json").json();
    assert!(agrees(&facts, &json!({ "scans": 5, "readings": 9, "rooms": 3 })), "{facts}");

    folder.run("xtask reproduce experiment.toml --out .").ok();
    assert_eq!(folder.text("experiment-simulated/curves.csv").lines().count(), 1 + 4);
}

/// The answers are for each scan alone, then tracked, then smoothed with its motion.
#[test]
fn models_in_format_3_open_whole_and_answer_as_they_did() {
    let folder = stored(3);
    let lines =
        |text: String| -> Vec<Value> { text.lines().map(|line| line.parse().unwrap()).collect() };
    for name in ["zoom", "dqn", "export", "healed", "packets"] {
        let (scans, smooth) = match name {
            "packets" => ("packets.csv", " --smooth"),
            _ => ("scans.csv", " --smooth --motion motion.csv"),
        };
        let locate = |way| {
            lines(folder.run(&format!("zoomloc locate {name}.model {scans} --json{way}")).ok())
        };
        let found = ["", " --track", smooth].map(locate).concat();
        let expected = lines(folder.text(&format!("{name}.jsonl")));
        assert!(found.len() == expected.len() && found.len() >= 36);
        for (found, expected) in found.iter().zip(&expected) {
            assert!(agrees(found, expected), "{name}: {found} for {expected}");
        }
        let about = folder.run(&format!("zoomloc inspect {name}.model --json")).json();
        assert!(agrees(&about, &folder.text(&format!("{name}.json")).parse().unwrap()), "{about}");
    }
    let bytes = folder.read("export.model");
    assert_eq!(locator::Runtime::from_bytes(&bytes).unwrap().layout().cells().len(), 3);
}

#[test]
fn a_site_and_an_experiment_of_format_3_go_on() {
    let folder = stored(3);
    let server = Serving::start(folder.command("zoomloc serve --site site --listen 127.0.0.1:0"));
    let ask = |request: &str| server.ask(request, &Value::Null).1;
    assert_eq!(ask("GET /v1/receivers")["followed"][0]["name"], "Watch");
    assert_eq!(ask("GET /v1/status")["models"].as_array().unwrap().len(), 2);
    let attic = json!({ "readings": { "02:00:00:00:00:01": -75, "02:00:00:00:00:02": -61, "02:00:00:00:00:03": -47 } });
    assert_eq!(server.ask("POST /v1/locate", &attic).1["room"], "attic");
    let rooms = || {
        ask("GET /v1/visits")["visits"]
            .as_array()
            .unwrap()
            .iter()
            .map(|visit| visit["room"].clone())
            .collect::<Value>()
    };
    assert_eq!(rooms(), json!(["hall", null, null, null, "kitchen", "attic"]));
    (0..3).for_each(|_| _ = ask("POST /v1/undo"));
    assert_eq!(rooms(), json!(["hall", null, null, null, "kitchn", "attic", null]));

    folder.run("xtask reproduce experiment.toml --out .").ok();
    assert_eq!(folder.text("experiment-simulated/curves.csv").lines().count(), 1 + 4);
}
