//! Rooms and tracking, in the simulated building.

use std::time::Duration;

use zoomloc_locator::survey::{Record, Recording, Scan, Simulation, Survey, Time, label};
use zoomloc_locator::*;

fn flat() -> Simulation {
    Simulation {
        width: 24.0,
        height: 16.0,
        floors: 1,
        access_points: 8,
        spacing: 2.0,
        devices: 1,
        layout: 3,
        ..Simulation::default()
    }
}

fn knn() -> Settings {
    Settings { method: Method::Knn, ..Settings::default() }
}

fn scans(survey: &Survey) -> Vec<Scan> {
    survey.records.iter().map(|record| record.scan.clone()).collect()
}

/// The building's walls stand every 8 m.
fn with_rooms(mut survey: Survey) -> Survey {
    for Record { position, room, .. } in &mut survey.records {
        *room = label(&format!(
            "{}{}",
            ["A", "B", "C", "D"][position.x as usize / 8],
            position.y as usize / 8
        ));
    }
    survey
}

fn rooms_alone(survey: Survey) -> Survey {
    let mut scans = Recording::from(with_rooms(survey));
    scans.observations.iter_mut().for_each(|scan| scan.truth.position = None);
    scans.into_survey().unwrap()
}

fn summary(model: &Model, test: &Survey, tracking: Tracking) -> Summary {
    model.evaluate_along(test.clone(), tracking, Query::default()).unwrap().summary(|_| true)
}

#[test]
fn rooms_are_as_often_right_as_they_are_said_to_be_with_positions_or_without() {
    let train = flat().survey(600, 1);
    let test = flat().walks(960, 2);
    for label in [with_rooms, rooms_alone] {
        let model = knn().fit(&label(train.clone())).unwrap();
        let learned = Settings::default().fit(&rooms_alone(train.clone())).unwrap();
        for model in [model, learned] {
            let Summary { room_hit, room_probability, mean, .. } =
                summary(&model, &label(test.clone()), Tracking::Off);
            let hit = room_hit.unwrap();
            let said = room_probability.unwrap();
            assert!(hit > 0.75 && (hit - said).abs() < 0.08, "{hit} {said}");
            assert_eq!(mean.is_some(), model.runtime.layout().has_positions());
            let opened = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
            assert_eq!(
                summary(&opened, &label(test.clone()), Tracking::Off).room_probability,
                room_probability
            );
        }
    }
}

#[test]
fn many_scans_of_one_room_do_not_drown_out_the_others() {
    let train = rooms_alone(flat().survey(9600, 1));
    let test = rooms_alone(flat().survey(960, 2));
    let [even, crowded] = [false, true].map(|crowds| {
        let train =
            train.filter(|scan, record| scan % 33 == 0 || crowds && record.room == label("B0"));
        let model = Settings::default().fit(&train).unwrap();
        summary(&model, &test.filter(|_, record| record.room != label("B0")), Tracking::Off)
            .room_hit
            .unwrap()
    });
    assert!(crowded > even - 0.04, "{even} {crowded}");
}

#[test]
fn a_method_that_needs_coordinates_and_a_survey_of_one_room_say_so() {
    let survey = rooms_alone(flat().survey(200, 1));
    let refusal =
        |settings: Settings, survey: &Survey| settings.fit(survey).err().unwrap().to_string();
    assert!(refusal(Settings { method: Method::Paper, ..knn() }, &survey).contains("coordinates"));
    assert!(
        refusal(knn(), &survey.filter(|_, record| record.room == label("A0")))
            .contains("two are needed")
    );
}

