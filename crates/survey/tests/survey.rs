//! The shared types, against worked examples and brute force.

use rand::Rng;
use zoomloc_survey::*;

#[test]
fn a_score_counts_scans_without_an_answer_but_does_not_average_them() {
    let at = |x, y| (Some(Point::new(x, y)), Point::default());
    let score = Score::of([at(3.0, 4.0), at(0.0, 1.0), (None, Point::default()), at(0.0, 12.0)]);
    assert_eq!((score.scans(), score.errors().len()), (4, 3));
    assert_eq!(
        (score.mean(), score.quantile(0.5), score.quantile(0.75)),
        (Some(6.0), Some(5.0), Some(8.5))
    );
    assert_eq!(score.share_over(5.0), Some(1.0 / 3.0));
    assert_eq!(Score::of([]).mean(), None);
}

#[test]
fn spellings_of_one_name_are_one() {
    for spelling in [
        "00:1A:2b:03:4D:5e",
        "00-1a-2b-03-4d-5e",
        "001a.2b03.4d5e",
        "001A2B034D5E",
        "0:1a:2b:3:4d:5e",
    ] {
        assert_eq!(address(spelling).as_deref(), Some("00:1a:2b:03:4d:5e"));
    }
    for other in ["WAP001", "00:1a:2b:03:4d", "é0:1a:2b:03:4d:5e", "ééé€€", ""] {
        assert_eq!(address(other), None);
    }
    for (text, spelled) in [
        ("1.0", "1"),
        ("01", "1"),
        ("-0", "0"),
        ("1E3", "1E3"),
        ("-1.200e+01", "-12"),
        ("1E+00", "1"),
        ("2.10", "2.10"),
    ] {
        assert_eq!(label(text).as_deref(), Some(spelled));
    }
}

#[test]
fn held_out_places_are_absent_from_training() {
    let survey = Simulation::default().survey(900, 3);
    let (train, test) = split::by_place(&survey, 0.2, 5);
    assert_eq!((train.places().len(), test.places().len()), (173, 43));
    assert_eq!(train.records.len() + test.records.len(), 900);
    assert_eq!(split::by_place(&survey, 0.2, 5).1, test);
    assert_ne!(split::by_place(&survey, 0.2, 6).1, test);
    assert_eq!(split::at_random(&survey, 0.2, 5).1.records.len(), 180);

    let folds = split::folds(&survey, 5, 3, 1);
    let places: usize =
        folds.iter().map(|f| split::hold_out(&survey, f.clone()).1.places().len()).sum();
    assert_eq!((places, folds.concat().len()), (216, 900));
}

#[test]
fn nearby_equals_brute_force_with_ties() {
    let mut random = random::stream(2, "test", 0);
    let mut point =
        || Point::new(random.random_range(0..9).into(), random.random_range(0..4).into());
    let points: Vec<Point> = (0..120).map(|_| point()).collect();
    let nearby = Nearby::new(points.iter().copied());
    for k in [1, 7, 200] {
        let to = point();
        let mut all: Vec<_> = points.iter().map(|p| p.distance(to)).enumerate().collect();
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        all.truncate(k);
        assert_eq!(nearby.nearest(to, k), all);
    }
}

#[test]
fn degrees_become_metres_and_come_back() {
    // At 45° a degree is 111,132 m north and 78,847 m east.
    let frame = Frame::Local(LatLon { lat: 45.0, lon: 179.9995 });
    let place = LatLon { lat: 45.001, lon: -179.9995 };
    let point = frame.project(place).unwrap();
    assert!(point.distance(Point::new(78.847, 111.132)) < 0.002);
    let back = frame.to_degrees(point).unwrap();
    assert!((back.lat - place.lat).abs() + (back.lon - place.lon).abs() < 1e-9);

    let castellon = Point::new(-7541.26, 4_864_920.78);
    let place = Frame::WebMercator.to_degrees(castellon).unwrap();
    assert!((place.lat - 39.993).abs() < 1e-3 && (place.lon + 0.0677).abs() < 1e-3);
    assert!((Frame::WebMercator.metres_per_unit(castellon).unwrap() - 0.766).abs() < 1e-3);
}

#[test]
fn surveys_join_by_name() {
    let survey = |names: &[&str], dbm: [f32; 2]| Survey {
        access_points: names.iter().collect(),
        records: vec![Record { scan: (0..).zip(dbm).collect(), ..Record::default() }],
        frame: Frame::Plane,
    };
    let mut joined = survey(&["A", "b"], [-40.0, -50.0]);
    joined.extend(survey(&["c", "a"], [-60.0, -70.0])).unwrap();
    assert_eq!(joined.records[1].scan, [(0, -70.0), (2, -60.0)].into_iter().collect());
    let unnamed =
        |width| Survey { access_points: numbered(width).iter().collect(), ..Survey::default() };
    assert_eq!(unnamed(3).extend(unnamed(4)), Err(Mismatch::Widths { expected: 3, found: 4 }));
}

