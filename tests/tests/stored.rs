//! What users stored with a release opens in every later one. The fixtures stand for their files, and
//! are never made anew.

use std::collections::HashMap;

use locator::Model;
use store::Archive;
use zoomloc_tests::Folder;

/// A folder with a copy of each fixture.
fn stored() -> Folder {
    let folder = Folder::default();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1");
    for file in std::fs::read_dir(fixtures).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), folder.path(file.file_name())).unwrap();
    }
    folder
}

/// The rows of a CSV file that has no quotes, by their headers.
fn rows(text: &str) -> Vec<HashMap<&str, &str>> {
    let header = text.lines().next().unwrap();
    text.lines().skip(1).map(|line| header.split(',').zip(line.split(',')).collect()).collect()
}

/// The fixtures' answers are those of the release that wrote them.
#[test]
fn models_in_format_1_open_whole_and_answer_as_they_did() {
    let folder = stored();
    // `knn` and `paper` give the same positions, now to the millimetre. `zoom` keeps its network, and is fused in today's way.
    for (method, moved) in [("zoom", 1.5), ("paper", 7.1e-4), ("knn", 7.1e-4)] {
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
                assert!((x - old_x).hypot(y - old_y) < moved, "{method}: {found:?}");
                radii = (radii.0 + radius, radii.1 + old_radius);
                assert!(!found["room"].is_empty() && !found["lat"].is_empty());
            }
        }
        assert!((0.7..1.4).contains(&(radii.0 / radii.1)), "{method}: {radii:?}");

        let old = Model::load(folder.path(format!("{method}.model"))).unwrap();
        old.save(folder.path("new.model")).unwrap();
        let new = Model::load(folder.path("new.model")).unwrap();
        assert_eq!(
            (old.format(), new.format(), old.survey(), old.held_out()),
            (1, 2, new.survey(), new.held_out())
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
    let folder = stored();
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
    let folder = stored();
    folder.run("xtask reproduce experiment.toml --out .").ok();
    // Two series, two values of the sweep, two iterations, and one series has two seeds.
    assert_eq!(folder.text("experiment-simulated/curves.csv").lines().count(), 1 + 12);
}
