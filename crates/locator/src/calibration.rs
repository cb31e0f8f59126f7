//! How far to trust a prediction, learned from held-out scans. It is the same for every method.
//!
//! A method's evidence becomes a belief in two steps. Its probabilities for the levels are smoothed
//! and sharpened until they are as often right as they say. Its points are blurred by an error that
//! grows with their spread and with how poorly the scan fits, and is as wide as it takes for the
//! belief's 90% circle to hold 90% of the held-out scans.

use belief::{Belief, Layout, Sighting};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use survey::{Level, Point, Record, Score, Survey, mean, quantile};

use crate::Error;
use crate::familiarity::Resemblance;
use crate::folds::Folds;
use crate::holdout::{HeldOut, HeldOutBy, HeldOutScan};
use crate::method::Prediction;
use crate::odds::{Case, Odds};
use crate::rooms::{RoomFigures, RoomMap};
use crate::tracking::{Movement, Step};

/// No real scan matches better than this, unless the survey repeats it at another place.
pub(crate) const LEAST_MISMATCH: f64 = 0.02;
/// Real change misleads more than noise that matches as badly, so errors grow at least with this power.
const LEAST_GROWTH: f64 = 0.5;
/// A scan is unfamiliar when it is less than `FAMILIAR` times as familiar as the poorest `POOREST` of
/// held-out scans. Buildings drift, so the quantile alone would flag many ordinary scans a few months on.
const POOREST: f64 = 0.05;
const FAMILIAR: f64 = 0.63;
/// The probability at which the blur's width is set, and those at which its shape is.
pub(crate) const COVERAGE: f64 = 0.9;
const SMALLER: [f64; 3] = [0.25, 0.5, 0.75];
/// The blur is a Gaussian, and for this share a wider one: wider by one of these factors.
const TAIL: (f64, [f64; 3]) = (0.25, [2.0, 3.0, 4.5]);
/// With fewer held-out places or walks than this, the blur is widened.
const ENOUGH_DRAWS: f64 = 30.0;
/// The narrowest and widest blur, in units of [`Scale::of`].
const WIDTHS: (f64, f64) = (0.03, 100.0);

/// Evidence that points to one place is still off by the way to it, so this share of the expected error stays.
const LEAST_ERROR: f64 = 0.5;

/// Rooms end at walls and errors do not, so a belief may give truer odds for rooms if it is this much narrower.
const NARROWINGS: [f64; 4] = [0.3, 0.5, 0.7, 1.0];
/// That is tried on at most this many scans.
const ROOM_SCANS: usize = 2000;

const WORST_PLACES: usize = 5;

/// Gaussians, each as its share and its deviation in units of [`Scale::of`].
type Blur = [(f64, f64); 2];

fn blur(width: f64, tail: f64) -> Blur {
    [(1.0 - TAIL.0, width), (TAIL.0, tail * width)]
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub held_out: HeldOut,
    pub scale: Scale,
    /// The median [`spread`] of held-out evidence.
    spread: f64,
    blur: Blur,
    levels: Odds,
    least_familiarity: f64,
    /// What the belief's deviations are multiplied by before it is shared among rooms.
    pub room_narrowing: f64,
    pub movement: Movement,
}

/// How large an error to expect of a prediction, up to a factor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale {
    /// The median held-out error. It is added to the spread, since evidence that agrees can still
    /// be wrong.
    pub error: f64,
    /// The median held-out mismatch, and the power of a larger one by which errors grow.
    mismatch: f64,
    growth: f64,
}

impl Scale {
    /// How many times worse than usual a scan fits, and at least once.
    fn misfit(self, fit: Resemblance) -> f64 {
        (fit.mismatch / self.mismatch).max(1.0)
    }

    fn of(self, belief: &Belief, prediction: &Prediction, fit: Resemblance) -> f64 {
        (self.error + spread(belief, prediction)) * self.misfit(fit).powf(self.growth)
    }
}

/// How far a prediction's evidence is from agreeing.
fn spread(belief: &Belief, prediction: &Prediction) -> f64 {
    belief.spread() + prediction.disagreement
}

/// A held-out scan's belief before it is blurred, and the error of its position.
struct Outcome<'a> {
    sample: &'a HeldOutScan,
    truth: &'a Record,
    belief: Belief,
    error: f64,
}

impl Outcome<'_> {
    fn scale(&self, scale: Scale) -> f64 {
        scale.of(&self.belief, &self.sample.prediction, self.sample.fit)
    }

    /// What it says to a tracker, over the levels of the whole survey's `layout`.
    fn step(&self, layout: &Layout, scale: Scale) -> Option<Step> {
        let number = |wanted| layout.levels().iter().position(|level| level == wanted);
        let mut shares = vec![0.0; layout.levels().len()];
        for (level, share) in self.belief.levels().iter().zip(self.belief.level_probabilities()) {
            shares[number(level)?] = share;
        }
        let sighting = Sighting {
            shares,
            point: Some((self.belief.position(), self.scale(scale))),
            ..Sighting::default()
        };
        let Record { position, level, .. } = self.truth;
        Some(Step {
            record: self.sample.record,
            sighting,
            position: *position,
            level: number(level)?,
        })
    }
}