#[test]
fn simulated_signals_are_alike_nearby_and_lost_far_away() {
    let survey = Simulation { floors: 1, ..Simulation::grown(4.0) }.survey(288, 1);
    let gap = |a: &Record, b: &Record| {
        let dbm =
            |r: &Record, ap| r.scan.readings().iter().find(|x| x.ap == ap).map_or(-95.0, |x| x.dbm);
        (0..48).map(|ap| f64::from((dbm(a, ap) - dbm(b, ap)).abs())).sum::<f64>()
    };
    let apart =
        |n| mean(survey.records.iter().zip(&survey.records[n..]).map(|(a, b)| gap(a, b))).unwrap();
    assert!(apart(1) < 0.6 * apart(12));
    assert!(survey.records.iter().all(|r| (1..48).contains(&r.scan.readings().len())));
}

#[test]
fn damage_does_what_it_says() {
    let survey = Simulation::default().survey(400, 1);
    let heard = |s: &Survey| s.places_hearing().iter().filter(|&&n| n > 0).count();
    assert_eq!(
        (heard(&survey), heard(&Damage::SwitchedOff(1.0 / 3.0).apply(&survey, 1))),
        (36, 24)
    );
    let moved = Damage::Moved(0.25).apply(&survey, 1).places_hearing();
    assert_eq!(moved.iter().zip(survey.places_hearing()).filter(|(a, b)| *a != b).count(), 9);
    let on = Damage::SwitchedOn(1.0 / 36.0).apply(&survey, 1).places_hearing();
    let before = survey.places_hearing();
    let most = *survey.places_hearing().iter().max().unwrap();
    assert!(on[(0..36).min_by_key(|&ap| before[ap]).unwrap()] >= most);
    let first = |s: &Survey| s.records[0].scan.readings()[0].dbm;
    assert_eq!(first(&Damage::Offset(10.0).apply(&survey, 1)), first(&survey) + 10.0);
}

#[test]
fn anchors_give_back_the_turn_the_scale_and_the_mirror() {
    // At the equator a degree is 111,319 m eastwards and 110,574 m northwards. x runs north and y east, in feet.
    let anchor = |x: f64, y: f64| Anchor {
        x,
        y,
        lat: 0.3048 * x / 110_574.3,
        lon: 30.0 + 0.3048 * y / 111_319.5,
    };
    let frame =
        Frame::anchored(&[anchor(10.0, 0.0), anchor(300.0, 20.0), anchor(50.0, 200.0)]).unwrap();
    let truth = anchor(-100.0, 400.0);
    let at = Point::new(-100.0, 400.0);
    let found = frame.to_degrees(at).unwrap();
    assert!((found.lat - truth.lat).abs() < 1e-7 && (found.lon - truth.lon).abs() < 1e-7);
    assert!(
        frame.project(found).unwrap().distance(at) < 1e-2
            && (frame.metres_per_unit(at).unwrap() - 0.3048).abs() < 1e-4
    );

    let mistyped = Anchor { x: 900.0, ..anchor(150.0, 150.0) };
    for (anchors, message) in [
        (vec![anchor(0.0, 0.0)], "two anchors"),
        (vec![anchor(0.0, 0.0); 2], "two anchors"),
        (vec![anchor(0.0, 0.0), Anchor { lat: 30.0, ..anchor(9.0, 9.0) }], "within 1°"),
        (vec![anchor(0.0, 0.0), anchor(300.0, 0.0), anchor(0.0, 300.0), mistyped], "disagree"),
    ] {
        assert!(Frame::anchored(&anchors).unwrap_err().to_string().contains(message));
    }
}

#[test]
fn a_spot_that_was_tapped_again_is_held_out_as_one() {
    let survey = Simulation::default().survey(2000, 0);
    let groups = |survey: &Survey| {
        let sorted = |mut place: Place| {
            place.records.sort_unstable();
            place.records
        };
        let mut all: Vec<_> = Draws::of(survey).places.into_iter().map(sorted).collect();
        all.sort();
        all
    };
    assert_eq!(groups(&survey).len(), survey.places().len());
    let mut retapped = survey.clone();
    for (number, record) in retapped.records.iter_mut().enumerate() {
        record.position.x += 0.1 * (number % 3) as f64;
        record.scan.tags.time = None;
    }
    assert!(retapped.places().len() > 2 * survey.places().len());
    assert_eq!(groups(&retapped), groups(&survey));
}
