//! Learns how devices move and how errors last, and how wide a tracked belief must be, from held-out walks.

use belief::{Gait, Layout, Measurement, Motion};
use runtime::calibration::Scale;
use runtime::{Movement, Tracking};
use survey::{HeldOutBy, Survey, mean, quantile};

use super::blur::allowance;
use super::outcome::Outcome;
use super::walks::{self, Error, Step};
use super::{stays, stride};
use crate::folds::Folds;

/// The search multiplies and divides each value by these in turn.
const STEPS: [f64; 4] = [2.0, 2.0, 1.4, 1.4];
const TRUSTS: [f64; 5] = [0.3, 0.45, 0.6, 0.8, 1.0];
const LAGS: [f64; 5] = [0.0, 0.5, 1.0, 1.5, 2.5];
const MISSES: [f64; 9] = [0.04, 0.06, 0.09, 0.13, 0.2, 0.3, 0.45, 0.7, 1.0];
/// The bounds of [`Motion::surprises`].
const SURPRISES: [f64; 2] = [0.003, 0.45];
/// A cell that is less likely than this is all but ruled out.
const RULED_OUT: f64 = 0.1;
/// The share of a sound walk's scans that must be tracked.
const TRACKED_SHARE: f64 = 0.97;
/// A [`Motion::miss`] for while the rest is fitted.
const NEVER_GIVES_WAY: f64 = 1e6;
/// With fewer walks than this, a walking pace is a better guess than what they show.
const FEWEST_WALKS: usize = 5;

/// The movement for the filter, and for the smoother.
pub(super) fn fit(
    survey: &Survey,
    folds: &Folds,
    layout: &Layout,
    outcomes: &[Outcome],
    scale: Scale,
) -> [Movement; 2] {
    let steps: Vec<Step> =
        outcomes.iter().filter_map(|outcome| Step::of(outcome, layout, scale)).collect();
    // A metre a second, unless errors of that size show that the units are not metres.
    let pace = 1.0_f64.clamp(scale.error / 20.0, 5.0 * scale.error);
    let mut walks = walks::real(survey, &folds.sequences, &steps);
    // Walks that are put together show how wide the belief must be, but not how people move.
    let is_scarce = folds.by != HeldOutBy::Time && !walks::are_enough(&walks);
    let is_walked = !is_scarce && walks.len() >= FEWEST_WALKS;
    if is_scarce {
        walks = walks::synthetic(&steps, pace, layout.gap());
    }

    let mut motion = Motion { miss: NEVER_GIVES_WAY, ..Motion::walking(pace) };
    let pairs = walks.iter().flat_map(|walk| walk.windows(2));
    let gaps =
        pairs.filter_map(|pair| Some(pair[1].measurement.seconds? - pair[0].measurement.seconds?));
    motion.interval =
        quantile(gaps.filter(|&gap| gap > 0.01), 0.5).unwrap_or(motion.interval).min(60.0);
    motion.trust = trust(motion, &steps);
    motion.surprises = surprises(&walks);
    if folds.by == HeldOutBy::Time {
        let whole = walks::through_rooms(survey, &steps);
        motion = stays::fit(motion, &whole, layout.cells().len()).unwrap_or(motion);
    }

    // What is left to learn is about points alone.
    walks.retain(|walk| walk.iter().any(|step| step.measurement.point.is_some()));
    walks.iter_mut().flatten().for_each(|step| step.measurement.shares.clear());
    let with_steps = walks.clone();
    walks.iter_mut().flatten().for_each(|step| step.measurement.odometer = None);
    [Tracking::Track, Tracking::Smooth].map(|tracking| {
        let motion = if is_walked { search(motion, &walks, tracking) } else { motion };
        let width = walks::width(errors(&motion, &walks, tracking));
        let miss = if is_scarce { Motion::USUAL_MISS } else { miss(motion, &walks) };
        let allowance = allowance(folds.count);
        let movement =
            Movement { motion: Motion { miss, ..motion }, width: allowance * width, stride: None };
        Movement { stride: stride::fit(movement, &with_steps, tracking, allowance), ..movement }
    })
}

