//! Every method, calibrated, saved, and given surveys that are barely surveys.

use store::Archive;
use zoomloc_locator::survey::{Level, Point, Record, Simulation, Survey, label};
use zoomloc_locator::*;

fn small(method: Method) -> Settings {
    let text = "zoom = { hidden = [48], code = 16, steps = 300, batch = 64, learning_rate = 0.01, networks = 1 }
        dqn = { iterations = 30, learner = { hidden = [32], learning_rate = 0.01, learning_rate_decay = 0.9 } }
        paper = { iterations = 60, episodes = 200, noise = 3, schedule.custom = { episodes = 32, transitions = 16 }, learner = { hidden = [32], batch = 32, learning_rate = 0.005, epsilon_decay = 0.92 } }";
    Settings { method, ..Settings::parse(text).unwrap() }
}

fn moved(survey: &Survey, to: impl Fn(usize, Point) -> Point) -> Survey {
    survey.with(
        survey
            .records
            .iter()
            .enumerate()
            .map(|(i, r)| Record { position: to(i, r.position), ..r.clone() }),
    )
}

#[test]
fn the_radius_covers_what_it_is_asked_to_and_a_saved_model_answers_the_same() {
    // Later walks are drawn just as the held-out ones were, so the radius may be neither short nor wide.
    let train = Simulation::default().walks(2400, 1);
    let test = Simulation::default().walks(2400, 2);
    for method in Method::ALL {
        let model = small(method).fit(&train).unwrap();
        let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        assert!(
            loaded.to_bytes().unwrap() == small(method).fit(&train).unwrap().to_bytes().unwrap()
        );
        let runtime = Runtime::from_bytes(&model.to_bytes().unwrap()).unwrap();
        // The paper's one copy learns another policy than the model does, so its coverage is right on average.
        let seeds = if method == Method::Paper { 1..6 } else { 0..0 };
        let others: Vec<Model> =
            seeds.map(|seed| Settings { seed, ..small(method) }.fit(&train).unwrap()).collect();
        // It also holds out so few places that its radius is widened on purpose.
        let at_90 = if method == Method::Paper { 0.88..0.98 } else { 0.84..0.95 };
        for (coverage, expected) in [(0.5, 0.35..0.65), (0.9, at_90)] {
            let query = Query { coverage, resolution: None };
            let evaluation = model.evaluate(test.clone(), query).unwrap();
            let summary = evaluation.summary(|_| true);
            let covered = |model: &Model| {
                model.evaluate(test.clone(), query).unwrap().summary(|_| true).coverage
            };
            let covered =
                survey::mean(others.iter().map(covered).chain([summary.coverage]).flatten())
                    .unwrap();
            assert!(expected.contains(&covered), "{method:?} at {coverage}: {covered}");
            for (record, fix) in evaluation.survey.records.iter().zip(&evaluation.fixes).step_by(40)
            {
                let scan = runtime
                    .conventions
                    .scan(evaluation.survey.access_points.named(&record.scan))
                    .unwrap();
                assert_eq!(&runtime.locate(&scan, query).unwrap(), fix);
            }
            assert!(
                summary.unfamiliar < 6
                    && summary.floor_hit.unwrap() > 0.85
                    && summary.building_hit.is_none()
            );
            assert_eq!(evaluation.in_training, 0);
            // Coverage cannot pass 1, so a radius that is far too wide shows only in its length.
            let needed = evaluation.score(|_| true).quantile(coverage).unwrap();
            let excess = summary.mean_radius.unwrap() / needed;
            assert!(excess < 1.45, "{method:?} at {coverage}: {excess}");
            // Each window holds the true position as often as it says, at every depth of the search.
            // `dqn` starts near the answer, and makes four moves.
            for depth in 1..if method == Method::Dqn { 5 } else { 6 } {
                let steps = evaluation
                    .located()
                    .into_iter()
                    .map(|(record, fix, _)| (fix.windows[depth], record.position));
                let gaps = steps
                    .map(|(step, truth)| f64::from(step.window.holds(truth)) - step.probability);
                let gap = survey::mean(gaps).unwrap();
                assert!(gap.abs() < 0.1 || method == Method::Paper, "{method:?} at {depth}: {gap}");
            }
            assert!(loaded.evaluate(test.clone(), query).unwrap().fixes == evaluation.fixes);
        }
        assert_eq!(
            model.evaluate(train.clone(), Query::default()).unwrap().in_training,
            train.records.len()
        );
    }
}

