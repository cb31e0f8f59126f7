//! The manual's examples, and what a crate needs to stand alone.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use zoomloc_tests::{Folder, ROOT, Serving};

/// The first block of code in `language`.
fn example(page: impl AsRef<Path>, language: &str) -> String {
    let text = std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    let (_, rest) = text.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.into()
}

/// A line without what differs between processors, or between a data set and its stand-in.
fn wording(line: &str) -> String {
    line.replace("-simulated", "").chars().filter(|c| !c.is_ascii_digit() && *c != ' ').collect()
}

#[test]
fn each_walks_commands_run_and_print_what_it_shows() {
    for page in ["research", "guide", "home", "app"] {
        let page = format!("docs/{page}.md");
        let text = std::fs::read_to_string(Path::new(ROOT).join(&page)).unwrap();
        let folder = Folder::default();
        if text.contains("```toml") {
            folder.write("mine.toml", example(&page, "toml"));
        }
        let blocks =
            text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let calls: Vec<&str> = blocks.flat_map(|block| block.split("$ ").skip(1)).collect();
        assert!(calls.len() > 1, "{page}");
        for (command, shown) in calls.into_iter().map(|call| call.split_once('\n').unwrap()) {
            let ended = folder.run(command.trim_start_matches("cargo "));
            let printed: Vec<String> =
                (ended.err.clone() + &ended.ok()).lines().map(wording).collect();
            // Which rooms need more scans may differ too.
            for line in shown.lines().filter(|line| *line != "…").map(wording) {
                let is_printed =
                    printed.iter().any(|own| own.starts_with(line.split(",in:").next().unwrap()));
                assert!(is_printed, "{page}: {line} is not in {printed:?}");
            }
        }
    }
}

/// Whether the `reply` has every key of the one that is `shown`, with the same text.
fn has_the_form(reply: &Value, shown: &Value) -> bool {
    match shown {
        Value::Object(keys) => keys
            .iter()
            .all(|(key, own)| reply.get(key).is_some_and(|found| has_the_form(found, own))),
        Value::Array(items) => {
            items.iter().enumerate().all(|(number, own)| has_the_form(&reply[number], own))
        }
        Value::String(_) => reply == shown,
        Value::Number(_) => reply.is_number(),
        Value::Bool(_) | Value::Null => true,
    }
}

#[test]
fn each_route_gives_the_reply_that_its_table_shows() {
    let folder = Folder::default();
    folder.run("zoomloc simulate -o survey.csv --scans 1000").ok();
    let anchors = "--anchor 0,0=48,11 --anchor 40,0=48,11.00054";
    folder.run(&format!("zoomloc train survey.csv -o model {anchors}")).ok();
    for page in ["server", "site"] {
        std::fs::create_dir(folder.path(page)).unwrap();
        folder.write(&format!("{page}/site.model"), folder.read("model"));
        let server = Serving::start(
            folder.command(&format!("zoomloc serve --site {page} --listen 127.0.0.1:0")),
        );
        let text = std::fs::read_to_string(format!("{ROOT}/docs/{page}.md")).unwrap();
        let mut tried = 0;
        for line in text.lines() {
            let cells: Vec<&str> =
                line.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
            let [_, route, request, shown, _] = cells[..] else { continue };
            let Ok(shown @ Value::Object(_)) = shown.parse() else { continue };
            let (status, reply) = server.ask(route, &request.parse().unwrap_or_default());
            assert!(status < 300 && has_the_form(&reply, &shown), "{route}: {reply}");
            tried += 1;
        }
        assert!(tried >= 10, "{page}");
    }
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
    folder.write("settings.toml", example("docs/commands.md", "toml"));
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
    let workflow = example("docs/commands.md", "yaml");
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
