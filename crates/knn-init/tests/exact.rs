//! Every index against brute force over dense rows.

use knn_init::*;
use survey::mix;

const NAN: f64 = f64::NAN;

fn brute_force(settings: &Settings, rows: &[Vec<f64>], scan: &[f64]) -> Vec<f64> {
    let value = |dbm: f64| match settings.scale {
        _ if dbm.is_nan() => 0.0,
        Scale::Linear => dbm + 105.0,
        Scale::Powed => ((dbm + 105.0) / 105.0).powf(std::f64::consts::E),
    };
    let known: Vec<usize> =
        (0..scan.len()).filter(|&ap| rows.iter().any(|r| !r[ap].is_nan())).collect();
    let distance = |row: &Vec<f64>| {
        let sum = |term: fn(f64, f64) -> f64| {
            known.iter().map(|&ap| term(value(row[ap]), value(scan[ap]))).sum::<f64>()
        };
        match settings.distance {
            Distance::Euclidean => sum(|a, b| (a - b) * (a - b)).sqrt(),
            Distance::Manhattan => sum(|a, b| (a - b).abs()),
            Distance::Sorensen => sum(|a, b| (a - b).abs()) / sum(|a, b| a + b),
        }
    };
    if known.iter().all(|&ap| scan[ap].is_nan()) {
        Vec::new()
    } else {
        rows.iter().map(distance).collect()
    }
}

/// Few distinct values, so that ties, repeats and empty rows are common.
fn rows(seed: u64, count: usize, width: usize) -> Vec<Vec<f64>> {
    let cell = |row: usize, ap: usize| match mix(seed << 32 | ((row % 61) << 8 | ap) as u64) % 7 {
        level @ 0..3 if row % 17 != 5 => -40.0 - 20.0 * level as f64,
        _ => NAN,
    };
    (0..count).map(|row| (0..width).map(|ap| cell(row, ap)).collect()).collect()
}

fn every_kind(k: usize) -> Vec<Settings> {
    let kinds = [
        (Distance::Euclidean, Index::Tree),
        (Distance::Euclidean, Index::Auto),
        (Distance::Euclidean, Index::Inverted),
        (Distance::Manhattan, Index::Auto),
        (Distance::Sorensen, Index::Auto),
    ];
    let both = |(distance, index)| {
        [Scale::Linear, Scale::Powed].map(|scale| Settings {
            k,
            distance,
            scale,
            index,
            ..Settings::default()
        })
    };
    kinds.into_iter().flat_map(both).collect()
}

#[test]
fn neighbours_equal_brute_force() {
    for (seed, count, width, k) in [
        (1, 200, 3, 5),
        (2, 300, 30, 7),
        (3, 4, 8, 9),
        (4, 1, 20, 1),
        (5, 90, 1, 40),
        (6, 64, 18, usize::MAX),
    ] {
        let train = rows(seed, count, width);
        let positions: Vec<_> = (0..count).map(|row| [row as f64, 0.0]).collect();
        for settings in every_kind(k) {
            let model = settings.fit(&train, &positions).unwrap();
            for scan in rows(seed + 100, 20, width).iter().chain(&train[..1]) {
                let mut expected: Vec<_> =
                    brute_force(&settings, &train, scan).into_iter().enumerate().collect();
                expected.sort_by(|a, b| a.1.total_cmp(&b.1));
                expected.truncate(k);
                let found = model.neighbours(scan).unwrap();
                let found: Vec<_> =
                    found.iter().flat_map(|n| n.as_slice()).map(|n| (n.row, n.distance)).collect();
                assert_eq!(found, expected, "{settings:?}");
            }
        }
    }
}

#[test]
fn leaving_one_out_equals_fitting_without_it() {
    let train = rows(7, 130, 6);
    let positions: Vec<_> = (0..130).map(|row| (f64::from(row), f64::from(row % 9))).collect();
    for settings in every_kind(3) {
        let model = settings.fit(&train, &positions).unwrap();
        let all = model.leave_one_out();
        for row in [0, 5, 64, 129] {
            let mut others = train.clone();
            let mut theirs = positions.clone();
            let scan = others.remove(row);
            let _ = theirs.remove(row);
            assert_eq!(all[row], settings.fit(&others, &theirs).unwrap().locate(&scan).unwrap());
        }
        let singly: Vec<_> = train.iter().map(|scan| model.locate(scan).unwrap()).collect();
        assert_eq!(model.locate_all(&train).unwrap(), singly);
    }
}

#[test]
fn weights_and_votes_follow_a_worked_example() {
    // Distances 1, 3 and 3: weights 3/5, 1/5 and 1/5.
    let model = Settings::paper()
        .fit(&[[-51.0], [-53.0], [-47.0]], &[[0.0, 0.0], [10.0, 0.0], [20.0, 30.0]])
        .unwrap();
    let neighbours =
        model.neighbours(&[(0, -50.0)].into_iter().collect::<Scan>()).unwrap().unwrap();
    assert!(neighbours.position().distance(Point::new(6.0, 6.0)) < 1e-12);
    let floors = ["ground", "first", "first"];
    assert_eq!(neighbours.vote(|row| floors[row]), "ground");
    let plain = neighbours.reweighed(3, Weights::Uniform);
    assert!(plain.position().distance(Point::new(10.0, 10.0)) < 1e-12);
    assert_eq!(plain.vote(|row| floors[row]), "first");
}

#[test]
fn the_tree_is_chosen_where_every_row_hears_everything() {
    let at = |i: u32| (f64::from(i % 100), f64::from(i / 100));
    let positions: Vec<_> = (0..10_000).map(at).collect();
    let dbm = |p: (f64, f64), ap: u32| -30.0 - Point::from(p).distance(at(ap * 397).into()) / 2.0;
    let train: Vec<Vec<f64>> =
        positions.iter().map(|&p| (0..25).map(|ap| dbm(p, ap)).collect()).collect();
    assert_eq!(Settings::paper().fit(&train, &positions).unwrap().index(), Index::Tree);
    assert_eq!(
        Settings::paper().fit(&rows(1, 61, 200), &positions[..61]).unwrap().index(),
        Index::Inverted
    );
}

#[test]
fn bad_input_is_an_error() {
    let fit = |rows: &[Vec<f64>], positions: &[[f64; 2]]| {
        Settings::default().fit(rows, positions).unwrap_err()
    };
    assert_eq!(fit(&[], &[]), Error::Empty);
    assert_eq!(fit(&[vec![NAN]], &[[0.0; 2]]), Error::Empty);
    assert_eq!(fit(&[vec![-50.0, 100.0]], &[[0.0; 2]]), Error::NotDbm { ap: 1, value: 100.0 });
    assert_eq!(fit(&[vec![-50.0]], &[[NAN, 0.0]]), Error::Position(0));
    assert_eq!(fit(&[vec![-50.0]], &[]), Error::Lengths { scans: 1, positions: 0 });
    assert_eq!(fit(&[vec![-50.0], vec![]], &[[0.0; 2]; 2]), Error::Width { expected: 1, found: 0 });
    assert!(Settings { k: 0, ..Settings::default() }.validate().is_err());
    assert!(Settings { index: Index::Tree, ..Settings::default() }.validate().is_err());
}
