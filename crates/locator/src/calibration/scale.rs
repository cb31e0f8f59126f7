//! How large an error to expect of one prediction.

use belief::Belief;
use serde::{Deserialize, Serialize};
use survey::mean;

use super::Outcome;
use crate::familiarity::Resemblance;
use crate::method::Prediction;

/// Real change misleads more than noise that matches as badly, so errors grow at least with this power.
const LEAST_GROWTH: f64 = 0.5;

/// How large an error to expect of a prediction, up to a factor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    /// The median held-out error. It is added to the spread, since evidence that agrees can still
    /// be wrong.
    pub error: f64,
    /// The median held-out mismatch, and the power of a larger one by which errors grow.
    pub(super) mismatch: f64,
    pub(super) growth: f64,
}

impl Scale {
    pub(super) fn of(
        self,
        belief: &Belief,
        prediction: &Prediction,
        resemblance: Resemblance,
    ) -> f64 {
        (self.error + spread(belief, prediction))
            * resemblance.misfit(self.mismatch).powf(self.growth)
    }
}

/// How far a prediction's evidence is from agreeing.
pub(super) fn spread(belief: &Belief, prediction: &Prediction) -> f64 {
    belief.spread() + prediction.disagreement
}

/// The slope of the errors against the misfit, both as logarithms.
pub(super) fn growth(outcomes: &[Outcome], scale: Scale) -> f64 {
    let point = |outcome: &Outcome| {
        let ratio = outcome.error / outcome.scale(scale);
        // An error of nearly zero would weigh like a thousand others.
        (outcome.sample.resemblance.misfit(scale.mismatch).ln(), (ratio + 0.25).ln())
    };
    let points: Vec<(f64, f64)> = outcomes.iter().map(point).collect();
    let average = |of: &dyn Fn(f64, f64) -> f64| {
        mean(points.iter().map(|&(x, y)| of(x, y))).unwrap_or_default()
    };
    let (mean_x, mean_y) = (average(&|x, _| x), average(&|_, y| y));
    let slope = average(&|x, y| (x - mean_x) * (y - mean_y))
        / (average(&|x, _| (x - mean_x).powi(2)) + 1e-6);
    slope.clamp(LEAST_GROWTH, 1.0)
}
