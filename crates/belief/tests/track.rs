//! The filter and the smoother, against the textbook's answers.

use zoomloc_belief::survey::Point;
use zoomloc_belief::survey::random::{normal, stream};
use zoomloc_belief::*;

fn seen(seconds: f64, x: f64) -> Measurement {
    Measurement {
        seconds: Some(seconds),
        point: Some((Point::new(x, 0.0), 3.0)),
        ..Measurement::default()
    }
}

fn only(gait: Gait) -> Motion {
    Motion { gaits: [gait; 3], ..Motion::walking(1.0) }
}

fn filtered(motion: &Motion, measurements: &[Measurement]) -> Vec<Tracked> {
    let mut track = Track::default();
    measurements.iter().map(|measurement| track.update(motion, measurement)).collect()
}

#[test]
fn a_device_that_cannot_move_is_at_the_mean_of_its_scans() {
    let motion =
        only(Gait { speed: 1e-9, noise: 1.0, white_share: 1.0, ..Motion::walking(1.0).gaits[1] });
    // It expects to miss by so much that no scan looks like a stray.
    let motion = Motion { miss: 1e6, ..motion };
    let xs = [1.0, 3.0, -1.0, 2.0, 0.0];
    let measurements: Vec<_> = (0..).zip(xs).map(|(turn, x)| seen(f64::from(turn), x)).collect();
    let is_mean = |tracked: &Tracked, count: usize| {
        let (at, deviation) = tracked.point.unwrap();
        let mean = xs[..count].iter().sum::<f64>() / count as f64;
        (at.x - mean).abs() < 1e-3 && (deviation - 3.0 / (count as f64).sqrt()).abs() < 1e-3
    };
    assert!(
        (2..).zip(&filtered(&motion, &measurements)[1..]).all(|(count, own)| is_mean(own, count))
    );
    assert!(smooth(&motion, &measurements).iter().all(|own| is_mean(own, xs.len())));
}

#[test]
fn the_smoother_is_the_same_backwards_and_ends_where_the_filter_does() {
    let motion = only(Motion::walking(1.0).gaits[1]);
    for seed in 0..20 {
        let random = &mut stream(seed, "walk", 0);
        let steps: Vec<_> = (0..12)
            .map(|turn| {
                (f64::from(turn * turn) / 8.0 + f64::from(turn), 0.5 * f64::from(normal(random)))
            })
            .collect();
        let forwards: Vec<_> = steps.iter().map(|&(seconds, x)| seen(seconds, x)).collect();
        let backwards: Vec<_> = steps.iter().rev().map(|&(seconds, x)| seen(-seconds, x)).collect();
        let there = smooth(&motion, &forwards);
        let back = smooth(&motion, &backwards);
        let is_same = |a: &Tracked, b: &Tracked| {
            let [a, b] = [a, b].map(|own| own.point.unwrap());
            a.0.distance(b.0) < 2e-3 && (a.1 - b.1).abs() < 2e-3
        };
        assert!(there.iter().zip(back.iter().rev()).all(|(a, b)| is_same(a, b)));
        assert!(is_same(&there[11], &filtered(&motion, &forwards)[11]));
    }
}

#[test]
fn rooms_are_smoothed_as_a_sum_over_all_paths_would() {
    let motion = Motion { trust: 1.0, stay: 10.0, surprises: 1.0, ..Motion::walking(1.0) };
    let first = [0.9, 0.4, 0.7, 0.2, 0.1, 0.6];
    let measurements =
        first.map(|p| Measurement { shares: vec![p, 1.0 - p], ..Measurement::default() });
    let change = (1.0 - (-motion.interval / motion.stay).exp()) / 2.0;
    let weight = |path: u32| -> f64 {
        let heard = (0..6).map(|turn| measurements[turn].shares[(path >> turn & 1) as usize]);
        let moved = (1..6).map(|turn| {
            if (path >> turn ^ path >> (turn - 1)) & 1 == 1 { change } else { 1.0 - change }
        });
        heard.chain(moved).product()
    };
    for (turn, tracked) in smooth(&motion, &measurements).iter().enumerate() {
        let here: f64 = (0..64).filter(|path| path >> turn & 1 == 0).map(weight).sum();
        assert!((tracked.shares[0] - here / (0..64).map(weight).sum::<f64>()).abs() < 1e-9);
    }
}

