//! How large an error to expect of one prediction.

use runtime::calibration::Scale;
use survey::{Score, mean};

use super::outcome::Outcome;

/// Real change misleads more than noise that matches as badly, so errors grow at least with this power.
const LEAST_GROWTH: f64 = 0.5;

/// The growth is the slope of the `outcomes`' errors against their misfit, both as logarithms.
pub(super) fn fit<'a>(
    score: &Score,
    mismatch: f64,
    outcomes: impl Iterator<Item = &'a Outcome<'a>>,
) -> Scale {
    // Where most answers are exact, the median says nothing about the others.
    let least = score.mean().unwrap_or_default() / 10.0;
    let error = score.quantile(0.5).unwrap_or_default().max(least).max(1e-9);
    let constant = Scale { error, mismatch, growth: 0.0 };
    let point = |outcome: &Outcome| {
        let ratio = outcome.error()? / constant.of(&outcome.sharp);
        // An error of nearly zero would weigh like a thousand others.
        Some((outcome.sharp.misfit.ln(), (ratio + 0.25).ln()))
    };
    let points: Vec<(f64, f64)> = outcomes.filter_map(point).collect();
    let average = |of: &dyn Fn(f64, f64) -> f64| {
        mean(points.iter().map(|&(x, y)| of(x, y))).unwrap_or_default()
    };
    let mean_x = average(&|x, _| x);
    let mean_y = average(&|_, y| y);
    let slope = average(&|x, y| (x - mean_x) * (y - mean_y))
        / (average(&|x, _| (x - mean_x).powi(2)) + 1e-6);
    Scale { growth: slope.clamp(LEAST_GROWTH, 1.0), ..constant }
}
