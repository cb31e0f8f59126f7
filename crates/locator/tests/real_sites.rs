//! What real sites do to a method, in the simulated building: walks, turnover, floors of their own
//! origins, and radios that are weak or stand still.

use zoomloc_locator::survey::{Point, Record, Simulation, Survey, label, mean};
use zoomloc_locator::*;

fn settings(method: Method) -> Settings {
    let text = "zoom = { hidden = [128], code = 32, steps = 1500, learning_rate = 0.006, networks = 1 }
        dqn = { iterations = 30, learner = { hidden = [32], learning_rate = 0.01, learning_rate_decay = 0.9 } }
        paper = { iterations = 60, episodes = 200, noise = 3, schedule.custom = { episodes = 32, transitions = 16 }, learner = { hidden = [32], batch = 32, learning_rate = 0.005, epsilon_decay = 0.92 } }";
    Settings { method, ..Settings::parse(text).unwrap() }
}

fn summary(model: &Model, test: &Survey) -> Summary {
    model.evaluate(test.clone(), Query::default()).unwrap().summary(|_| true)
}

fn changed(survey: &Survey, change: impl Fn(&mut Record)) -> Survey {
    let mut survey = survey.clone();
    survey.records.iter_mut().for_each(change);
    survey
}

#[test]
fn on_walks_zoom_beats_knn_and_both_tell_the_truth_about_their_errors() {
    let building = Simulation { addresses: 2, floors: 2, ..Simulation::default() };
    let train = building.walks(2000, 1);
    let test = building.walks(3000, 2);
    let [zoom, knn] =
        [Settings::default(), settings(Method::Knn)].map(|settings| settings.fit(&train).unwrap());
    for model in [&zoom, &knn] {
        let evaluation = model.evaluate(test.clone(), Query::default()).unwrap();
        let all = evaluation.summary(|_| true);
        let held = &model.report.held_out;
        let printed = held.score.mean().unwrap() / all.mean.unwrap();
        assert!(held.by == HeldOutBy::Walks && (0.88..1.15).contains(&printed), "{printed}");
        assert!((0.86..0.95).contains(&all.coverage.unwrap()), "{all:?}");
        assert!((all.floor_probability.unwrap() - all.floor_hit.unwrap()).abs() < 0.02, "{all:?}");

        let located = evaluation.located();
        let steps = located
            .iter()
            .flat_map(|(record, fix, _)| fix.windows.iter().map(|step| (step, record.position)));
        for bin in [0.05..0.25, 0.25..0.5, 0.5..0.75, 0.75..0.95] {
            let here = steps.clone().filter(|(step, _)| bin.contains(&step.probability));
            let gap = mean(
                here.map(|(step, truth)| f64::from(step.window.holds(truth)) - step.probability),
            );
            assert!(gap.unwrap().abs() < 0.08, "{bin:?}: {gap:?}");
        }
    }
    let later = Simulation { turnover: 0.25, ..building }.walks(1500, 3);
    let [now, later] = [&test, &later].map(|test| {
        let [ours, theirs] = [&zoom, &knn].map(|model| summary(model, test));
        assert!(ours.unfamiliar * 20 < ours.scans, "{ours:?}");
        ours.mean.unwrap() / theirs.mean.unwrap()
    });
    assert!((now * later).sqrt() < 0.92 && now.max(later) < 1.0, "{now}, and later {later}");

    // Without a column for them, the same walks are found from devices and times.
    let unnamed = changed(&train, |record| record.scan.tags.walk = None);
    let [found, named] =
        [&settings(Method::Knn).fit(&unnamed).unwrap(), &knn].map(|m| m.report.held_out.clone());
    assert_eq!((found.by, found.count), (HeldOutBy::Walks, named.count));
    assert!((found.score.mean().unwrap() / named.score.mean().unwrap() - 1.0).abs() < 0.05);
}

#[test]
fn a_device_that_stands_at_a_surveyed_place_is_put_there() {
    let building =
        Simulation { floors: 1, access_points: 40, spacing: 6.0, ..Simulation::default() };
    let all = building.survey(32 * 16, 1);
    let train = all.filter(|i, _| i % 16 < 12);
    let test = all.filter(|i, _| i % 16 >= 12);
    let mut smooth = settings(Method::Zoom);
    smooth.zoom.snap = false;
    let [with, without] = [settings(Method::Zoom), smooth].map(|s| s.fit(&train).unwrap());
    assert!(summary(&with, &test).mean < Some(0.3));
    // That has a price for devices that walk.
    let walks = building.walks(2000, 2);
    let [with, without] = [with, without].map(|model| summary(&model, &walks).mean.unwrap());
    assert!(without < with && with < 1.1 * without, "{with} against {without}");
}