fn errors(motion: &Motion, walks: &[Vec<Step>], tracking: Tracking) -> impl Iterator<Item = Error> {
    walks::errors(Movement { motion: *motion, width: 1.0, stride: None }, walks, tracking)
}

/// The least [`Motion::miss`] with which the `walks`, being sound, hardly ever give way to single answers.
fn miss(motion: Motion, walks: &[Vec<Step>]) -> f64 {
    let tracked = |miss: f64| {
        let motion = Motion { miss, ..motion };
        errors(&motion, walks, Tracking::Track).filter(|(_, deviation)| deviation.is_some()).count()
            as f64
    };
    let enough = TRACKED_SHARE * tracked(NEVER_GIVES_WAY);
    MISSES.into_iter().find(|&miss| tracked(miss) >= enough).unwrap_or(MISSES[MISSES.len() - 1])
}

/// [`Motion::surprises`], from how often a scan of the `walks` all but rules out the answer before it.
fn surprises(walks: &[Vec<Step>]) -> f64 {
    let is_surprise = |pair: &[Step]| {
        let before = belief::likeliest(&pair[0].measurement.shares)?;
        Some(f64::from(pair[1].measurement.shares[before] < RULED_OUT))
    };
    let changes = mean(walks.iter().flat_map(|walk| walk.windows(2)).filter_map(is_surprise));
    // Another day brings more of them than the survey's own does.
    (2.0 * changes.unwrap_or_default()).clamp(SURPRISES[0], SURPRISES[1])
}

/// The motion whose walking gait has the least error on the `walks`, one value at a time.
fn search(start: Motion, walks: &[Vec<Step>], tracking: Tracking) -> Motion {
    let with = |walking: Gait| Motion { gaits: [walking, start.gaits[1], start.gaits[2]], ..start };
    let error = |gait: Gait| {
        (
            mean(errors(&with(gait), walks, tracking).map(|(error, _)| error)).unwrap_or_default(),
            gait,
        )
    };
    type Change = fn(Gait, f64) -> Gait;
    let changes: [Change; 6] = [
        |g, by| Gait { blend: (g.blend * by).clamp(0.25, 1.0), ..g },
        |g, by| Gait { speed: g.speed * by, ..g },
        |g, by| Gait { white_share: (g.white_share * by).clamp(0.05, 1.0), ..g },
        |g, by| Gait { correlation_time: (g.correlation_time * by).clamp(1.0, 60.0), ..g },
        |g, by| Gait { heading_time: (g.heading_time * by).clamp(2.0, 20.0), ..g },
        |g, by| Gait { noise: (g.noise * by).clamp(0.35, 1.4), ..g },
    ];
    // A change must earn its keep, or values that hardly matter would drift to their ends.
    let better = |best: (f64, Gait), other: Gait| {
        Some(error(other)).filter(|tried| tried.0 < 0.999 * best.0).unwrap_or(best)
    };
    let mut best = error(start.gaits[0]);
    for step in STEPS {
        best = LAGS.into_iter().fold(best, |best, lag| better(best, Gait { lag, ..best.1 }));
        for change in changes {
            best = [step, 1.0 / step].map(|by| change(best.1, by)).into_iter().fold(best, better);
        }
    }
    with(best.1)
}

/// The [`Motion::trust`] with the least log loss. One after the other, the `steps` are a tour of the cells.
fn trust(motion: Motion, steps: &[Step]) -> f64 {
    let cells = |step: &Step| Measurement {
        shares: step.measurement.shares.clone(),
        ..Measurement::default()
    };
    let tour: Vec<Measurement> = steps.iter().map(cells).collect();
    let loss = |trust: f64| {
        let tracked = belief::filter(&Motion { trust, surprises: 1.0, ..motion }, &tour);
        let losses = tracked
            .iter()
            .zip(steps)
            .map(|(tracked, step)| -tracked.shares[step.cell].max(1e-6).ln());
        (losses.sum::<f64>(), trust)
    };
    TRUSTS
        .map(loss)
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(motion.trust, |best| best.1)
}
