//! The agent learns, repeats and resumes.

use store::Archive;
use survey::{Point, Record, Score, Simulation, Survey};
use zoomloc_agent::env::{Action, Moves, Search};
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
            scans().map(|scan| agent.path(scan, agent.resolution()).unwrap()).collect();
        let policy = agent.into_policy().unwrap();
        let path = |scan| policy.search(scan, None).unwrap().path(&settings.env);
        assert_eq!(scans().map(path).collect::<Vec<_>>(), paths);
    }
}

#[test]
fn the_state_holds_the_readings_the_window_and_the_latest_actions() {
    let record = |x| Record {
        scan: [(0, -75.0)].into_iter().collect(),
        position: Point::new(x, 4.8e6),
        ..Record::default()
    };
    let survey = Survey {
        access_points: ["a"].iter().collect(),
        records: vec![record(92.5), record(107.5)],
        ..Survey::default()
    };
    let mut settings = Settings::default();
    settings.env.history = 2;
    let observer = Site::new(&settings, &survey).unwrap().observer;
    let senses = observer.senses(&survey.records[0].scan, &[]).unwrap();
    let mut search = Search::new(senses.start);
    for action in [Action::UpRight, Action::Centre, Action::DownLeft] {
        search.step(&settings.env, action);
    }
    let state = observer.state(senses.rssi.clone(), &senses, &search);
    assert_eq!(state, [(0, 1.0), (1, 0.375), (2, 0.375), (3, 0.125), (6, 1.0), (13, 1.0)]);
    assert_eq!(observer.state_width(), 14);
}

#[test]
fn it_learns_with_other_moves_and_finds_the_floor_in_three_dimensions() {
    let building =
        Simulation { width: 24.0, height: 16.0, floors: 3, spacing: 8.0, ..Simulation::default() };
    for moves in [Moves::Nine, Moves::Bisection, Moves::Bisection3d] {
        let survey = if moves.find_floors() { building.survey(480, 1) } else { floor() };
        let (train, test) = survey::split::at_random(&survey, 0.2, 1);
        let mut settings = small(120);
        settings.env.moves = moves;
        let agent = settings.fit(&train, 1).unwrap();
        let answer = |scan| agent.search(scan, 0.5).unwrap().last().map(|window| window.centre);
        let score = Score::of(test.records.iter().map(|r| (answer(&r.scan), r.position)));
        assert!(score.quantile(0.5).unwrap() < 1.0, "{moves:?}: {score:?}");
        let floors = test.records.iter().filter_map(|record| {
            agent.floor(&record.scan).unwrap().map(|floor| Some(floor) == record.level.floor)
        });
        let hit = survey::mean(floors.map(f64::from));
        assert!(if moves.find_floors() { hit > Some(0.9) } else { hit.is_none() }, "{hit:?}");
    }
}

#[test]
fn between_the_places_the_generalising_agent_beats_its_own_start_and_the_papers() {
    let building = Simulation { floors: 1, spacing: 6.0, ..Simulation::default() };
    let (train, test) = survey::split::by_place(&building.survey(800, 1), 0.3, 1);
    let errors = |settings: Settings| {
        let agent = settings.fit(&train, 1).unwrap();
        let paths: Vec<_> = test
            .records
            .iter()
            .map(|r| agent.search(&r.scan, agent.resolution()).unwrap())
            .collect();
        [<[_]>::first, <[_]>::last].map(|end| {
            let centres = paths.iter().map(|path| end(path).map(|window| window.centre));
            Score::of(centres.zip(test.positions())).mean().unwrap()
        })
    };
    let [start, end] = errors(Settings { iterations: 40, ..Settings::generalising() });
    let [_, papers] = errors(small(60));
    assert!(end < 0.9 * start && end < 0.9 * papers, "{start}, then {end}, against {papers}");
}

#[test]
fn a_place_that_has_two_sounds_is_found_by_either() {
    let mut survey = Simulation { floors: 1, ..Simulation::default() }.survey(60, 1);
    let count = survey.access_points.len() as u32;
    let names = survey.access_points.names().to_vec();
    survey.access_points =
        names.iter().cloned().chain(names.iter().map(|name| format!("new {name}"))).collect();
    survey =
        survey.with(survey.places().iter().map(|place| survey.records[place.records[0]].clone()));
    let renewed = |record: &survey::Record| survey::Record {
        scan: record.scan.renumber(|ap| Some(ap + count)),
        ..record.clone()
    };
    let both =
        survey.with(survey.records.iter().cloned().chain(survey.records.iter().map(renewed)));
    let site = zoomloc_agent::Site::new(&Settings::generalising(), &both).unwrap();
    let off = |record: &survey::Record| {
        site.observer
            .senses(&record.scan, &[])
            .unwrap()
            .start
            .window()
            .centre
            .distance(record.position)
    };
    // Strengths are kept in half decibels, so a scan is not quite its own fingerprint.
    assert!(survey::mean(both.records.iter().map(off)).unwrap() < 1.0);
}