#[test]
fn the_reported_error_is_that_of_new_places_however_often_scans_repeat() {
    let once = Simulation::default().survey(216, 1);
    let repeated = once.with(once.records.iter().flat_map(|record| vec![record.clone(); 10]));
    assert!(small(Method::Knn).fit(&repeated).unwrap().report.held_out.score.mean().unwrap() > 3.0);
}

#[test]
fn a_scan_from_elsewhere_is_not_ok_but_one_new_access_point_changes_nothing() {
    let survey = Simulation::default().survey(900, 1);
    let model = small(Method::Knn).fit(&survey).unwrap();
    let locate = |readings: &[(String, f32)]| {
        model.locate(&model.scan(readings.to_vec()).unwrap(), Query::default()).unwrap()
    };
    let mut here: Vec<_> = survey
        .access_points
        .named(&survey.records[400].scan)
        .map(|(name, dbm)| (name.to_uppercase(), dbm))
        .collect();
    let fix = locate(&here);
    here.push(("new".into(), -60.0));
    assert_eq!((locate(&here), fix.status), (fix, Status::Ok));

    let mut elsewhere: Vec<_> = (0..12).map(|i| (format!("neighbour {i}"), -55.0)).collect();
    assert_eq!(locate(&elsewhere), Fix::default());
    elsewhere.extend(here[..3].iter().map(|(name, _)| (name.clone(), -85.0)));
    assert_eq!(locate(&elsewhere).status, Status::Unfamiliar);
    assert!(model.scan([("a", 61.0)]).is_err() && model.scan([("a", 100.0)]).unwrap().is_empty());
}

#[test]
fn a_coarser_resolution_stops_the_same_search_earlier() {
    let survey = Simulation::default().survey(300, 1);
    for method in Method::ALL {
        let model = small(method).fit(&survey).unwrap();
        let [fine, coarse] = [None, Some(5.0)].map(|resolution| {
            model.locate(&survey.records[7].scan, Query { resolution, coverage: 0.9 }).unwrap()
        });
        let last = coarse.windows.last().unwrap().window;
        assert!(fine.windows.starts_with(&coarse.windows) && (2.5..=5.0).contains(&last.radius));
        assert!(coarse.position == Some(last.centre) && coarse.radius >= fine.radius);
    }
}

#[test]
fn a_home_of_three_rooms_and_five_access_points_works() {
    let home = Simulation {
        width: 18.0,
        height: 6.0,
        floors: 1,
        access_points: 5,
        spacing: 3.0,
        devices: 1,
        layout: 3,
        ..Simulation::default()
    };
    let named = |mut survey: Survey| {
        survey.records.iter_mut().for_each(|r| {
            r.room = label(["hall", "kitchen", "study"][(r.position.x / 6.0) as usize])
        });
        survey
    };
    for scans in [12, 48] {
        let model = Settings::default().fit(&named(home.survey(scans, 1))).unwrap();
        let summary =
            model.evaluate(named(home.survey(120, 2)), Query::default()).unwrap().summary(|_| true);
        assert!(
            summary.mean.unwrap() < 2.8
                && summary.room_hit.unwrap() > 0.75
                && summary.coverage.unwrap() > 0.8,
            "{summary:?}"
        );
    }
}

