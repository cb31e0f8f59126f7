//! Experiment files, shared runs, and the regression check, on the simulated building.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use datasets::Library;
use zoomloc_runner::*;

const TINY: &str = "title = 'Tiny'
data = { set = 'simulated', floor = 1, most_scans = 150, test_share = 0.05 }
agent = { iterations = 6, learner = { hidden = [16] } }
locator.zoom = { hidden = [16], code = 8, steps = 10, networks = 1 }
";

fn parse(text: &str) -> Result<Experiment, Error> {
    Experiment::parse("tiny", text, Path::new("."), &Overrides::default())
}

/// What was written, and the runner's notes.
fn reproduce(out: &Path, text: &str) -> (Finished, String) {
    let notes = Mutex::new(String::new());
    let events = |event| {
        if let Event::Note(note) = event {
            notes.lock().unwrap().push_str(&note);
        }
    };
    let library = Library {
        folders: Vec::new(),
        cache: None,
        offline: true,
        ..Library::from_environment(None)
    };
    let runner = Runner {
        library,
        may_simulate: false,
        out: out.into(),
        runs: out.join("runs"),
        checkpoint_every: Duration::MAX,
        events: &events,
    };
    (runner.reproduce(&[parse(text).unwrap()]).unwrap().remove(0), notes.into_inner().unwrap())
}

#[test]
fn the_experiments_that_ship_are_valid() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../experiments");
    let files = [folder.join("check"), folder]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(folder).unwrap())
        .map(|file| file.unwrap().path());
    let holds_results =
        |file: &Path| file.ends_with("expected.toml") || file.ends_with("promises.toml");
    let files: Vec<_> = files.filter(|file| file.is_file() && !holds_results(file)).collect();
    assert!(files.len() > 10);
    for (file, quick) in files.iter().flat_map(|file| [(file, false), (file, true)]) {
        Experiment::load(file, &Overrides { quick, ..Overrides::default() }).unwrap();
    }
}

#[test]
fn a_misspelt_key_or_a_value_out_of_range_is_named() {
    for (line, name) in [
        ("seds = 2", "seds"),
        ("agent.learner.dropuot = 0.1", "dropuot"),
        ("agent.learner.discount = 1.5", "`discount` is 1.5"),
        ("agent.learner.batch = 5000", "`batch`"),
        ("agent.iterations = -1", "iterations"),
        ("agent.noise = 'loud'", "noise"),
        ("agent.env.scaling = { rule = 'fixed', alpha = 1.0 }", "scaling.alpha"),
        ("agent.env.scaling = { rule = 'gentle' }", "gentle"),
        ("agent.env.reward.fuond = 1", "fuond"),
        ("sweep.agent.nosie = [1, 2]", "nosie"),
        ("sweep.agent.noise = 1", "must be a list"),
        ("quick.agent.iteratons = 1", "iteratons"),
        ("data.flor = 1", "flor"),
        ("measure.k = 0", "measure.k"),
        ("series = [{ name = 'a' }, { name = 'a' }]", "`name` is a"),
        ("agent.learner.target = { every = 0 }", "target.every"),
        (
            "series = [{ name = 'zoom', locator.method = 'zoom' }]",
            "`locator.method` would be ignored",
        ),
        ("locator.method = 'knn'", "`locator.method` would be ignored"),
        ("sweep.locator.knn.k = [1, 2]", "`locator.knn.k` would be ignored"),
    ] {
        let error = parse(&format!("title = ''\nkind = 'curves'\ndata.set = 'simulated'\n{line}"))
            .unwrap_err();
        assert!(error.to_string().contains(name), "{line}: {error}");
    }
}

#[test]
fn a_run_is_shared_until_its_settings_data_or_seed_change() {
    let out = tempfile::tempdir().unwrap();
    let curves = format!("{TINY}kind = 'curves'\n");
    for (text, new_runs) in [
        (curves.clone(), 1),
        (curves.replace("Tiny", "Another title").replace("curves", "cdf"), 0),
        (format!("{curves}sweep.agent.noise = [10.0, 5.0]"), 1),
        (format!("{curves}seeds = 3"), 2),
        (curves.replace("floor = 1", "floor = 2"), 1),
    ] {
        let (_, notes) = reproduce(out.path(), &text);
        assert!(notes.contains(&format!("runs to do: {new_runs};")), "{text}: {notes}");
    }
    for run in std::fs::read_dir(out.path().join("runs")).unwrap() {
        std::fs::write(run.unwrap().path(), "half written").unwrap();
    }
    assert!(reproduce(out.path(), &curves).1.contains("runs to do: 1;"));
}