#[test]
fn it_recovers_from_a_leap_or_a_gap_and_passes_over_a_late_scan() {
    let motion = Motion::walking(1.0);
    let standing =
        |from: f64, x: f64| (0..10).map(move |turn| seen(from + 2.0 * f64::from(turn), x));
    let x = |tracked: &Tracked, own: f64| tracked.point.map_or(own, |point| point.0.x);
    for (from, scans) in [(20.0, 2), (4000.0, 0)] {
        let measurements: Vec<_> = standing(0.0, 0.0).chain(standing(from, 200.0)).collect();
        assert!(
            filtered(&motion, &measurements)[10 + scans..]
                .iter()
                .all(|own| (x(own, 200.0) - 200.0).abs() < 1.0)
        );
        let smoothed = smooth(&motion, &measurements);
        assert!(x(&smoothed[9], 0.0).abs() < 1.0 && (x(&smoothed[10], 200.0) - 200.0).abs() < 1.0);
    }
    let mut measurements: Vec<_> = standing(0.0, 0.0).collect();
    let in_order = filtered(&motion, &measurements);
    measurements.insert(8, seen(3.0, 5.0));
    let with_late = filtered(&motion, &measurements);
    assert_eq!((with_late[8].point, &with_late[9..]), (None, &in_order[8..]));
}

#[test]
fn a_device_is_followed_nearly_as_well_as_if_its_gait_were_known() {
    let motion = Motion::walking(1.0);
    let random = &mut stream(0, "gaits", 0);
    for (speed, best, worst) in [(1.2, 0, 2), (0.0, 2, 0)] {
        let truth = |turn: i32| speed * f64::from(turn);
        let measurements: Vec<_> = (0..400)
            .map(|turn| seen(f64::from(turn), truth(turn) + 2.0 * f64::from(normal(random))))
            .collect();
        let [unknown, best, worst] = [motion, only(motion.gaits[best]), only(motion.gaits[worst])]
            .map(|motion| {
                let errors = (0..)
                    .zip(filtered(&motion, &measurements))
                    .filter_map(|(turn, own)| Some((own.point?.0.x - truth(turn)).abs()));
                errors.sum::<f64>()
            });
        assert!(unknown - best < 0.4 * (worst - best), "{speed}: {unknown} {best} {worst}");
    }
}

#[test]
fn the_status_outlasts_two_muffled_scans_and_follows_the_third() {
    let heard = "ooouoouuooouuuuuouuuooooo";
    let scan = |status| Measurement {
        shares: vec![0.9, 0.1],
        is_unfamiliar: status == 'u',
        ..Measurement::default()
    };
    let tracked = filtered(&Motion::walking(1.0), &heard.chars().map(scan).collect::<Vec<_>>());
    let said: String =
        tracked.iter().map(|tracked| if tracked.is_unfamiliar { 'u' } else { 'o' }).collect();
    assert_eq!(said, "ooooooooooooouuuuuuuuuooo");
}

#[test]
fn two_devices_under_one_name_are_answered_scan_by_scan() {
    let scan = |turn: u32| Measurement {
        shares: if turn.is_multiple_of(2) { vec![0.9, 0.07, 0.03] } else { vec![0.1, 0.8, 0.1] },
        ..Measurement::default()
    };
    let rooms: Vec<_> = (0..30).map(scan).collect();
    let points: Vec<_> =
        (0..30).map(|turn| seen(f64::from(turn), f64::from(turn % 2 * 40))).collect();
    for follow in [filter, smooth] {
        let motion = Motion::walking(1.0);
        assert!(
            follow(&motion, &rooms)
                .iter()
                .zip(&rooms)
                .all(|(tracked, scan)| tracked.shares == scan.shares)
        );
        assert!(follow(&motion, &points).iter().all(|tracked| tracked.point.is_none()));
    }
}
