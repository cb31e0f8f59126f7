use serde::{Deserialize, Serialize};

use crate::Point;

/// The errors of a set of estimates. Every error figure in the product comes from here.
///
/// Errors are 2-D, over every scan that was given a position, on the right floor or not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    scans: usize,
    errors: Vec<f64>,
}

impl Score {
    /// Puts its errors in the order of their size.
    pub fn sort(&mut self) {
        self.errors.sort_by(f64::total_cmp);
    }

    /// Scores pairs of an estimate, if there was one, and the truth.
    pub fn of(pairs: impl IntoIterator<Item = (Option<Point>, Point)>) -> Self {
        let mut score = Self::default();
        for (estimate, truth) in pairs {
            score.scans += 1;
            score.errors.extend(estimate.map(|estimate| estimate.distance(truth)));
        }
        score
    }

    /// How many scans were scored.
    pub fn scans(&self) -> usize {
        self.scans
    }

    /// The error of each scan that was given a position, in order.
    pub fn errors(&self) -> &[f64] {
        &self.errors
    }

    /// The mean error.
    pub fn mean(&self) -> Option<f64> {
        mean(self.errors.iter().copied())
    }

    /// The error that a share `p` of the estimates stay under.
    pub fn quantile(&self, p: f64) -> Option<f64> {
        quantile(self.errors.iter().copied(), p)
    }

    /// The share of errors above `limit`.
    pub fn share_over(&self, limit: f64) -> Option<f64> {
        mean(self.errors.iter().map(|&error| f64::from(error > limit)))
    }
}

/// The mean, if there are any values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(s, n), v| (s + v, n + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The quantile `p`, interpolated between neighbours as numpy's is.
pub fn quantile(values: impl IntoIterator<Item = f64>, p: f64) -> Option<f64> {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank = p.clamp(0.0, 1.0) * sorted.len().checked_sub(1)? as f64;
    let low = sorted[rank.floor() as usize];
    let high = sorted[rank.ceil() as usize];
    Some(if low == high { low } else { low + rank.fract() * (high - low) })
}