#[test]
fn every_kind_writes_its_figure_numbers_and_report() {
    let out = tempfile::tempdir().unwrap();
    // Rows of numbers for two series and two seeds.
    let kinds = [
        ("curves", 24),
        ("neighbours", 160),
        ("cdf", 4),
        ("splits", 8),
        ("resolution", 32),
        ("robustness", 192),
        ("search", 48),
        ("suite", 4),
        ("ablation", 4),
        ("generalise", 4),
        ("sites", 4),
    ];
    for (kind, rows) in kinds {
        let text = format!(
            "{TINY}kind = '{kind}'\nseeds = 2\nseries = [{{ name = '=a|b_%' }}, {{ name = 'c', tune_knn = true }}]"
        );
        let folder = reproduce(out.path(), &text).0.folder;
        let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
        let numbers = read(if kind == "curves" { "curves.csv" } else { "table.csv" });
        assert_eq!(numbers.lines().count(), rows + 1, "{kind}");
        assert!(!numbers.contains("\n=") && !numbers.contains(",=") && !numbers.contains("NaN"));
        assert!(read("tiny.svg").contains("simulated") && folder.join("tiny.png").is_file());
        assert!(folder.join("tiny.pdf").is_file() && read("table.tex").contains(r"\bottomrule"));
        assert!(
            !read("table.tex").contains("b_") && read("errors.csv").lines().count() == 1 + 4 * 72
        );
        assert!(read("report.md").contains("no verdict") && !read("report.md").contains("Holds"));
        std::fs::remove_dir_all(folder).unwrap();
    }
}

#[test]
fn each_split_of_a_sweep_has_a_baseline_of_its_own() {
    let out = tempfile::tempdir().unwrap();
    let knn = |more: &str| {
        let metrics = reproduce(out.path(), &format!("{TINY}kind = 'splits'\n{more}")).0.metrics;
        metrics.into_iter().filter(|m| m.0.starts_with("KNN, E")).map(|m| m.1).collect::<Vec<_>>()
    };
    let alone = [150, 40].map(|most| knn(&format!("sweep.data.most_scans = [{most}]"))[0]);
    assert_eq!(knn("sweep.data.most_scans = [150, 40]"), alone);
}

#[test]
fn a_suite_reads_the_agents_settings_and_what_changes_nothing_is_named() {
    let out = tempfile::tempdir().unwrap();
    let suite =
        format!("{TINY}kind = 'suite'\nlocator.method = 'paper'\nsweep.agent.noise = [0, 9]");
    assert!(reproduce(out.path(), &suite).1.contains("runs to do: 2;"));
    let notes = reproduce(
        out.path(),
        &format!("{TINY}kind = 'curves'\nseries = [{{ name = 'a' }}, {{ name = 'b' }}]"),
    )
    .1;
    assert!(
        notes.contains("`a` and `b` differ in nothing")
            && notes.contains("not read `locator.zoom.hidden`")
    );
}

#[test]
fn the_check_passes_another_seed_and_fails_a_changed_reward_or_a_missing_metric() {
    let out = tempfile::tempdir().unwrap();
    let text = TINY.replace("iterations = 6, learner = {", "iterations = 60, schedule.custom = { episodes = 32, transitions = 8 }, learner = { epsilon_decay = 0.9, batch = 32,");
    let run = |seed: u64, more: &str| {
        reproduce(out.path(), &format!("{text}kind = 'curves'\nseed = {seed}\n{more}")).0
    };
    let path = out.path().join("expected.toml");
    Expected::record(&path, &(2..8).map(|seed| run(seed, "")).collect::<Vec<_>>()).unwrap();
    let promises = out.path().join("promises.toml");
    std::fs::write(&promises, "").unwrap();
    let passes = |finished: &[Finished]| {
        Expected::load(&path, &promises).unwrap().compare(finished).iter().all(Comparison::passes)
    };
    assert!(passes(&[run(1, "")]));
    assert!(!passes(&[run(1, "series = [{ name = 'agent', agent.env.reward.closer = -1 }]")]));
    assert!(!passes(&[]));
}

#[test]
fn a_promise_holds_whatever_was_recorded() {
    let passes = |measured: f64, recorded: f64, promise: Promise| {
        Comparison {
            measured: Some(measured),
            expected: Some((recorded, 0.05)),
            promise,
            ..Comparison::default()
        }
        .passes()
    };
    let gains = Promise { at_most: Some(0.99), ..Promise::default() };
    assert!(passes(1.0, 0.977, Promise::default()));
    assert!(!passes(1.0, 0.977, gains));
    assert!(passes(0.95, 0.977, gains));

    let covers = Promise { at_least: Some(0.8), ideal: Some(0.9), ..Promise::default() };
    assert!(passes(0.9, 0.82, covers));
    assert!(!passes(0.79, 0.82, covers));
    assert!(!passes(0.99, 0.85, covers));
}

#[test]
fn walks_devices_and_time_are_splits_where_the_survey_has_them() {
    let out = tempfile::tempdir().unwrap();
    let walked = TINY.replace("floor = 1,", "floor = 1, simulation.walks = true,");
    let text = format!("{walked}kind = 'splits'\nsweep.data.split = ['walks', 'devices', 'time']");
    let metrics = reproduce(out.path(), &text).0.metrics;
    for split in ["held-out walks", "held-out devices", "the latest scans"] {
        assert!(metrics[&format!("KNN, Sørensen on {split}")] > 1.0);
    }
}

#[test]
fn generalise_arrives_at_the_method_dqn() {
    let file: toml::Table = include_str!("../../../experiments/generalise.toml").parse().unwrap();
    let mut settings = toml::Table::new();
    let all = file["series"].as_array().unwrap();
    let last =
        all.iter().position(|series| series["name"].as_str() == Some("hints (dqn)")).unwrap();
    for series in &all[..=last] {
        locator::lay_over(&mut settings, series.as_table().unwrap().clone());
    }
    let agent: agent::Settings = settings["agent"].clone().try_into().unwrap();
    assert_eq!(agent, agent::Settings::generalising());
}
