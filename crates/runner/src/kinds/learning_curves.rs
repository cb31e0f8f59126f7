//! A series' training curves over its seeds.

use agent::Means;

use crate::curve::Iteration;
use crate::statistics::Sample;

pub(super) type Quantity = fn(&Means) -> f64;
pub(super) const STEPS: Quantity = |means| means.steps;
pub(super) const REWARD: Quantity = |means| means.reward;
pub(super) const IOW: Quantity = |means| means.iow;
pub(super) const ERROR: Quantity = |means| means.error;
pub(super) const QUANTITIES: [(&str, Quantity); 4] =
    [("steps", STEPS), ("reward", REWARD), ("iow", IOW), ("error", ERROR)];

/// One iteration's mean IoW is noisy, so lines and crossings use a moving mean over this share of
/// the run.
const SMOOTHED_OVER: f64 = 0.02;
/// With more points than this, a noisy line hides its dashes.
const MOST_RAW_POINTS: usize = 100;

/// A series' iterations, for each seed.
pub(super) struct Curves {
    pub name: String,
    pub threshold: f64,
    pub seeds: Vec<Vec<Iteration>>,
}

impl Curves {
    pub fn iterations(&self) -> usize {
        self.seeds[0].len()
    }

    fn over(&self, range: std::ops::Range<usize>, quantity: Quantity) -> Sample {
        let mean = |curve: &Vec<Iteration>| {
            curve[range.clone()].iter().map(|i| quantity(&i.greedy)).collect::<Sample>().mean()
        };
        self.seeds.iter().map(mean).collect()
    }

    /// The mean over the first tenth of the run.
    pub fn early(&self, quantity: Quantity) -> Sample {
        self.over(0..self.iterations().div_ceil(10), quantity)
    }

    /// The mean over the last tenth.
    pub fn late(&self, quantity: Quantity) -> Sample {
        self.over(self.iterations() - self.iterations().div_ceil(10)..self.iterations(), quantity)
    }

    pub fn smoothed(&self, quantity: Quantity) -> impl Iterator<Item = (f64, Sample)> {
        let count = self.iterations();
        let reach = (SMOOTHED_OVER / 2.0 * self.iterations() as f64) as usize;
        (0..count).map(move |i| {
            ((i + 1) as f64, self.over(i.saturating_sub(reach)..count.min(i + reach + 1), quantity))
        })
    }

    /// A `quantity` at some of the iterations at which it was measured.
    pub fn raw(
        &self,
        quantity: fn(&Iteration) -> Option<f64>,
    ) -> impl Iterator<Item = (f64, Sample)> {
        let measured: Vec<_> =
            (0..self.iterations()).filter(|&i| quantity(&self.seeds[0][i]).is_some()).collect();
        let step = measured.len().div_ceil(MOST_RAW_POINTS).max(1);
        measured.into_iter().step_by(step).map(move |i| {
            ((i + 1) as f64, self.seeds.iter().filter_map(|curve| quantity(&curve[i])).collect())
        })
    }

    /// For each seed, the highest smoothed IoW of the first `iterations`.
    pub fn peak(&self, iterations: usize) -> Sample {
        let peak = |one: Self| {
            one.smoothed(IOW).take(iterations).map(|(_, iow)| iow.mean()).fold(0.0, f64::max)
        };
        self.each_seed().map(peak).collect()
    }

    /// In words, when each seed's smoothed IoW first reaches the threshold.
    pub fn crossing(&self) -> String {
        let first = |one: Self| {
            one.smoothed(IOW).find(|(_, iow)| iow.mean() >= self.threshold).map(|point| point.0)
        };
        let found: Vec<f64> = self.each_seed().filter_map(first).collect();
        let at = found.iter().copied().collect::<Sample>().show(0);
        match found.len() {
            0 => "never".into(),
            count if count == self.seeds.len() => at,
            count => format!("{at} for {count} of {} seeds", self.seeds.len()),
        }
    }

    fn each_seed(&self) -> impl Iterator<Item = Self> {
        let alone = |curve: &Vec<Iteration>| Self {
            name: self.name.clone(),
            threshold: self.threshold,
            seeds: vec![curve.clone()],
        };
        self.seeds.iter().map(alone)
    }
}
