//! `zoomloc drift` and `zoomloc heal`.

use zoomloc_tests::Folder;

/// A folder with a model, and `later.csv` from after a `turnover`. All but its first scans have lost their positions.
fn later(turnover: f64) -> Folder {
    let folder = Folder::with_knn_model();
    let walks = folder
        .run(&format!("zoomloc simulate -o - --walks --scans 900 --seed 2 --turnover {turnover}"))
        .ok();
    let header: Vec<&str> = walks.lines().next().unwrap().split(',').collect();
    let blank = |line: &str| {
        let cells = line
            .split(',')
            .zip(&header)
            .map(|(cell, name)| if ["x", "y", "floor"].contains(name) { "" } else { cell });
        cells.collect::<Vec<_>>().join(",")
    };
    let scan = header.iter().position(|&name| name == "scan");
    let is_first = |(row, line): (usize, &str)| {
        scan.map_or(row, |scan| line.split(',').nth(scan).unwrap().parse().unwrap_or(0)) <= 10
    };
    let lines = walks
        .lines()
        .enumerate()
        .map(|own| if is_first(own) { own.1.into() } else { blank(own.1) });
    folder.write("later.csv", lines.collect::<Vec<_>>().join("\n"));
    folder
}

#[test]
fn a_stale_model_is_noticed_and_healed_into_another_file() {
    let folder = later(0.4);
    let pointer = "see `zoomloc drift model later.csv`\n";
    assert!(folder.run("zoomloc locate model later.csv").err.ends_with(pointer));
    let found = folder.run("zoomloc drift model later.csv --json --plot drift.svg").json();
    assert!(found["stale"] == true && found["gone"].as_array().unwrap().len() == 14, "{found}");
    assert!(folder.run("zoomloc drift model later.csv").ok().contains("What to do: heal it"));

    let before = folder.read("model");
    folder.run("zoomloc heal model later.csv -o ./model").fails(2, "overwritten");
    folder.run("zoomloc heal model later.csv -o survey.csv").fails(2, "overwritten");
    assert_eq!(folder.run("zoomloc heal model later.csv -o new --json").json()["healed"], true);
    assert_eq!(folder.read("model"), before);
    let facts = folder.run("zoomloc inspect new --json").json();
    assert!(facts["healed"] == true && facts["scans"] == 610, "{facts}");
    assert!(!folder.run("zoomloc locate new later.csv").err.contains("drift"));
}

#[test]
fn a_sound_model_is_written_unchanged() {
    let folder = later(0.0);
    assert!(folder.run("zoomloc drift model later.csv").ok().ends_with("What to do: nothing.\n"));
    assert!(folder.run("zoomloc heal model later.csv -o new").ok().contains("unchanged"));
    assert_eq!(folder.read("new"), folder.read("model"));
}
