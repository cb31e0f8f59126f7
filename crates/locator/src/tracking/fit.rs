//! Learns how devices move and how errors last, and how wide a tracked belief must be, from held-out walks.

use belief::{Belief, Gait, Layout, Measurement, Motion, Tracked};
use serde::{Deserialize, Serialize};
use survey::{Point, Survey, mean, quantile};

use super::{Step, Tracking, walks};
use crate::calibration::{COVERAGE, allowance};

/// A tracked position's error: two Gaussians, each as its share and its deviation. Its 90% circle has a radius
/// of [`RADIUS`].
const SHAPE: [(f64, f64); 2] = [(0.75, 1.0), (0.25, 2.5)];
const RADIUS: f64 = 3.42;
/// The search multiplies and divides each value by these in turn.
const STEPS: [f64; 4] = [2.0, 2.0, 1.4, 1.4];
const TRUSTS: [f64; 5] = [0.3, 0.45, 0.6, 0.8, 1.0];
const LAGS: [f64; 5] = [0.0, 0.5, 1.0, 1.5, 2.5];
/// With fewer walks than this, a walking pace is a better guess than what they show.
const FEWEST_WALKS: usize = 5;

/// For the filter and for the smoother: the motion that suits it, and what its deviation is multiplied by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Movement([(Motion, f64); 2]);

impl Movement {
    /// `error` is the usual one of the held-out `steps`, and `draws` the places or walks that they come from.
    pub fn fit(survey: &Survey, steps: &[Step], gap: f64, error: f64, draws: usize) -> Self {
        // A metre a second, unless errors of that size show that the units are not metres.
        let pace = 1.0_f64.clamp(error / 20.0, 5.0 * error);
        let mut motion = Motion::walking(pace);
        let real = walks::real(survey, steps);
        // Walks that are put together show how wide the belief must be, but not how people move.
        let is_walked = real.as_ref().is_some_and(|walks| walks.len() >= FEWEST_WALKS);
        let walks = real.unwrap_or_else(|| walks::synthetic(steps, pace, gap));
        let pairs = walks.iter().flat_map(|walk| walk.windows(2));
        let gaps = pairs
            .filter_map(|pair| Some(pair[1].measurement.seconds? - pair[0].measurement.seconds?));
        motion.interval =
            quantile(gaps.filter(|&gap| gap > 0.01), 0.5).unwrap_or(motion.interval).min(60.0);
        let mut points = walks.clone();
        points.iter_mut().flatten().for_each(|step| step.measurement.shares.clear());
        // One after the other, the walks are a tour of the floors.
        let untimed = |step: &Step| {
            (Measurement { seconds: None, point: None, ..step.measurement.clone() }, step.level)
        };
        motion.trust = fit_trust(motion, &walks.iter().flatten().map(untimed).collect::<Vec<_>>());
        let way = |tracking: Tracking| {
            let motion = if is_walked { search(motion, &points, tracking) } else { motion };
            let ratios = outcomes(&motion, &points, tracking)
                .filter_map(|(error, deviation)| Some(error / deviation?));
            let width = quantile(ratios, COVERAGE).map_or(1.0, |ratio| ratio / RADIUS);
            (motion, allowance(draws) * width.clamp(0.2, 20.0))
        };
        Self([Tracking::Track, Tracking::Smooth].map(way))
    }

    pub fn is_sound(&self) -> bool {
        self.0.iter().all(|(motion, width)| motion.is_sound() && (1e-3..1e3).contains(width))
    }

    /// The motion for that `tracking`, and the width.
    pub fn way(&self, tracking: Tracking) -> &(Motion, f64) {
        &self.0[usize::from(tracking == Tracking::Smooth)]
    }

    /// The calibrated belief of a scan that other scans have helped to place.
    pub fn belief(&self, layout: &Layout, tracked: &Tracked, tracking: Tracking) -> Option<Belief> {
        let (at, deviation) = tracked.point?;
        let width = deviation * self.way(tracking).1;
        Some(
            layout
                .belief_at(at, &tracked.shares)?
                .blurred(&SHAPE.map(|(share, own)| (share, own * width))),
        )
    }
}

pub(super) fn follow(
    motion: &Motion,
    measurements: &[Measurement],
    tracking: Tracking,
) -> Vec<Tracked> {
    match tracking {
        Tracking::Smooth => belief::smooth(motion, measurements),
        _ => belief::filter(motion, measurements),
    }
}

/// Each step's error, and its deviation if other steps had a say.
fn outcomes(
    motion: &Motion,
    walks: &[Vec<Step>],
    tracking: Tracking,
) -> impl Iterator<Item = (f64, Option<f64>)> {
    walks.iter().flat_map(move |walk| {
        let measurements: Vec<Measurement> =
            walk.iter().map(|step| step.measurement.clone()).collect();
        follow(motion, &measurements, tracking).into_iter().zip(walk).map(|(tracked, step)| {
            let at =
                tracked.point.or(step.measurement.point).map_or(Point::default(), |point| point.0);
            (at.distance(step.position), tracked.point.map(|point| point.1))
        })
    })
}

/// The motion whose walking gait has the least error on the `walks`, one value at a time.
fn search(start: Motion, walks: &[Vec<Step>], tracking: Tracking) -> Motion {
    let with = |walking: Gait| Motion { gaits: [walking, start.gaits[1], start.gaits[2]], ..start };
    let error = |gait: Gait| {
        (mean(outcomes(&with(gait), walks, tracking).map(|own| own.0)).unwrap_or_default(), gait)
    };
    type Change = fn(Gait, f64) -> Gait;
    let changes: [Change; 6] = [
        |g, by| Gait { blend: (g.blend * by).clamp(0.25, 1.0), ..g },
        |g, by| Gait { speed: g.speed * by, ..g },
        |g, by| Gait { white_share: (g.white_share * by).clamp(0.05, 1.0), ..g },
        |g, by| Gait { correlation_time: (g.correlation_time * by).clamp(1.0, 60.0), ..g },
        |g, by| Gait { heading_time: (g.heading_time * by).clamp(2.0, 20.0), ..g },
        |g, by| Gait { noise: (g.noise * by).clamp(0.35, 1.4), ..g },
    ];
    // A change must earn its keep, or values that hardly matter would drift to their ends.
    let better = |best: (f64, Gait), other: Gait| {
        Some(error(other)).filter(|own| own.0 < 0.999 * best.0).unwrap_or(best)
    };
    let mut best = error(start.gaits[0]);
    for step in STEPS {
        best = LAGS.into_iter().fold(best, |best, lag| better(best, Gait { lag, ..best.1 }));
        for change in changes {
            best = [step, 1.0 / step].map(|by| change(best.1, by)).into_iter().fold(best, better);
        }
    }
    with(best.1)
}

/// The [`Motion::trust`] with the least log loss on a `tour` of measurements, each with its true floor or room.
pub(crate) fn fit_trust(motion: Motion, tour: &[(Measurement, usize)]) -> f64 {
    let measurements: Vec<Measurement> = tour.iter().map(|step| step.0.clone()).collect();
    let loss = |trust: f64| {
        let tracked = follow(&Motion { trust, ..motion }, &measurements, Tracking::Track);
        (
            tracked
                .iter()
                .zip(tour)
                .map(|(own, step)| -own.shares[step.1].max(1e-6).ln())
                .sum::<f64>(),
            trust,
        )
    };
    TRUSTS
        .map(loss)
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(motion.trust, |best| best.1)
}
