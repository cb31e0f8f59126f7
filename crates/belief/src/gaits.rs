//! A filter for each gait, weighed by how well it foresees the scans.

use std::array::from_fn;

use survey::Point;

use crate::Motion;
use crate::kalman::{Kalman, Smoother};

/// The share of a filter's record that is kept from one scan to the next.
const MEMORY: f64 = 0.95;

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
        let filters = motion.gaits.map(|gait| Kalman::new(&gait, at, deviation));
        Self { filters, last: Residuals::default(), residuals: Residuals::default() }
    }

    /// Lets `seconds` pass, and tells how doubtful a walker's position then is, in units of a scan's `deviation`.
    pub fn predict(&mut self, motion: &Motion, seconds: f64, deviation: f64) -> f64 {
        self.filters
            .iter_mut()
            .zip(&motion.gaits)
            .for_each(|(filter, gait)| filter.predict(gait, seconds));
        self.last = Residuals::default();
        self.filters[0].position().1 / (motion.gaits[0].noise * deviation)
    }

    /// Takes in a scan's position, and tells how far off it was, in squared deviations: for a walker, and for the
    /// gait that counts most.
    pub fn update(&mut self, motion: &Motion, (at, deviation): (Point, f64)) -> (f64, f64) {
        let residuals: [_; 3] =
            from_fn(|gait| self.filters[gait].update(&motion.gaits[gait], at, deviation));
        self.last = Residuals(1.0, residuals.map(|residual| residual.0 / deviation));
        self.residuals = self.last.plus(self.residuals, MEMORY);
        let leader = (0..3).min_by(|&a, &b| self.residuals.1[a].total_cmp(&self.residuals.1[b]));
        (residuals[0].1, residuals[leader.unwrap_or(0)].1)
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
