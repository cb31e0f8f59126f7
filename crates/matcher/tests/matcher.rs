//! Training and answering agree, training learns and repeats, and a model keeps the matcher that it was given.

use std::process::Command;

use runtime::zoom::Zoom;
use runtime::zoom::candidates::{CANDIDATES, FEATURES};
use runtime::zoom::matcher::Matcher;
use store::Archive;
use survey::Simulation;
use survey::random::stream;
use zoomloc_matcher::batch::Batch;
use zoomloc_matcher::examples::{self, Example};
use zoomloc_matcher::{simulated, training};

/// Those of simulated sites that the shipped matcher has not seen. The first has a network.
fn examples(sites: std::ops::Range<u64>) -> Vec<Example> {
    let of = |site| {
        let random = &mut stream(1, "tests", site);
        examples::of(&simulated::trial(site == sites.start, random), random).unwrap()
    };
    sites.clone().flat_map(of).collect()
}

fn over_knn(matcher: &Matcher, examples: &[Example]) -> f64 {
    let total = |of: &dyn Fn(&Example) -> f64| {
        examples.iter().map(|e| of(e) / f64::from(e.baseline)).sum::<f64>()
    };
    total(&|example| example.error(matcher)) / total(&|example| example.knn.into())
}

fn alone() -> zoom::Model {
    zoom::Settings { networks: 0, ..Default::default() }
        .fit(&Simulation::default().survey(300, 1), 1)
        .unwrap()
}

#[test]
fn the_runtime_answers_as_candle_does() {
    let mut examples = examples(0..2);
    examples[0].candidates.truncate(3);
    let network = training::train(&[(&examples, 1.0)], 30, 1).unwrap();
    let matcher = network.matcher().unwrap();
    for example in examples.iter().step_by(9) {
        let theirs = network.forward(&Batch::of(&[(example, [0.0; FEATURES])]).unwrap()).unwrap();
        let [offsets, weights, votes, log_deviations] =
            [theirs.offsets, theirs.weights, theirs.votes, theirs.log_deviations]
                .map(|tensor| tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap());
        let ours = matcher.judge(&example.candidates);
        let agree = |a: f32, b: f32| assert!((a - b).abs() < 1e-3, "{a} against {b}");
        agree(ours.deviation.ln(), log_deviations[0]);
        for (number, &([x, y], weight)) in ours.points.iter().enumerate() {
            agree(x - example.position[0], offsets[2 * number]);
            agree(y - example.position[1], offsets[2 * number + 1]);
            agree(weight, weights[number]);
            agree(ours.votes[number], votes[number]);
        }
        assert!(weights[ours.points.len()..CANDIDATES].iter().all(|&weight| weight == 0.0));
    }
}

#[test]
fn a_short_training_beats_knn_on_other_sites_and_the_shipped_one_beats_that() {
    let known = examples(0..30);
    let unseen = examples(30..50);
    let [untrained, trained] = [0, 300].map(|steps| {
        over_knn(&training::train(&[(&known, 1.0)], steps, 1).unwrap().matcher().unwrap(), &unseen)
    });
    let shipped = over_knn(&alone().zoom.matcher, &unseen);
    assert!(
        untrained > 1.0 && trained < 0.95 && shipped < trained,
        "{untrained} {trained} {shipped}"
    );
}

#[test]
fn the_command_repeats_from_a_seed_and_a_model_keeps_its_own_matcher() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let [one, two] = ["1", "2"].map(|threads| {
        let out = folder.join(format!("matcher-{threads}"));
        let run = Command::new(env!("CARGO_BIN_EXE_zoomloc-matcher"))
            .args(["--simulated", "3", "--steps", "5", "--threads", threads, "--out"])
            .arg(&out)
            .env_remove("ZOOMLOC_DATA")
            .env("ZOOMLOC_OFFLINE", "1")
            .env("XDG_CACHE_HOME", folder)
            .output()
            .unwrap();
        assert!(
            run.status.success()
                && String::from_utf8_lossy(&run.stderr).contains("`tampere` cannot be read")
        );
        std::fs::read(out).unwrap()
    });
    assert!(one == two && one.len() < 500_000);

    let scan = &Simulation::default().survey(1, 2).records[0].scan;
    let mut zoom = alone().zoom;
    let shipped = zoom.find(scan).unwrap().evidence.points;
    zoom.matcher =
        Matcher::load(&mut Archive::from_bytes(&one, zoom::MATCHER_KIND).unwrap()).unwrap().into();
    let mut archive = Archive::default();
    zoom.save(&mut archive);
    let opened = Zoom::load(3, &mut archive).unwrap().find(scan).unwrap().evidence.points;
    assert!(opened == zoom.find(scan).unwrap().evidence.points && opened != shipped);
}
