//! How far to trust a prediction, learned from held-out scans. It is the same for every method.
//!
//! A method's evidence becomes a belief in two steps. Its probabilities for the levels are smoothed
//! and sharpened until they are as often right as they say. Its points are blurred by an error that
//! grows with their spread and with how poorly the scan fits, and is as wide as it takes for the
//! belief's 90% circle to hold 90% of the held-out scans.

mod blur;
mod rooms;
mod scale;

use belief::{Belief, Layout, Measurement};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use survey::{Level, Point, Record, Score, Survey, mean, quantile};

use self::blur::{Blur, TAIL_FACTORS, blur, blurred, fit_blur, narrowest};
pub(crate) use self::blur::{COVERAGE, allowance};
use self::rooms::fit_rooms;
use self::scale::{Scale, growth, spread};
use crate::Error;
use crate::familiarity::Resemblance;
use crate::folds::Folds;
use crate::holdout::{HeldOut, HeldOutBy, HeldOutScan};
use crate::method::Prediction;
use crate::tempering::{Case, Tempering};
use crate::tracking::{Movement, Step};

/// No real scan matches better than this, unless the survey repeats it at another place.
pub(crate) const LEAST_MISMATCH: f64 = 0.02;
/// A scan is unfamiliar when it is less than `FAMILIAR` times as familiar as the poorest `POOREST` of
/// held-out scans. Buildings drift, so the quantile alone would flag many ordinary scans a few months on.
const POOREST: f64 = 0.05;
const FAMILIAR: f64 = 0.63;
/// Healing shrinks the expected error to no less than this share.
const LEAST_ERROR: f64 = 0.5;

const WORST_PLACES: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub held_out: HeldOut,
    pub scale: Scale,
    /// The median [`spread`] of held-out evidence.
    spread: f64,
    blur: Blur,
    levels: Tempering,
    least_familiarity: f64,
    /// What the belief's deviations are multiplied by before it is shared among rooms.
    pub room_narrowing: f64,
    pub movement: Movement,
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
        scale.of(&self.belief, &self.sample.prediction, self.sample.resemblance)
    }

    /// What it says to a tracker, over the levels of the whole survey's `layout`.
    fn step(&self, layout: &Layout, scale: Scale) -> Option<Step> {
        let number = |wanted| layout.levels().iter().position(|level| level == wanted);
        let mut shares = vec![0.0; layout.levels().len()];
        for (level, share) in self.belief.levels().iter().zip(self.belief.level_probabilities()) {
            shares[number(level)?] = share;
        }
        let measurement = Measurement {
            shares,
            point: Some((self.belief.position(), self.scale(scale))),
            ..Measurement::default()
        };
        let Record { position, level, .. } = self.truth;
        Some(Step {
            record: self.sample.record,
            measurement,
            position: *position,
            level: number(level)?,
        })
    }
}

impl Calibration {
    pub fn new(survey: &Survey, folds: &Folds, samples: &[HeldOutScan]) -> Result<Self, Error> {
        let fresh = || samples.iter().filter(|sample| !sample.aged);
        let mismatch = quantile(fresh().map(|sample| sample.resemblance.mismatch), 0.5).ok_or_else(|| {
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
            let (misfit, weight) = (
                sample.resemblance.misfit(scale.mismatch),
                folds.count as f64 / samples.len() as f64,
            );
            Some(Case {
                right: possible[level].take()?,
                others: possible.into_iter().flatten().collect(),
                misfit,
                weight,
            })
        };
        let levels = Tempering::fit(samples.iter().filter_map(case));
        let outcomes = samples.par_iter().filter_map(|sample| {
            let (HeldOutScan { prediction, resemblance, layout, .. }, truth) =
                (sample, &survey.records[sample.record]);
            let belief = layout.belief(
                &prediction.evidence,
                levels.calibrate(resemblance.misfit(scale.mismatch)),
            )?;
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
        let poorest = quantile(fresh().map(|sample| sample.resemblance.familiarity), POOREST)
            .unwrap_or_default();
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
        resemblance: Resemblance,
    ) -> Option<(Belief, f64)> {
        let belief = layout.belief(
            &prediction.evidence,
            self.levels.calibrate(resemblance.misfit(self.scale.mismatch)),
        )?;
        let scale = self.scale.of(&belief, prediction, resemblance);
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
        let tail = TAIL_FACTORS[0];
        let scaled = |(prediction, resemblance): &(Prediction, Resemblance)| {
            let belief = layout.belief(&prediction.evidence, self.levels.calibrate(1.0))?;
            Some((self.scale.of(&belief, prediction, *resemblance), belief))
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

    /// Held-out places overstate a healed model's error, since their learned readings are a nearby spot's. So this caps
    /// it at that of the model `before`, and scales it by the spread of the evidence on `everyday` scans.
    pub fn follow(
        &mut self,
        before: &Self,
        layout: &Layout,
        everyday: &[(Prediction, Resemblance)],
    ) {
        if self.held_out.by == HeldOutBy::Places {
            let spreads = everyday.iter().filter_map(|(own, resemblance)| {
                Some(spread(&self.sharp(layout, own, *resemblance)?.0, own))
            });
            let ratio = quantile(spreads, 0.5)
                .filter(|_| self.spread > 0.0)
                .map_or(1.0, |own| own / self.spread);
            let earlier = before.held_out.score.quantile(0.5).unwrap_or(f64::INFINITY);
            self.scale.error *=
                (ratio.min(1.0) * (earlier / self.scale.error).min(1.0)).max(LEAST_ERROR);
        }
    }

    pub fn is_familiar(&self, resemblance: Resemblance) -> bool {
        resemblance.familiarity >= self.least_familiarity
    }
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
