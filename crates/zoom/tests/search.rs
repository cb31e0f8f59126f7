//! The search learns, beats KNN where it was not surveyed, and moves as the paper does.

use env::Action;
use store::Archive;
use survey::{Damage, Point, Record, Scan, Score, Simulation, Survey, Window};
use zoomloc_zoom::*;

fn quick() -> Settings {
    Settings {
        networks: 2,
        hidden: vec![128, 128],
        code: 64,
        steps: Some(1500),
        ..Settings::default()
    }
}

fn error(test: &Survey, locate: impl Fn(&Scan) -> Option<Point>) -> f64 {
    Score::of(test.records.iter().map(|r| (locate(&r.scan), r.position))).mean().unwrap()
}

#[test]
fn it_beats_knn_at_new_places_and_under_damage() {
    let (train, test) = survey::split::by_place(&Simulation::default().survey(1300, 1), 0.2, 1);
    let model = quick().fit(&train, 1).unwrap();
    let knn = knn_init::Settings::default().fit_survey(&train).unwrap();
    for damage in
        [Damage::Noise(0.0), Damage::SwitchedOff(0.33), Damage::Moved(0.1), Damage::Offset(-10.0)]
    {
        let test = damage.apply(&test, 1);
        let ours = error(&test, |scan| model.locate(scan).unwrap().map(|answer| answer.position));
        let theirs = error(&test, |scan| knn.locate(scan).unwrap());
        assert!(ours < theirs, "{damage:?}: {ours} against {theirs}");
    }
    let right_floor = |r: &&Record| model.locate(&r.scan).unwrap().unwrap().level == r.level;
    assert!(test.records.iter().filter(right_floor).count() > test.records.len() * 95 / 100);
}

#[test]
fn the_path_is_made_of_the_papers_moves_and_ends_at_the_answer() {
    let survey = Simulation::default().survey(300, 1);
    let model = Settings { steps: Some(20), ..quick() }.fit(&survey, 1).unwrap();
    for record in &survey.records {
        let Answer { path, position, .. } = model.locate(&record.scan).unwrap().unwrap();
        assert!(path[0].holds(record.position) && path.last().unwrap().centre == position);
        for pair in path.windows(2) {
            let is_move = |moved: Window| {
                moved.radius == pair[1].radius && moved.centre.distance(pair[1].centre) < 1e-9
            };
            assert!(Action::FIVE.iter().any(|action| is_move(action.apply(pair[0], 0.5))));
        }
    }
    assert_eq!(model.locate(&[(999, -40.0)].into_iter().collect()).unwrap(), None);
}

#[test]
fn units_change_nothing_but_the_numbers() {
    let metres = Simulation::default().survey(300, 1);
    // A power of two, so that no rounding sends the training down another path.
    let moved = |p: Point| Point::new(1024.0 * p.x, 1024.0 * p.y);
    let other = metres
        .with(metres.records.iter().map(|r| Record { position: moved(r.position), ..r.clone() }));
    let [a, b] = [&metres, &other]
        .map(|survey| Settings { steps: Some(30), ..quick() }.fit(survey, 1).unwrap());
    for record in &metres.records[..20] {
        let [a, b] = [&a, &b].map(|model| model.locate(&record.scan).unwrap().unwrap().position);
        assert_eq!(moved(a), b);
    }
}

#[test]
fn a_seed_repeats_on_any_number_of_threads_and_a_saved_model_answers_the_same() {
    let survey = Simulation::default().survey(300, 1);
    let settings = Settings { steps: Some(30), ..quick() };
    let [(model, one), (_, two)] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let model = pool.install(|| settings.fit(&survey, 4)).unwrap();
        let mut archive = Archive::default();
        model.zoom.save(&mut archive);
        (model, archive)
    });
    assert!(one == two);
    let mut loaded = Settings { steps: Some(1), ..quick() }.fit(&survey, 5).unwrap();
    loaded.zoom = runtime::zoom::Zoom::load(3, &mut one.clone()).unwrap();
    assert!(
        survey
            .records
            .iter()
            .all(|r| loaded.locate(&r.scan).unwrap() == model.locate(&r.scan).unwrap())
    );
    assert!(matches!(settings.fit_with(&survey, 4, &|share| share < 0.3), Err(Error::Stopped)));
}