#[test]
fn the_floor_and_the_position_agree_where_floors_have_origins_of_their_own() {
    let shift = |record: &mut Record| {
        record.position.x += if record.level.floor == label("1") { 200.0 } else { 0.0 }
    };
    let building = Simulation { floors: 2, ..Simulation::default() };
    // Heard on both floors at once, so that the floor is in doubt.
    let train = changed(&building.survey(600, 1), shift);
    let mut test = building.survey(144, 2);
    for i in 0..72 {
        let both = [i, i + 72].map(|i| test.records[i].scan.readings().to_vec()).concat();
        test.records[i].scan = both.into_iter().map(|reading| (reading.ap, reading.dbm)).collect();
    }
    for method in Method::ALL {
        let fixes = settings(method)
            .fit(&train)
            .unwrap()
            .evaluate(test.clone(), Query::default())
            .unwrap()
            .fixes;
        // The paper's agent is hardly trained here, and only the nearer floor can be named for its answer.
        let within = if method == Method::Paper { 110.0 } else { 28.0 };
        for Fix { position, level, .. } in &fixes {
            let middle = if level.floor == label("1") { 224.0 } else { 24.0 };
            assert!(
                (position.unwrap().x - middle).abs() < within,
                "{method:?}: {position:?} on {level}"
            );
        }
        let doubtful = fixes.iter().filter(|fix| fix.floor_probability < Some(0.9)).count();
        // An agent gives one point, which only one of the floors admits.
        assert!(
            matches!(method, Method::Paper | Method::Dqn) || doubtful > 10,
            "{method:?}: {doubtful}"
        );
    }
}

#[test]
fn new_access_points_leave_a_scan_familiar_and_an_unsurveyed_floor_does_not() {
    let building = Simulation::default();
    let is_ground = |_, record: &Record| record.level.floor == label("0");
    let train = building.survey(1200, 1).filter(is_ground);
    let test = building.survey(432, 2);
    for method in [Method::Zoom, Method::Knn] {
        let model = settings(method).fit(&train).unwrap();
        for record in test.filter(is_ground).records {
            let own =
                || test.access_points.named(&record.scan).map(|(name, dbm)| (name.to_owned(), dbm));
            let more = own().chain((0..60).map(|i| (format!("new {i}"), -45.0)));
            let [before, after] = [model.scan(own()), model.scan(more)]
                .map(|scan| model.locate(&scan.unwrap(), Query::default()).unwrap());
            assert!(before.status == Status::Ok && after == before);
        }
        let upstairs = summary(&model, &test.filter(|_, record| record.level.floor == label("2")));
        assert!(upstairs.unfamiliar * 10 > upstairs.scans * 8, "{method:?}: {upstairs:?}");
    }
}

#[test]
fn a_weak_radio_does_as_well_as_a_strong_one() {
    let weaker = |r: &mut Record| {
        r.scan = r.scan.with(r.scan.readings().iter().map(|r| (r.ap, r.dbm - 45.0)))
    };
    let train = Simulation::default().survey(900, 1);
    let test = Simulation::default().survey(600, 2);
    for method in [Method::Zoom, Method::Knn] {
        let strong = summary(&settings(method).fit(&train).unwrap(), &test).mean.unwrap();
        let model = settings(method).fit(&changed(&train, weaker)).unwrap();
        let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        let weak = summary(&model, &changed(&test, weaker)).mean.unwrap();
        assert!(weak < 1.08 * strong, "{method:?}: {weak} against {strong}");
        let lone = model.scan([("02:00:00:00:00:04", -112.0)]).unwrap();
        assert!(model.locate(&lone, Query::default()).unwrap().position.is_some());
    }
}

#[test]
fn an_answer_is_read_from_the_belief() {
    let survey = Simulation::default().survey(500, 1);
    for method in Method::ALL {
        let model = settings(method).fit(&survey).unwrap();
        for record in Simulation::default().survey(20, 2).records {
            let belief = model.belief(&record.scan).unwrap().unwrap();
            let fix = model.locate(&record.scan, Query::default()).unwrap();
            let (position, last): (Point, _) =
                (fix.position.unwrap(), fix.windows[fix.windows.len() - 1].window);
            assert!(
                belief.position().distance(position) < 1e-9
                    && last.centre == position
                    && fix.windows.len() > if method == Method::Dqn { 4 } else { 5 }
            );
            assert!((belief.probability_within(position, fix.radius.unwrap()) - 0.9).abs() < 1e-3);
            assert_eq!(belief.level(), (&fix.level, fix.floor_probability.unwrap()));
            assert!(
                fix.windows
                    .iter()
                    .all(|step| step.probability == belief.probability_in(step.window))
            );
        }
    }
}

#[test]
fn a_model_keeps_its_survey_whole_with_its_date_but_no_device_or_time() {
    let survey = Simulation::default().walks(300, 1);
    let bytes = settings(Method::Knn).fit(&survey).unwrap().to_bytes().unwrap();
    let model = Model::from_bytes(&bytes).unwrap();
    let untagged =
        |survey: &Survey| changed(survey, |record| record.scan.tags = Default::default());
    assert_eq!(
        (untagged(model.survey()), model.survey().walks()),
        (untagged(&survey), survey.walks())
    );
    assert_eq!(
        model.report.sources,
        [TrainingFile { scans: 300, date: Some("2026-01-01".into()) }]
    );
    let text = String::from_utf8_lossy(&bytes);
    assert!(!text.contains("phone-") && !text.contains("176726"));
}

#[test]
fn walks_over_marked_points_report_the_error_between_them() {
    let stood = Simulation { floors: 1, spacing: 8.0, ..Simulation::default() }.survey(18 * 6, 1);
    let expected = settings(Method::Knn).fit(&stood).unwrap();
    let rounds: fn(usize) -> usize = |scan| scan % 6;
    for walk_of in [rounds, |_| 0] {
        let mut walked = stood.clone();
        for (scan, record) in walked.records.iter_mut().enumerate() {
            record.scan.tags.walk = label(&walk_of(scan).to_string());
        }
        let held = settings(Method::Knn).fit(&walked).unwrap().report.held_out.clone();
        assert_eq!(held, expected.report.held_out);
    }
}
