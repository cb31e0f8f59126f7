//! The shape and the width of the error by which a belief is blurred.

use rayon::prelude::*;
use runtime::calibration::{Blur, Scale, Sharp};
use survey::{mean, quantile};

use super::outcome::Outcome;

/// The probability at which the blur's width is set.
pub(crate) const COVERAGE: f64 = 0.9;
/// Those at which its shape is.
const SMALLER: [f64; 3] = [0.25, 0.5, 0.75];
/// The blur is a Gaussian, and for this share a wider one.
const TAIL_SHARE: f64 = 0.25;
/// That is wider by one of these factors.
const TAIL_FACTORS: [f64; 3] = [2.0, 3.0, 4.5];
/// With fewer held-out places or walks than this, the blur is widened.
const ENOUGH_DRAWS: f64 = 30.0;
/// The bounds of its width, in units of [`Scale::of`].
const WIDTHS: [f64; 2] = [0.03, 100.0];

fn blur(width: f64, tail: f64) -> Blur {
    Blur([(1.0 - TAIL_SHARE, width), (TAIL_SHARE, tail * width)])
}

/// The blur whose circles hold as many of the `outcomes` as they say. Those are of so many independent `draws`.
pub(super) fn fit(outcomes: &[Outcome], scale: Scale, draws: usize) -> Blur {
    // For each scan, the probability of the smallest circle that holds the truth.
    let needed = |blur: Blur| -> Vec<f64> {
        let needed = |outcome: &Outcome| {
            let error = outcome.error()?;
            let belief = blur.apply(&outcome.sharp.belief, scale.of(&outcome.sharp));
            Some(belief.probability_within(belief.position(), error))
        };
        outcomes.par_iter().filter_map(needed).collect()
    };
    let held = |needed: &[f64], p: f64| {
        mean(needed.iter().map(|&least| f64::from(least <= p))).unwrap_or(1.0)
    };
    let with_tail = |tail: f64| {
        let width = narrowest(|width| held(&needed(blur(width, tail)), COVERAGE) >= COVERAGE);
        let needed = needed(blur(width, tail));
        let misses: f64 = SMALLER.iter().map(|&p| (held(&needed, p) - p).abs()).sum();
        (misses, blur(allowance(draws) * width, tail))
    };
    let best = TAIL_FACTORS.map(with_tail).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|best| best.1).unwrap_or_default()
}

/// The blur with which the radius of some `beliefs` is usually `ratio` times their `scale`.
pub(crate) fn with_radius(beliefs: &[Sharp], scale: Scale, ratio: f64) -> Blur {
    let tail = TAIL_FACTORS[0];
    let width = narrowest(|width| {
        let radius = |sharp: &Sharp| {
            let belief = blur(width, tail).apply(&sharp.belief, scale.of(sharp));
            belief.radius(belief.position(), COVERAGE) / scale.of(sharp)
        };
        quantile(beliefs.iter().map(radius), 0.5) >= Some(ratio)
    });
    blur(width, tail)
}

/// The narrowest blur that `is_enough`, to a hundredth.
fn narrowest(is_enough: impl Fn(f64) -> bool) -> f64 {
    let [mut low, mut high] = WIDTHS;
    while high > 1.01 * low {
        let middle = (low * high).sqrt();
        if is_enough(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    high
}

/// What to widen the blur by when there are few `draws`, whose worst errors are milder than those to come.
/// The fourth root is close to what conformal prediction asks of Gaussian errors.
pub(crate) fn allowance(draws: usize) -> f64 {
    (ENOUGH_DRAWS / draws.max(1) as f64).powf(0.25).max(1.0)
}