#[test]
fn a_degenerate_survey_gets_a_sound_answer_or_its_cause() {
    let floor = Simulation { floors: 1, ..Simulation::default() }.survey(144, 1);
    let one_radio = floor.with(
        floor
            .records
            .iter()
            .map(|r| Record { scan: r.scan.renumber(|ap| (ap == 0).then_some(0)), ..r.clone() }),
    );
    let mut campus = floor.clone();
    let mut far = moved(&floor, |_, p| Point::new(p.x + 3000.0, p.y));
    far.access_points = (0..12).map(|i| format!("far {i}")).collect();
    far.records.iter_mut().for_each(|r| r.level = Level { building: label("far"), floor: None });
    campus.extend(far).unwrap();
    let millimetres = moved(&floor, |_, p| Point::new(1000.0 * p.x, 1000.0 * p.y));
    let degrees = moved(&floor, |_, p| Point::new(8.0 + p.x / 71e3, 50.0 + p.y / 111e3));
    for method in Method::ALL {
        // The largest error that is still sound, or a word of the message. For the paper's agent it is
        // the median, since one wrong turn on the campus is kilometres. Untrained, it has 25, 17 and 1,500.
        let paper = method == Method::Paper;
        for (survey, expected) in [
            (&moved(&floor, |_, _| Point::default()), Err("1 place")),
            (&one_radio, Ok(if paper || method == Method::Dqn { 16.0 } else { 13.0 })),
            (&moved(&floor, |_, p| Point::new(p.x, 0.0)), Ok(if paper { 5.0 } else { 3.0 })),
            (&campus, Ok(if paper { 10.0 } else { 4.0 })),
            (&millimetres, if paper { Err("assume metres") } else { Ok(4000.0) }),
            (
                &moved(
                    &floor,
                    |i, p| if (8..12).contains(&i) { Point::new(850.0, p.y) } else { p },
                ),
                Err("850"),
            ),
            (&degrees, if paper { Err("assume metres") } else { Ok(4.0 / 71e3) }),
            (&moved(&floor, |i, p| if i == 9 { Point::new(p.x, 125.0) } else { p }), Err("125")),
            (&moved(&floor, |i, p| if i == 9 { Point::new(p.x, 2250.0) } else { p }), Err("2250")),
        ] {
            match (small(method).fit(survey), expected) {
                (Ok(model), Ok(most)) => {
                    let summary =
                        model.evaluate(survey.clone(), Query::default()).unwrap().summary(|_| true);
                    let error = if paper { summary.median } else { summary.mean };
                    assert!(
                        error.unwrap() < most && summary.mean_radius.unwrap().is_finite(),
                        "{method:?}: {summary:?}"
                    );
                }
                (Err(error), Err(cause)) => assert!(error.to_string().contains(cause), "{error}"),
                (outcome, _) => {
                    panic!("{method:?}: expected {expected:?}, got {:?}", outcome.err())
                }
            }
        }
    }
}

#[test]
fn any_small_survey_gets_finite_answers_or_a_message() {
    let text = "zoom = { hidden = [4], code = 2, steps = 2, batch = 4 }
        dqn = { iterations = 1, episodes = 4, learner = { hidden = [4], batch = 2 } }
        paper = { iterations = 1, episodes = 4, learner = { hidden = [4], batch = 2 } }";
    let awkward = [0.0, -0.0, 1e-200, 1e-9, 1.0, 2.0, 3.0, 850.0, -4e6, 9e11];
    let mut trained = 0;
    for seed in 0..600 {
        let mut draws = (0..).map(|i| survey::mix(seed << 16 | i) as usize);
        let mut draw = |below: usize| draws.next().unwrap() % below;
        let scans = 1 + draw(40);
        let kinds = 1 + draw(10);
        let floors = draw(5);
        let gridded = draw(40);
        let record = |i: usize| {
            let mut record = Record {
                scan: (0..draw(4))
                    .map(|_| (draw(3) as u32, [0.0, -50.0, -104.9][draw(3)]))
                    .collect(),
                position: Point::new(awkward[draw(kinds)], awkward[draw(kinds)]),
                ..Record::default()
            };
            if i < gridded {
                record.position = Point::new((i % 6) as f64, (i / 6) as f64);
            }
            record.level.floor = label(["", "1", "2", "3", "4"][draw(floors + 1)]);
            record
        };
        let records = (0..scans).map(record).collect();
        let survey = Survey {
            access_points: ["a", "b", "c"].iter().collect(),
            records,
            ..Survey::default()
        };
        let method = Method::ALL[seed as usize % 3];
        let Ok(model) = (Settings { method, ..Settings::parse(text).unwrap() }).fit(&survey) else {
            continue;
        };
        trained += 1;
        let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        for fix in model.evaluate(survey, Query::default()).unwrap().fixes {
            let finite =
                fix.position.is_none_or(Point::is_finite) && fix.radius.is_none_or(f64::is_finite);
            assert!(finite, "seed {seed}: {fix:?}");
        }
    }
    assert!(trained > 200);
}

