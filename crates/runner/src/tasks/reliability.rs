//! How often what was said to have some probability came true.

use serde::{Deserialize, Serialize};

const BINS: usize = 10;
/// A share of fewer cases than this is mostly chance.
const FEWEST: f64 = 50.0;

/// For each tenth of the probabilities: how many cases, the sum of what was said, and how many came true.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reliability([[f64; 3]; BINS]);

impl FromIterator<(f64, bool)> for Reliability {
    fn from_iter<I: IntoIterator<Item = (f64, bool)>>(cases: I) -> Self {
        let mut all = Self::default();
        for (said, came_true) in cases {
            let [count, sum, hits] = &mut all.0[((said * BINS as f64) as usize).min(BINS - 1)];
            (*count, *sum, *hits) = (*count + 1.0, *sum + said, *hits + f64::from(came_true));
        }
        all
    }
}

impl Reliability {
    /// The mean over several runs on the same scans.
    pub fn mean(runs: &[&Self]) -> Self {
        let mean = |bin: usize, part: usize| {
            runs.iter().map(|run| run.0[bin][part]).sum::<f64>() / runs.len() as f64
        };
        Self(std::array::from_fn(|bin| [0, 1, 2].map(|part| mean(bin, part))))
    }

    /// The mean probability and the share that came true, for each bin with enough cases.
    pub fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.0
            .iter()
            .filter(|bin| bin[0] >= FEWEST)
            .map(|[count, sum, hits]| (sum / count, hits / count))
    }

    /// The largest difference between the two.
    pub fn worst_gap(&self) -> Option<f64> {
        self.points().map(|(said, came_true)| (said - came_true).abs()).reduce(f64::max)
    }
}