#[test]
fn tracking_lowers_the_error_and_keeps_the_radius_true() {
    const BUILDINGS: u64 = 6;
    for is_walked in [true, false] {
        // For the filter and the smoother, beside single scans: the error, the radius and the coverage.
        let mut means = [[0.0; 3]; 2];
        for layout in 1..=BUILDINGS {
            let building = Simulation { floors: 2, layout, ..Simulation::default() };
            let train = if is_walked { building.walks(1500, 1) } else { building.survey(900, 1) };
            let model = knn().fit(&train).unwrap();
            let test = building.walks(2000, 2);
            let single = summary(&model, &test, Tracking::Off);
            let figures =
                |own: &Summary| [own.mean, own.mean_radius, own.coverage].map(Option::unwrap);
            for (means, tracking) in means.iter_mut().zip([Tracking::Track, Tracking::Smooth]) {
                let own = summary(&model, &test, tracking);
                for ((mean, own), single) in
                    means.iter_mut().zip(figures(&own)).zip(figures(&single))
                {
                    *mean += own / single / BUILDINGS as f64;
                }
                assert!(own.floor_hit >= single.floor_hit, "{own:?}");
                assert!(!is_walked || (0.85..0.95).contains(&own.coverage.unwrap()), "{own:?}");
            }
        }
        assert!(means[0][0] < 0.97 && means[1][0] < 0.85, "{is_walked} {means:?}");
        // A survey that was taken standing gives single scans a loose radius, and tracking must not loosen it more.
        assert!(
            means
                .iter()
                .all(|[_, radius, coverage]| *radius < 1.05 && (coverage - 1.0).abs() < 0.02),
            "{means:?}"
        );
    }
}

#[test]
fn tracked_rooms_stop_flapping() {
    let model = Settings::default().fit(&rooms_alone(flat().survey(600, 1))).unwrap();
    // A minute at each of some places.
    let mut test = rooms_alone(flat().survey(96 * 30, 2));
    let stays = with_rooms(flat().survey(96 * 30, 2))
        .places()
        .into_iter()
        .step_by(7)
        .flat_map(|place| place.records);
    test = test.with(stays.map(|record| test.records[record].clone()));
    let [single, tracked] = [Tracking::Off, Tracking::Track].map(|own| {
        model.evaluate_along(test.clone(), own, Query::default()).unwrap().room_changes().unwrap()
    });
    assert!(
        single.answered > single.real
            && 2 * tracked.answered.abs_diff(tracked.real) < single.answered - single.real,
        "{single:?} {tracked:?}"
    );
}

#[test]
fn answers_follow_time_not_the_file_and_a_stream_gives_the_same() {
    let model = knn().fit(&flat().walks(600, 1)).unwrap();
    let mut walks = scans(&flat().walks(60, 2));
    let query = Query::default();
    let tracked = model.locate_along(&walks, Tracking::Track, query).unwrap();
    let trackers = Trackers::new(2);
    for (scan, fix) in walks.iter().zip(&tracked) {
        assert_eq!(&trackers.track(&model, scan.tags.walk.clone(), &[], scan, query).unwrap(), fix);
    }
    assert_eq!(trackers.count(), 2);
    trackers.forget_after(Duration::ZERO);
    assert_eq!(trackers.count(), 0);
    // The first scan of a walk has no other to go by, and no later one counts.
    assert_eq!(tracked[20], model.locate(&walks[20], query).unwrap());
    assert_eq!(model.locate_along(&walks[..9], Tracking::Track, query).unwrap(), tracked[..9]);
    walks.reverse();
    assert!(model.locate_along(&walks, Tracking::Track, query).unwrap().iter().rev().eq(&tracked));
}

#[test]
fn a_silent_or_a_repeated_scan_is_no_evidence() {
    let model = knn().fit(&flat().walks(600, 1)).unwrap();
    let walk = scans(&flat().walks(10, 2));
    let query = Query::default();
    let then = |extra: Vec<Scan>| {
        model.locate_along(&[walk.clone(), extra].concat(), Tracking::Track, query).unwrap()
    };
    let later = |scan: &Scan, turn: i32| {
        let mut scan = scan.clone();
        scan.tags.time =
            Some(Time::new(&(walk[9].seconds().unwrap() + 0.25 * f64::from(turn)).to_string()));
        scan
    };
    let repeated = then((1..20).map(|turn| later(&walk[9], turn)).collect());
    let alone = model.locate(&walk[9], query).unwrap();
    assert!(repeated[10..].iter().all(|fix| fix.radius >= repeated[9].radius || *fix == alone));
    let [with, without] =
        [vec![later(&walk[9].with([]), 1), later(&walk[3], 2)], vec![later(&walk[3], 2)]].map(then);
    assert_eq!((with[10].status, &with[11]), (Status::NoSignal, &without[10]));
}
