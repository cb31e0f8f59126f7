//! Summaries over seeds.

use plot::{Ink, Mark};
use survey::Score;

/// Student's t for a two-sided 95% interval, by degrees of freedom from 1.
const T_95: [f64; 10] = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];

/// One quantity, measured once for each seed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sample(Vec<f64>);

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Sample {
    pub fn push(&mut self, value: f64) {
        self.0.push(value);
    }

    pub fn mean(&self) -> f64 {
        survey::mean(self.0.iter().copied()).unwrap_or(f64::NAN)
    }

    pub fn geometric_mean(&self) -> f64 {
        self.0.iter().map(|value| value.ln()).collect::<Self>().mean().exp()
    }

    /// The lowest and the highest.
    pub fn range(&self) -> (f64, f64) {
        self.0.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| {
            (low.min(value), high.max(value))
        })
    }

    /// The standard deviation, given at least two values.
    pub fn deviation(&self) -> Option<f64> {
        let mean = self.mean();
        let count = self.0.len();
        (count > 1).then(|| {
            (self.0.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1) as f64)
                .sqrt()
        })
    }

    /// Half the width of the 95% interval of the mean, given at least two values.
    fn half_width(&self) -> Option<f64> {
        let deviation = self.deviation()?;
        let count = self.0.len() as f64;
        let t = T_95.get(self.0.len() - 2).copied().unwrap_or(1.96 + 2.6 / (count - 1.0));
        Some(t * deviation / count.sqrt())
    }

    /// The ends of that interval.
    pub fn interval(&self) -> Option<(f64, f64)> {
        self.half_width().map(|half| (self.mean() - half, self.mean() + half))
    }

    /// The mean, with half the width of its 95% interval if the seeds differ.
    pub fn show(&self, decimals: usize) -> String {
        let mean = self.mean();
        match self.half_width().filter(|&half| half > 1e-11) {
            _ if mean.is_nan() => "–".into(),
            Some(half) => format!("{mean:.decimals$} ± {half:.decimals$}"),
            None => format!("{mean:.decimals$}"),
        }
    }

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        self.0.iter().copied().map(change).collect()
    }

    /// The difference seed by seed, over the seeds that both have. A seed draws the split, so what the
    /// split adds to both cancels.
    pub fn minus(&self, other: &Self) -> Self {
        self.0.iter().zip(&other.0).map(|(a, b)| a - b).collect()
    }
}

/// The mean, median, 75th and 95th percentile.
pub(crate) const STATISTICS: [fn(&Score) -> Option<f64>; 4] =
    [Score::mean, |s| s.quantile(0.5), |s| s.quantile(0.75), |s| s.quantile(0.95)];

/// A line through the means over seeds, in a band that spans the seeds.
pub(crate) fn line(
    name: &str,
    series: usize,
    points: impl IntoIterator<Item = (f64, Sample)>,
) -> Mark {
    let points: Vec<_> =
        points.into_iter().filter(|(_, sample)| sample.mean().is_finite()).collect();
    let line =
        Mark::line(name, Ink::Series(series), points.iter().map(|(x, sample)| (*x, sample.mean())));
    if points.iter().all(|(_, sample)| sample.deviation().is_none()) {
        return line;
    }
    line.banded(points.iter().map(|(_, sample)| sample.range()).collect())
}
