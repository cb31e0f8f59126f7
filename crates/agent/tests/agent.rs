//! The agent learns, repeats and resumes.

use store::Archive;
use survey::{Score, Simulation, Survey};
use zoomloc_agent::*;

fn floor() -> Survey {
    Simulation { width: 24.0, height: 16.0, floors: 1, spacing: 8.0, ..Simulation::default() }
        .survey(240, 1)
}

fn small(iterations: usize) -> Settings {
    let learner = dqn::Settings {
        hidden: vec![64, 64],
        epsilon_decay: 0.95,
        learning_rate: 0.003,
        ..Default::default()
    };
    let schedule = Schedule::Custom { episodes: 32, transitions: 16 };
    Settings { iterations, schedule, noise: 3.0, learner, ..Settings::default() }
}

fn weights(agent: &Agent) -> Vec<u8> {
    let mut archive = Archive::default();
    agent.save(&mut archive).unwrap();
    archive.to_bytes("test")
}

#[test]
fn it_learns_a_small_floor_and_a_saved_agent_searches_the_same() {
    let (train, test) = survey::split::at_random(&floor(), 0.2, 1);
    for init in [Init::General, Init::Knn] {
        let settings = Settings { init, knn_radius: 4.0, ..small(120) };
        let mut training = Training::new(&settings, &train, 1).unwrap();
        let before = training.measure().unwrap();
        training.run(|_, _| Ok::<_, Error>(())).unwrap();
        let after = training.measure().unwrap();
        assert!(before.iow < 0.45 && after.iow > 0.55, "{init:?}: {before:?}, then {after:?}");

        let agent = training.agent().unwrap();
        let answer = |scan| agent.search(scan, 0.5).unwrap().last().map(|window| window.centre);
        let score = Score::of(test.records.iter().map(|r| (answer(&r.scan), r.position)));
        assert!(score.quantile(0.5).unwrap() < 1.0, "{score:?}");

        let archive = Archive::from_bytes(&weights(&agent), "test").unwrap();
        let loaded = Agent::load(&settings, &train, &archive).unwrap();
        let scan = &test.records[0].scan;
        let path = loaded.search(scan, 0.5).unwrap();
        assert_eq!(path, agent.search(scan, 0.5).unwrap());
        assert!(path.starts_with(&agent.search(scan, 3.0).unwrap()));
    }
}

#[test]
fn a_seed_repeats_to_the_byte_on_one_thread_or_two() {
    let fit = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        weights(
            &pool.install(|| Settings { init: Init::Knn, ..small(5) }.fit(&floor(), seed)).unwrap(),
        )
    };
    assert!(fit(1, 7) == fit(2, 7));
    assert!(fit(1, 7) != fit(1, 8));
}

#[test]
fn a_resumed_or_measured_run_equals_an_undisturbed_one() {
    let survey = floor();
    for (schedule, target) in [
        (Schedule::Lockstep, dqn::Target::PreviousIteration),
        (Schedule::Online, dqn::Target::Current),
        (Schedule::Online, dqn::Target::Every(70)),
    ] {
        let mut settings = Settings { schedule, noise_on: NoiseOn::All, ..small(4) };
        settings.learner.target = target;
        let mut archive = Archive::default();
        for iteration in 0..4 {
            let mut training = Training::new(&settings, &survey, 3).unwrap();
            if iteration > 0 {
                training.restore(&archive).unwrap();
            }
            training.measure().unwrap();
            training.iterate().unwrap();
            training.save(&mut archive).unwrap();
        }
        let resumed = Agent::load(&settings, &survey, &archive).unwrap();
        assert!(weights(&resumed) == weights(&settings.fit(&survey, 3).unwrap()));
    }
}

#[test]
fn a_policy_without_candle_searches_as_its_agent_does() {
    let survey = floor();
    for dueling in [false, true] {
        let mut settings = small(30);
        settings.learner.dueling = dueling;
        let agent = settings.fit(&survey, 1).unwrap();
        let scans = || survey.records.iter().step_by(7).map(|record| &record.scan);
        let paths: Vec<_> =
            scans().map(|scan| agent.search(scan, agent.resolution()).unwrap()).collect();
        let policy = agent.into_policy().unwrap();
        assert_eq!(
            scans().map(|scan| policy.search(scan, None).unwrap()).collect::<Vec<_>>(),
            paths
        );
    }
}
