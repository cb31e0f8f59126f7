//! How far to trust an answer, learned from held-out places. It is the same for every method.
//!
//! The radius is split conformal prediction. Each held-out error is divided by a scale that grows
//! with the method's own spread and with how poorly the scan matches the survey; a new scan's radius
//! is its scale times a quantile of those ratios.

use serde::{Deserialize, Serialize};
use survey::{Level, Point, Score, mean, quantile};

use crate::Error;
use crate::estimator::Guess;

/// No real scan matches better than this, unless the survey repeats it at another place.
const LEAST_MISMATCH: f64 = 0.02;
/// A scan is unfamiliar when it is less than `FAMILIAR` times as similar to the survey as the
/// poorest `POOREST` of held-out scans. Buildings drift, so the quantile alone would flag many
/// ordinary scans a few months on.
const POOREST: f64 = 0.05;
const FAMILIAR: f64 = 0.5;

/// A guess at a held-out scan, and the truth.
pub(crate) struct Trial {
    pub guess: Guess,
    pub position: Point,
    pub level: Level,
}

/// How the method did at places that it was not trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    /// How many places were held out.
    pub places: usize,
    /// The errors of some scans at each.
    pub score: Score,
    /// The share of those that were put on the right floor of the right building.
    pub level_hit: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub held_out: HeldOut,
    scale: Scale,
    /// Each held-out error over its scale, rising.
    ratios: Vec<f64>,
    least_similarity: f64,
}

/// How large an error to expect of a guess, up to a factor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Scale {
    /// The median held-out error. It is added to the spread, since evidence that agrees can still
    /// be wrong.
    error: f64,
    /// The median held-out mismatch. Another device or a later day matches worse than the survey
    /// matches itself, and its errors grow about in proportion.
    mismatch: f64,
}

impl Scale {
    fn of(self, guess: &Guess) -> f64 {
        (self.error + guess.spread) * (guess.mismatch / self.mismatch).max(1.0)
    }
}

impl Calibration {
    /// Calibrates on the trials of each held-out place.
    pub fn new(places: Vec<Vec<Trial>>) -> Result<Self, Error> {
        let trials: Vec<&Trial> = places.iter().flatten().collect();
        let score =
            Score::of(trials.iter().map(|trial| (Some(trial.guess.position), trial.position)));
        let typical = score.quantile(0.5).ok_or_else(|| {
            Error::Survey("no held-out place shares an access point with the others, so the error cannot be measured\n  Survey places closer together.".into())
        })?;
        let mismatch =
            quantile(trials.iter().map(|trial| trial.guess.mismatch), 0.5).unwrap_or_default();
        let scale = Scale { error: typical.max(1e-9), mismatch: mismatch.max(LEAST_MISMATCH) };
        let ratio = |(trial, error): (&&Trial, &f64)| error / scale.of(&trial.guess);
        let mut ratios: Vec<f64> = trials.iter().zip(score.errors()).map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        let poorest = quantile(trials.iter().map(|trial| trial.guess.similarity()), POOREST)
            .unwrap_or_default();
        let level_hit =
            mean(trials.iter().map(|trial| f64::from(trial.guess.level == trial.level)))
                .unwrap_or_default();
        let held_out = HeldOut {
            places: places.iter().filter(|trials| !trials.is_empty()).count(),
            score,
            level_hit,
        };
        Ok(Self { held_out, scale, ratios, least_similarity: FAMILIAR * poorest })
    }

    /// Whether a stored calibration can be used.
    pub fn is_sound(&self) -> bool {
        let lengths = self
            .ratios
            .iter()
            .chain([&self.scale.error])
            .all(|length| (0.0..1e30).contains(length));
        lengths
            && self.scale.mismatch >= LEAST_MISMATCH
            && !self.ratios.is_empty()
            && self.held_out.places > 0
    }

    /// The radius that holds the truth with probability `coverage`.
    pub fn radius(&self, guess: &Guess, coverage: f64) -> f64 {
        // Places, not scans, are the independent draws: n of them vouch for n / (n + 1) at most.
        let places = self.held_out.places as f64;
        let rank = (coverage * (places + 1.0) / places * self.ratios.len() as f64).ceil() as usize;
        let ratio = self.ratios[rank.clamp(1, self.ratios.len()) - 1];
        // Beyond that, errors are taken to fall off exponentially.
        let beyond = (-(1.0 - coverage).ln() / (places + 1.0).ln()).max(1.0);
        ratio * beyond * self.scale.of(guess)
    }

    pub fn is_familiar(&self, guess: &Guess) -> bool {
        guess.similarity() >= self.least_similarity
    }
}