#[test]
fn plain_candle_and_a_flat_softmax_learn_what_the_tuned_search_does() {
    let building = Simulation { floors: 1, ..Simulation::default() };
    let train = building.survey(300, 1);
    let test = building.survey(200, 2);
    let network_alone = Settings {
        networks: 1,
        hidden: vec![32],
        code: 16,
        steps: Some(250),
        batch: 64,
        learning_rate: 0.02,
        map_share: 0.0,
        ..quick()
    };
    let error_with = |settings: Settings| {
        let model = settings.fit(&train, 1).unwrap();
        error(&test, |scan| model.locate(scan).unwrap().map(|answer| answer.position))
    };
    let tuned = error_with(network_alone.clone());
    let plain = error_with(Settings { backend: nn::Backend::Plain, ..network_alone.clone() });
    let flat = error_with(Settings { flat: true, ..network_alone });
    // Guessing the middle is 14 m off.
    assert!(
        tuned < 4.0 && (plain / tuned - 1.0).abs() < 0.05 && flat < 4.0,
        "{tuned} {plain} {flat}"
    );
}

#[test]
fn the_matcher_alone_beats_knn() {
    let building = Simulation::default();
    let train = building.survey(900, 1);
    let test = building.walks(900, 2);
    let model = Settings { networks: 0, ..Settings::default() }.fit(&train, 1).unwrap();
    let knn = knn_init::Settings::default().fit_survey(&train).unwrap();
    let ours = error(&test, |scan| model.locate(scan).unwrap().map(|answer| answer.position));
    let theirs = error(&test, |scan| knn.locate(scan).unwrap());
    assert!(ours < 0.92 * theirs, "{ours} against {theirs}");
}

#[test]
fn places_that_no_scan_could_tell_apart_cost_nothing() {
    let size = |spacing: f64| {
        let flat = Simulation {
            floors: 1,
            width: 12.0,
            height: 8.0,
            access_points: 6,
            spacing,
            ..Simulation::default()
        };
        let survey = flat.survey((96.0 / spacing.powi(2)) as usize, 1);
        let proposer = Settings { steps: Some(1), ..quick() }.fit_proposer(&survey, 1).unwrap();
        proposer.graph.windows.len()
    };
    // Sixty-four times as many places allow a somewhat smaller error, and so one more halving of the windows at most.
    let [sparse, dense] = [0.5, 0.0625].map(size);
    assert!(dense <= 4 * sparse, "{dense} windows against {sparse}");
}

#[test]
fn places_in_tight_clusters_need_few_windows() {
    let mut survey = Simulation { floors: 1, ..Simulation::default() }.survey(144, 1);
    let twin = |r: &Record| Record {
        position: Point::new(r.position.x + 1e-4, r.position.y),
        ..r.clone()
    };
    survey.records =
        survey.records.iter().flat_map(|r| [r.clone(), twin(r), twin(&twin(r))]).collect();
    let proposer = Settings { steps: Some(1), ..quick() }.fit_proposer(&survey, 1).unwrap();
    assert!(proposer.graph.windows.len() < 100 * survey.places().len());
}

#[test]
fn a_sparse_building_takes_nothing_from_a_dense_one() {
    let flat = Simulation {
        floors: 1,
        width: 12.0,
        height: 8.0,
        access_points: 12,
        spacing: 1.0,
        ..Simulation::default()
    };
    let alone = flat.survey(96 * 4, 1);
    let hall = Simulation {
        floors: 1,
        width: 120.0,
        height: 90.0,
        spacing: 15.0,
        ..Simulation::default()
    };
    let mut both = alone.clone();
    for mut record in hall.survey(48 * 10, 1).records {
        record.level.building = survey::label("hall");
        let named = |ap: u32| format!("hall {ap}");
        let readings = record.scan.readings().iter();
        record.scan = readings.map(|r| (both.access_points.add(&named(r.ap)), r.dbm)).collect();
        both.records.push(record);
    }
    let test = flat.walks(1000, 2);
    let [alone, both] = [alone, both].map(|survey| {
        let model = Settings { networks: 0, ..Settings::default() }.fit(&survey, 1).unwrap();
        error(&test, |scan| model.locate(scan).unwrap().map(|answer| answer.position))
    });
    assert!(both < 1.1 * alone, "{both} against {alone}");
}
