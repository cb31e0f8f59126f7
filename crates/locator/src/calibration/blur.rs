//! The shape and the width of the error by which a belief is blurred.

use belief::Belief;
use rayon::prelude::*;
use survey::mean;

use super::{Outcome, Scale};

/// The probability at which the blur's width is set, and those at which its shape is.
pub(crate) const COVERAGE: f64 = 0.9;
const SMALLER: [f64; 3] = [0.25, 0.5, 0.75];
/// The blur is a Gaussian, and for this share a wider one: wider by one of these factors.
const TAIL_SHARE: f64 = 0.25;
pub(super) const TAIL_FACTORS: [f64; 3] = [2.0, 3.0, 4.5];
/// With fewer held-out places or walks than this, the blur is widened.
const ENOUGH_DRAWS: f64 = 30.0;
/// The bounds of the blur, in units of [`Scale::of`].
const NARROWEST: f64 = 0.03;
const WIDEST: f64 = 100.0;

/// Gaussians, each as its share and its deviation in units of [`Scale::of`].
pub(super) type Blur = [(f64, f64); 2];

pub(super) fn blur(width: f64, tail: f64) -> Blur {
    [(1.0 - TAIL_SHARE, width), (TAIL_SHARE, tail * width)]
}

pub(super) fn blurred(belief: &Belief, blur: Blur, scale: f64) -> Belief {
    belief.blurred(&blur.map(|(share, deviation)| (share, deviation * scale)))
}

/// `draws` is the number of held-out places or walks.
pub(super) fn fit_blur(outcomes: &[Outcome], scale: Scale, draws: usize) -> Blur {
    // For each scan, the probability of the smallest circle that holds the truth.
    let needed = |blur: Blur| -> Vec<f64> {
        let needed = |outcome: &Outcome| {
            let belief = blurred(&outcome.belief, blur, outcome.scale(scale));
            belief.probability_within(belief.position(), outcome.error)
        };
        outcomes.par_iter().map(needed).collect()
    };
    let held =
        |needed: &[f64], p: f64| mean(needed.iter().map(|&own| f64::from(own <= p))).unwrap_or(1.0);
    let with_tail = |tail: f64| {
        let width = narrowest(|width| held(&needed(blur(width, tail)), COVERAGE) >= COVERAGE);
        let needed = needed(blur(width, tail));
        (
            SMALLER.iter().map(|&p| (held(&needed, p) - p).abs()).sum::<f64>(),
            blur(allowance(draws) * width, tail),
        )
    };
    TAIL_FACTORS
        .map(with_tail)
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
        .unwrap_or_default()
}

/// The narrowest blur that `is_enough`, to a hundredth.
pub(super) fn narrowest(is_enough: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (NARROWEST, WIDEST);
    while high > 1.01 * low {
        let middle = (low * high).sqrt();
        *(if is_enough(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

/// What to widen the blur by when there are few `draws`, whose worst errors are milder than those to come.
/// The fourth root is close to what conformal prediction asks of Gaussian errors.
pub(crate) fn allowance(draws: usize) -> f64 {
    (ENOUGH_DRAWS / draws.max(1) as f64).powf(0.25).max(1.0)
}
