//! What a copy of the model says about scans that it was trained without.

use std::sync::Arc;

use belief::Layout;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use survey::{Damage, Level, Point, Record, Score, Survey, split};

use crate::familiarity::Resemblance;
use crate::method::{Prediction, Progress};
use crate::predictor::Predictor;
use crate::{Error, RoomFigures, Settings};

/// Scans at one place are much alike, so a few of them stand for it, and each place counts about the same.
const PLACE_SCANS: usize = 8;
/// More scans in a fold would add time, and no precision that matters.
const FOLD_SCANS: usize = 1500;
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
    /// Stretches of the time that was spent in each room.
    Time,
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
    /// How each room's scans were answered, the worst room first.
    pub rooms: Vec<RoomFigures>,
    /// The few places whose scans were furthest off, each with their mean error.
    pub worst: Vec<(Level, Point, f64)>,
}

impl HeldOut {
    /// How many scans were tried.
    pub fn scans(&self) -> usize {
        self.score.errors().len().max(self.rooms.iter().map(|room| room.scans).sum())
    }

    /// The share that were put in the right room, of those that name one.
    pub fn room_hit(&self) -> Option<f64> {
        let scans: usize = self.rooms.iter().map(|room| room.scans).sum();
        (scans > 0).then(|| {
            self.rooms.iter().map(|room| room.hit * room.scans as f64).sum::<f64>() / scans as f64
        })
    }
}

/// A prediction for a held-out scan, and the truth.
pub(crate) struct HeldOutScan {
    pub prediction: Prediction,
    pub resemblance: Resemblance,
    /// That of the copy, which may lack a level.
    pub layout: Arc<Layout>,
    /// Its number in the survey.
    pub record: usize,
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
        let stride = place.records.len().div_ceil(PLACE_SCANS);
        place.records.into_iter().step_by(stride)
    };
    let tried: Vec<usize> = held.places().into_iter().flat_map(few).collect();
    let tried: Vec<usize> =
        tried.iter().copied().step_by(tried.len().div_ceil(FOLD_SCANS)).collect();
    let held = held.with(tried.iter().map(|&i| held.records[i].clone()));
    let aged = aged(&held, settings.seed ^ fold[0] as u64);

    let mut numbers = fold.to_vec();
    numbers.sort_unstable();
    let sample = |((Record { scan, .. }, &number), aged): ((Record, &usize), bool)| {
        let sample = |(prediction, resemblance)| HeldOutScan {
            prediction,
            resemblance,
            layout: layout.clone(),
            record: numbers[number],
            aged,
        };
        predictor.predict(&scan, None).map(|predicted| predicted.map(sample)).transpose()
    };
    let [fresh, aged] = [(held, false), (aged, true)].map(|(scans, aged)| {
        scans.records.into_par_iter().zip(&tried).map(move |scan| (scan, aged))
    });
    fresh.chain(aged).filter_map(sample).collect()
}

/// The scans as they might be on another day.
pub(crate) fn aged(scans: &Survey, seed: u64) -> Survey {
    AGEING.iter().fold(scans.clone(), |scans, damage| damage.apply(&scans, seed))
}