#[test]
fn a_lone_place_that_sounds_far_away_is_not_mistyped() {
    let mut survey = Simulation { floors: 1, ..Simulation::default() }.survey(144, 1);
    let mut shed = survey.records[0].clone();
    shed.scan = shed.scan.readings().iter().map(|r| (r.ap, r.dbm - 30.0)).collect();
    shed.position.x -= 80.0;
    survey.records.push(shed);
    assert_eq!(small(Method::Knn).fit(&survey).unwrap().survey().places().len(), 73);
}

#[test]
fn a_model_file_that_lies_about_its_sizes_is_refused() {
    let survey = Simulation::default().survey(216, 1);
    let bytes = small(Method::Zoom).fit(&survey).unwrap().to_bytes().unwrap();
    let lies: [fn(&mut Archive); 10] = [
        |a| a.put("map.places", &[u8::MAX; 99]),
        |a| a.put("matcher.embed.0", &[0.0_f32; 3]),
        |a| a.put("graph.ends", &[u32::MAX; 3]),
        |a| a.put("calibration", b"{}"),
        |a| a.put("scans.labels", &[7_u32; 216]),
        |a| a.put("scans.positions", &[f64::NAN; 432]),
        |a| a.put("graph.children", &[0_u32; 10]),
        |a| a.put("network0.choices", &[0.0_f32; 3]),
        |a| a.put("zoom", b"{}"),
        |a| a.put("familiarity", &[1.0_f32]),
    ];
    for (number, lie) in lies.iter().enumerate() {
        let mut archive = Archive::from_bytes(&bytes, "model").unwrap();
        lie(&mut archive);
        assert!(Model::from_bytes(&archive.to_bytes("model")).is_err(), "{number}");
    }
    // The packed readings are not read as the model opens, and whatever they hold must do no harm.
    let mut archive = Archive::from_bytes(&bytes, "model").unwrap();
    archive.put("scans.readings", &[u8::MAX; 999]);
    assert_eq!(Model::from_bytes(&archive.to_bytes("model")).unwrap().survey().records.len(), 216);

    let at = bytes.windows(10).position(|text| text == br#"format\":3"#).unwrap() + 9;
    let newer = [&bytes[..at], b"4", &bytes[at + 1..]].concat();
    assert!(Model::from_bytes(&newer).err().unwrap().to_string().contains("format 4"));
}

#[test]
fn a_wrong_setting_is_named() {
    for (text, name) in [
        ("zoom.bem = 3", "bem"),
        ("zoom.beam = 0", "beam"),
        ("knn.k = 0", "`k`"),
        ("paper.env.threshold = nan", "threshold"),
    ] {
        assert!(Settings::parse(text).unwrap_err().to_string().contains(name), "{text}");
    }
}

#[test]
fn settings_of_dqn_are_laid_over_its_own_defaults() {
    let mut expected = agent::Settings::generalising();
    expected.learner.hidden = vec![8];
    assert_eq!(Settings::parse("dqn.learner.hidden = [8]").unwrap().dqn, expected);
    assert!(Settings::parse("dqn.learner.hiden = [8]").unwrap_err().to_string().contains("hiden"));
}
