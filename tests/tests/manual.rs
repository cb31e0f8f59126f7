//! The manual's examples, and what a crate needs to stand alone.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use zoomloc_tests::{Folder, ROOT};

/// The first block of code in `language`.
fn example(page: impl AsRef<Path>, language: &str) -> String {
    let text = std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    let (_, rest) = text.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.into()
}

#[test]
fn the_guides_first_example_runs() {
    let folder = Folder::default();
    let outputs: Vec<String> =
        example("docs/guide.md", "sh").lines().map(|line| folder.run(line).ok()).collect();
    assert!(outputs.last().unwrap().contains("covered"));
    assert!(folder.read("errors.png").starts_with(b"\x89PNG"));
}

#[test]
fn the_example_experiment_runs() {
    let folder = Folder::default();
    folder.write("mine.toml", example("docs/experiments.md", "toml"));
    folder.run("xtask reproduce mine.toml --iterations 1 --out out").ok();
    assert!(folder.text("out/mine-simulated/curves.csv").contains("harsh, alpha = 0.55"));
}

#[test]
fn the_example_settings_train() {
    let folder = Folder::default();
    folder.write("settings.toml", example("docs/guide.md", "toml"));
    folder.write("survey.csv", example("docs/surveys.md", "csv") + "8.0,1.5,1,-80,-45\n");
    let trained = folder.run("zoomloc train survey.csv -o m --method knn --config settings.toml");
    assert!(trained.ok().contains("3 held-out places"));
}

/// A doctest sees the crate's dependencies under their short names, and a user's project does not.
#[test]
fn every_crate_has_its_metadata_and_an_example_that_needs_no_other_crate() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(ROOT).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let published: Vec<_> = packages.iter().filter(|p| p["publish"].is_null()).collect();
    assert!(published.len() > 10);
    for package in published {
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        assert!(["description", "license", "readme"].iter().all(|key| package[key].is_string()));
        assert!(["LICENSE-MIT", "LICENSE-APACHE"].iter().all(|name| folder.join(name).is_file()));
        let code = example(folder.join("README.md"), "rust");
        for dependency in package["dependencies"].as_array().unwrap() {
            let name = dependency["rename"].as_str().or(dependency["name"].as_str()).unwrap();
            let path = format!("{}::", name.replace('-', "_"));
            let mut words = code.split([' ', '(', '&', '<', '\n']);
            assert!(!words.any(|word| word.starts_with(&path)), "{folder:?} needs {name}");
        }
    }
}

#[test]
fn the_example_workflow_passes_a_sound_survey_and_fails_a_changed_building() {
    let folder = Folder::default();
    folder.run("zoomloc simulate -o survey.csv").ok();
    let workflow = example("docs/guide.md", "yaml");
    let commands: Vec<_> =
        workflow.lines().filter_map(|line| line.split_once("run: zoomloc ")).collect();
    let [train, evaluate] =
        [0, 1].map(|step| format!("zoomloc {}", commands[step].1.replace('\'', "")));
    folder.run(&format!("{train} --method knn")).ok();
    for (turnover, status) in [(0.0, 0), (0.9, 3)] {
        folder
            .run(&format!(
                "zoomloc simulate -o test.csv --seed 2 --scans 200 --turnover {turnover}"
            ))
            .ok();
        assert_eq!(folder.run(&evaluate).status, status);
    }
}