impl Calibration {
    pub fn new(survey: &Survey, folds: &Folds, samples: &[HeldOutScan]) -> Result<Self, Error> {
        let fresh = || samples.iter().filter(|sample| !sample.aged);
        let mismatch = quantile(fresh().map(|sample| sample.fit.mismatch), 0.5).ok_or_else(|| {
            Error::Survey("no held-out place shares an access point with the others, so the error cannot be measured\n  Survey places closer together.".into())
        })?;
        let mut scale = Scale { error: 0.0, mismatch: mismatch.max(LEAST_MISMATCH), growth: 0.0 };
        let case = |sample: &HeldOutScan| {
            let mut possible = sample.layout.possible_levels(&sample.prediction.evidence);
            let level = sample
                .layout
                .levels()
                .iter()
                .position(|level| *level == survey.records[sample.record].level)?;
            let (misfit, weight) =
                (scale.misfit(sample.fit), folds.count as f64 / samples.len() as f64);
            Some(Case {
                right: possible[level].take()?,
                others: possible.into_iter().flatten().collect(),
                misfit,
                weight,
            })
        };
        let levels = Odds::fit(samples.iter().filter_map(case));
        let outcomes = samples.par_iter().filter_map(|sample| {
            let (HeldOutScan { prediction, fit, layout, .. }, truth) =
                (sample, &survey.records[sample.record]);
            let belief =
                layout.belief(&prediction.evidence, levels.calibrate(scale.misfit(*fit)))?;
            Some(Outcome {
                sample,
                truth,
                error: belief.position().distance(truth.position),
                belief,
            })
        });
        let mut outcomes: Vec<Outcome> = outcomes.collect();

        let fresh_outcomes = || outcomes.iter().filter(|outcome| !outcome.sample.aged);
        let score =
            Score::of(fresh_outcomes().map(|o| (Some(o.belief.position()), o.truth.position)));
        let level_hit =
            mean(fresh_outcomes().map(|o| f64::from(*o.belief.level().0 == o.truth.level)));
        scale.error = score
            .quantile(0.5)
            .unwrap_or_default()
            .max(score.mean().unwrap_or_default() / 10.0)
            .max(1e-9);
        scale.growth = growth(&outcomes, scale);
        // Aged scans show how errors grow. How large they are is for real scans to say.
        outcomes.retain(|outcome| !outcome.sample.aged);
        let poorest =
            quantile(fresh().map(|sample| sample.fit.familiarity), POOREST).unwrap_or_default();
        let blur = fit_blur(&outcomes, scale, folds.count);
        let (room_narrowing, rooms) = fit_rooms(survey, &outcomes, scale, blur);
        let layout = Layout::of(survey).ok_or(knn_init::Error::Empty)?;
        let steps: Vec<Step> =
            outcomes.iter().filter_map(|outcome| outcome.step(&layout, scale)).collect();
        Ok(Self {
            movement: Movement::fit(survey, &steps, layout.gap(), scale.error, folds.count),
            room_narrowing,
            held_out: HeldOut {
                by: folds.by,
                count: folds.count,
                score,
                level_hit: level_hit.unwrap_or_default(),
                rooms,
                worst: worst_places(&outcomes),
            },
            spread: quantile(
                outcomes.iter().map(|own| spread(&own.belief, &own.sample.prediction)),
                0.5,
            )
            .unwrap_or(0.0),
            blur,
            scale,
            levels,
            least_familiarity: FAMILIAR * poorest,
        })
    }

    /// Whether a stored calibration can be used.
    pub fn is_sound(&self) -> bool {
        let Scale { error, mismatch, growth } = self.scale;
        let [(core, narrow), (tail, wide)] = self.blur;
        [error, narrow, wide].iter().all(|length| (0.0..1e30).contains(length))
            && [core, tail, growth].iter().all(|share| (0.0..=1.0).contains(share))
            && (core + tail - 1.0).abs() < 1e-9
            && mismatch >= LEAST_MISMATCH
            && self.levels.is_sound()
            && self.movement.is_sound()
            && (0.0..=1.0).contains(&self.room_narrowing)
    }

    /// A prediction's belief before it is blurred, and how large an error to expect of it.
    pub fn sharp(
        &self,
        layout: &Layout,
        prediction: &Prediction,
        fit: Resemblance,
    ) -> Option<(Belief, f64)> {
        let belief =
            layout.belief(&prediction.evidence, self.levels.calibrate(self.scale.misfit(fit)))?;
        let scale = self.scale.of(&belief, prediction, fit);
        Some((belief, scale))
    }

    pub fn blurred(&self, sharp: &Belief, scale: f64) -> Belief {
        blurred(sharp, self.blur, scale)
    }

