//! What users stored with a release opens in every later one. The fixtures stand for their files, and
//! are never made anew.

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

#[test]
fn models_in_format_1_open_and_give_their_answers() {
    let folder = stored();
    for method in ["zoom", "paper", "knn"] {
        let found = folder.run(&format!("zoomloc locate {method}.model scans.csv")).ok();
        let expected = folder.text(&format!("{method}.csv"));
        let [found, expected] =
            [&found, &expected].map(|text| text.split([',', '\n']).collect::<Vec<_>>());
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.into_iter().zip(expected) {
            let close = found.parse::<f64>().is_ok_and(|found| {
                expected.parse::<f64>().is_ok_and(|expected| (found - expected).abs() < 0.1)
            });
            assert!(close || found == expected, "{method}: {found}, not {expected}");
        }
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
