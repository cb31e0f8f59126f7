//! What a copy of the model says about scans that it was trained without.

use std::sync::Arc;

use belief::Layout;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use survey::{Damage, Level, Point, Record, Score, Survey, split};

use crate::familiarity::Resemblance;
use crate::method::{Prediction, Progress};
use crate::predictor::Predictor;
use crate::{Error, Settings};

/// Scans at one place are much alike, so a few of them stand for it, and each place counts about
/// the same. More scans in a fold than the second number would add time, and no precision that matters.
const SCANS: (usize, usize) = (8, 1500);
/// What another day does to a scan. A survey is mostly made in one, so its own scans never show how
/// errors grow as the match gets worse.
const AGEING: [Damage; 2] = [Damage::Noise(4.0), Damage::SwitchedOff(0.1)];

/// What is held out as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HeldOutBy {
    /// Small patches of places.
    #[default]
    Places,
    /// Walks. The scans of one share a device, a minute and cached readings.
    Walks,
}

/// How the method did on scans that it was not trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    /// What was held out.
    pub by: HeldOutBy,
    /// How many of those. They are the independent draws, not the scans.
    pub count: usize,
    /// The errors of some scans of each.
    pub score: Score,
    /// The share of those that were put on the right floor of the right building.
    pub level_hit: f64,
}

/// A prediction for a held-out scan, and the truth.
pub(crate) struct HeldOutScan {
    pub prediction: Prediction,
    pub fit: Resemblance,
    /// That of the copy, which may lack a level.
    pub layout: Arc<Layout>,
    pub position: Point,
    pub level: Level,
    /// Whether the scan was altered by [`AGEING`].
    pub aged: bool,
}

/// Trains without the records of `fold`, and tries the result on some of them, as they are and aged.
pub(crate) fn samples(
    settings: &Settings,
    survey: &Survey,
    fold: &[usize],
    progress: Progress,
) -> Result<Vec<HeldOutScan>, Error> {
    let (rest, held) = split::hold_out(survey, fold.iter().copied());
    let predictor = Predictor::fit(settings, &rest, progress)?;
    let layout = Arc::new(predictor.layout.clone());

    let few = |place: survey::Place| {
        let stride = place.records.len().div_ceil(SCANS.0);
        place.records.into_iter().step_by(stride)
    };
    let tried: Vec<usize> = held.places().into_iter().flat_map(few).collect();
    let held = held.with(
        tried.iter().step_by(tried.len().div_ceil(SCANS.1)).map(|&i| held.records[i].clone()),
    );
    let aged = aged(&held, settings.seed ^ fold[0] as u64);

    let sample = |(Record { scan, position, level, .. }, aged): (Record, bool)| {
        let sample = |(prediction, fit)| HeldOutScan {
            prediction,
            fit,
            layout: layout.clone(),
            position,
            level,
            aged,
        };
        predictor.predict(&scan, None).map(|predicted| predicted.map(sample)).transpose()
    };
    let both = held
        .records
        .into_par_iter()
        .map(|r| (r, false))
        .chain(aged.records.into_par_iter().map(|r| (r, true)));
    both.filter_map(sample).collect()
}

/// The scans as they might be on another day.
pub(crate) fn aged(scans: &Survey, seed: u64) -> Survey {
    AGEING.iter().fold(scans.clone(), |scans, damage| damage.apply(&scans, seed))
}
