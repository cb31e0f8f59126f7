//! A filter for each gait, weighed by how well it foresees the scans.

use std::array::from_fn;

use survey::Point;

use crate::Motion;
use crate::kalman::{Hindsight, Kalman};

/// The share of a filter's record that is kept from one scan to the next.
const MEMORY: f64 = 0.95;

/// A number of scans, and the sum of each filter's misses on them, in the scans' deviations.
#[derive(Clone, Copy, Debug, Default)]
struct Misses(f64, [f64; 3]);

impl Misses {
    fn plus(self, other: Self, factor: f64) -> Self {
        Self(self.0 + factor * other.0, from_fn(|gait| self.1[gait] + factor * other.1[gait]))
    }

    /// The mean of the filters' `positions`, each by the likelihood of its misses, and the deviation of the
    /// first. The others' would shrink for as long as a device stands, while its error stays.
    fn blend(
        self,
        motion: &Motion,
        positions: [(Point, f64); 3],
        (own, doubt): (Point, f64),
    ) -> (Point, f64) {
        let least = self.1.into_iter().fold(f64::INFINITY, f64::min);
        let weighted = (0..3).map(|gait| {
            (
                own.towards(positions[gait].0, motion.gaits[gait].say),
                ((least + 0.1) / (self.1[gait] + 0.1)).powf(self.0),
            )
        });
        let (say, doubt) = (motion.gaits[0].say, motion.gaits[0].noise * doubt);
        (Point::mean(weighted).unwrap_or(own), doubt + say * (positions[0].1 - doubt))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Filters {
    filters: [Kalman; 3],
    /// On the last scan, and on all so far.
    last: Misses,
    misses: Misses,
}

impl Filters {
    pub fn new(motion: &Motion, (at, deviation): (Point, f64)) -> Self {
        let filters = motion.gaits.map(|gait| Kalman::new(&gait, at, deviation));
        Self { filters, last: Misses::default(), misses: Misses::default() }
    }

    /// Lets `seconds` pass, and tells how doubtful a walker's position then is, in units of a scan's `deviation`.
    pub fn wait(&mut self, motion: &Motion, seconds: f64, deviation: f64) -> f64 {
        self.filters
            .iter_mut()
            .zip(&motion.gaits)
            .for_each(|(filter, gait)| filter.wait(gait, seconds));
        self.last = Misses::default();
        self.filters[0].position().1 / (motion.gaits[0].noise * deviation)
    }

    /// Takes in a scan's position, and tells how far off it was for a walker, in squared deviations.
    pub fn observe(&mut self, motion: &Motion, (at, deviation): (Point, f64)) -> f64 {
        let misses: [_; 3] =
            from_fn(|gait| self.filters[gait].observe(&motion.gaits[gait], at, deviation));
        self.last = Misses(1.0, misses.map(|miss| miss.0 / deviation));
        self.misses = self.last.plus(self.misses, MEMORY);
        misses[0].1
    }

    /// The position and its deviation, given the last scan's `own`.
    pub fn position(&self, motion: &Motion, own: (Point, f64)) -> (Point, f64) {
        self.misses.blend(motion, self.filters.map(|filter| filter.position()), own)
    }
}

/// What later scans say about each state of some [`Filters`], from their last back to their first.
#[derive(Default)]
pub(crate) struct Later([Hindsight; 3], Misses);

impl Later {
    pub fn position(
        &mut self,
        motion: &Motion,
        state: &Filters,
        own: (Point, f64),
    ) -> (Point, f64) {
        let positions = from_fn(|gait| self.0[gait].position(&state.filters[gait]));
        let misses = state.misses.plus(self.1, MEMORY);
        self.1 = state.last.plus(self.1, MEMORY);
        misses.blend(motion, positions, own)
    }
}