    /// Sets the blur so that, over the `predictions`, the radius is usually `ratio` times the scale.
    pub fn match_radius(
        &mut self,
        layout: &Layout,
        predictions: &[(Prediction, Resemblance)],
        ratio: f64,
    ) {
        let tail = TAIL.1[0];
        let scaled = |(prediction, fit): &(Prediction, Resemblance)| {
            let belief = layout.belief(&prediction.evidence, self.levels.calibrate(1.0))?;
            Some((self.scale.of(&belief, prediction, *fit), belief))
        };
        let beliefs: Vec<(f64, Belief)> = predictions.iter().filter_map(scaled).collect();
        let width = narrowest(|width| {
            let excess = |(scale, belief): &(f64, Belief)| {
                let belief = blurred(belief, blur(width, tail), *scale);
                belief.radius(belief.position(), COVERAGE) / scale - ratio
            };
            quantile(beliefs.iter().map(excess), 0.5) >= Some(0.0)
        });
        self.blur = blur(width, tail);
    }

    /// Fits a healed model to `everyday` scans, if it held out places. Those make errors look too large in two ways.
    /// Their learned readings are a nearby spot's, which no real scan's are, so the error is at most what it was
    /// `before`. And each leaves a hole in the survey, so it shrinks as far as real scans' evidence agrees better.
    pub fn follow(
        &mut self,
        before: &Self,
        layout: &Layout,
        everyday: &[(Prediction, Resemblance)],
    ) {
        if self.held_out.by == HeldOutBy::Places {
            let spreads = everyday
                .iter()
                .filter_map(|(own, fit)| Some(spread(&self.sharp(layout, own, *fit)?.0, own)));
            let ratio = quantile(spreads, 0.5)
                .filter(|_| self.spread > 0.0)
                .map_or(1.0, |own| own / self.spread);
            let earlier = before.held_out.score.quantile(0.5).unwrap_or(f64::INFINITY);
            self.scale.error *=
                (ratio.min(1.0) * (earlier / self.scale.error).min(1.0)).max(LEAST_ERROR);
        }
    }

    pub fn is_familiar(&self, fit: Resemblance) -> bool {
        fit.familiarity >= self.least_familiarity
    }
}

fn blurred(belief: &Belief, blur: Blur, scale: f64) -> Belief {
    belief.blurred(&blur.map(|(share, deviation)| (share, deviation * scale)))
}

/// The slope of the errors against the misfit, both as logarithms.
fn growth(outcomes: &[Outcome], scale: Scale) -> f64 {
    let point = |Outcome { sample, belief, error, .. }: &Outcome| {
        let ratio = error / scale.of(belief, &sample.prediction, sample.fit);
        // An error of nearly zero would weigh like a thousand others.
        (scale.misfit(sample.fit).ln(), (ratio + 0.25).ln())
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

/// `draws` is the number of held-out places or walks.
fn fit_blur(outcomes: &[Outcome], scale: Scale, draws: usize) -> Blur {
    // For each scan, the probability of the smallest circle that holds the truth.
    let needed = |blur: Blur| -> Vec<f64> {
        let needed = |Outcome { sample, belief, error, .. }: &Outcome| {
            let belief = blurred(belief, blur, scale.of(belief, &sample.prediction, sample.fit));
            belief.probability_within(belief.position(), *error)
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
    TAIL.1
        .map(with_tail)
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
        .unwrap_or_default()
}

/// The narrowing with the least Brier score for the rooms of the `outcomes`, and how each room then fares.
fn fit_rooms(
    survey: &Survey,
    outcomes: &[Outcome],
    scale: Scale,
    blur: Blur,
) -> (f64, Vec<RoomFigures>) {
    let truths = survey.records.iter().map(|r| (r.position, r.level.clone(), r.room.clone()));
    let Some(map) = RoomMap::new(truths) else { return (1.0, Vec::new()) };
    let tried = || outcomes.iter().step_by(outcomes.len().div_ceil(ROOM_SCANS).max(1));
    let with = |narrowing: f64| {
        let (mut loss, mut pairs) = (0.0, Vec::new());
        for outcome @ Outcome { truth, belief, .. } in tried() {
            let shares = map.probabilities(&blurred(belief, blur, outcome.scale(scale)), narrowing);
            let is_right = |room: usize| f64::from(map.rooms[room].1 == truth.room);
            loss += shares
                .iter()
                .map(|&(room, share)| share * (share - 2.0 * is_right(room)))
                .sum::<f64>();
            let best = shares.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            pairs.extend(best.map(|best| (&truth.room, &map.rooms[best.0].1)));
        }
        (loss, (narrowing, RoomFigures::of(pairs)))
    };
    NARROWINGS
        .map(with)
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
        .unwrap_or_default()
}

fn worst_places(outcomes: &[Outcome]) -> Vec<(Level, Point, f64)> {
    let place = |own: &[Outcome]| {
        (
            own[0].truth.level.clone(),
            own[0].truth.position,
            mean(own.iter().map(|own| own.error)).unwrap_or(0.0),
        )
    };
    let mut places: Vec<_> =
        outcomes.chunk_by(|a, b| a.truth.place() == b.truth.place()).map(place).collect();
    places.sort_by(|a, b| b.2.total_cmp(&a.2));
    places.into_iter().take(WORST_PLACES).collect()
}

/// The narrowest blur that `is_enough`, to a hundredth.
fn narrowest(is_enough: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = WIDTHS;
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
