//! A filter for each gait, weighed by how well it foresees the scans.
//!
//! Each follows a device's position, its velocity, and the lasting part of its scans' error. A filter that takes each
//! scan's error as new grows too sure, and gains little. These trust how the scans change more than where they lie.

use std::array::from_fn;

use survey::Point;

use crate::kalman::{Kalman, Miss, Smoother, UNKNOWN, complex, real};
use crate::{Gait, Motion};

/// The share of a filter's record that is kept from one scan to the next.
const MEMORY: f64 = 0.95;

impl Gait {
    /// A filter that has seen one scan.
    fn start(&self, at: Point, deviation: f64) -> Kalman {
        let variances = [(UNKNOWN * deviation).powi(2), self.speed.powi(2), 1.0];
        let mut filter = Kalman::new([complex(at), 0.0.into(), 0.0.into()], variances);
        self.update(&mut filter, at, deviation);
        filter
    }

    /// Lets `seconds` pass. The velocity is an Ornstein–Uhlenbeck process, as is the lasting error. The device may
    /// also have made a `leap` of about that length.
    pub(crate) fn predict(&self, filter: &mut Kalman, seconds: f64, leap: f64) {
        let Self { speed, heading_time, correlation_time, .. } = *self;
        let lost = -(-seconds / heading_time).exp_m1();
        let kept = (-seconds / correlation_time).exp();
        let transition =
            [[1.0, heading_time * lost, 0.0], [0.0, 1.0 - lost, 0.0], [0.0, 0.0, kept]];
        let wander = (heading_time * (2.0 * seconds - heading_time * lost * (2.0 + lost))).max(0.0);
        let [wander, both, turn] =
            [wander, heading_time * lost * lost, lost * (2.0 - lost)].map(|v| v * speed * speed);
        let noise =
            [[wander + leap * leap, both, 0.0], [both, turn, 0.0], [0.0, 0.0, 1.0 - kept * kept]];
        filter.predict(real(transition), real(noise));
    }

    pub(crate) fn update(&self, filter: &mut Kalman, at: Point, deviation: f64) -> Miss {
        let deviation = self.noise * deviation;
        let observation = [1.0, -self.lag, deviation * (1.0 - self.white_share).sqrt()];
        filter.update(observation, self.white_share * deviation * deviation, at)
    }
}

/// A number of scans, and the sum of each filter's residuals on them, in the scans' deviations.
#[derive(Clone, Copy, Debug, Default)]
struct Residuals(f64, [f64; 3]);

impl Residuals {
    fn plus(self, other: Self, factor: f64) -> Self {
        Self(self.0 + factor * other.0, from_fn(|gait| self.1[gait] + factor * other.1[gait]))
    }

    /// The mean of the filters' `positions`, each by the likelihood of its residuals, and the deviation of the
    /// first. The others' would shrink for as long as a device stands, while its error stays.
    fn blend(
        self,
        motion: &Motion,
        positions: [(Point, f64); 3],
        (scanned, deviation): (Point, f64),
    ) -> (Point, f64) {
        let least = self.1.into_iter().fold(f64::INFINITY, f64::min);
        let weighted = (0..3).map(|gait| {
            (
                scanned.towards(positions[gait].0, motion.gaits[gait].blend),
                ((least + 0.1) / (self.1[gait] + 0.1)).powf(self.0),
            )
        });
        let blend = motion.gaits[0].blend;
        let deviation = motion.gaits[0].noise * deviation;
        (Point::mean(weighted).unwrap_or(scanned), deviation + blend * (positions[0].1 - deviation))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Filters {
    filters: [Kalman; 3],
    /// On the last scan, and on all so far.
    last: Residuals,
    residuals: Residuals,
}

impl Filters {
    pub fn new(motion: &Motion, (at, deviation): (Point, f64)) -> Self {
        let filters = motion.gaits.map(|gait| gait.start(at, deviation));
        Self { filters, last: Residuals::default(), residuals: Residuals::default() }
    }

    /// Lets `seconds` pass, and tells how doubtful a walker's position then is, in units of a scan's `deviation`.
    pub fn predict(&mut self, motion: &Motion, seconds: f64, deviation: f64) -> f64 {
        self.filters
            .iter_mut()
            .zip(&motion.gaits)
            .for_each(|(filter, gait)| gait.predict(filter, seconds, 0.0));
        self.last = Residuals::default();
        self.filters[0].position().1 / (motion.gaits[0].noise * deviation)
    }

    /// Takes in a scan's position, and tells how far off it was, in squared deviations: for a walker, and for the
    /// gait that counts most.
    pub fn update(&mut self, motion: &Motion, (at, deviation): (Point, f64)) -> (f64, f64) {
        let misses: [Miss; 3] =
            from_fn(|gait| motion.gaits[gait].update(&mut self.filters[gait], at, deviation));
        self.last = Residuals(1.0, misses.map(|miss| miss.distance / deviation));
        self.residuals = self.last.plus(self.residuals, MEMORY);
        let leader = (0..3).min_by(|&a, &b| self.residuals.1[a].total_cmp(&self.residuals.1[b]));
        (misses[0].squared_deviations(), misses[leader.unwrap_or(0)].squared_deviations())
    }

    /// The position and its deviation, given the last scan's own.
    pub fn position(&self, motion: &Motion, scanned: (Point, f64)) -> (Point, f64) {
        self.residuals.blend(motion, self.filters.map(|filter| filter.position()), scanned)
    }
}

/// What later scans say about each state of some [`Filters`], from their last back to their first.
#[derive(Default)]
pub(crate) struct Smoothers([Smoother; 3], Residuals);

impl Smoothers {
    pub fn position(
        &mut self,
        motion: &Motion,
        state: &Filters,
        scanned: (Point, f64),
    ) -> (Point, f64) {
        let positions = from_fn(|gait| self.0[gait].position(&state.filters[gait]));
        let residuals = state.residuals.plus(self.1, MEMORY);
        self.1 = state.last.plus(self.1, MEMORY);
        residuals.blend(motion, positions, scanned)
    }
}
