//! What a copy of the model says about scans that it was trained without.

use std::sync::Arc;

use belief::Layout;
use rayon::prelude::*;
use runtime::Prediction;
use survey::{Damage, Survey};

use crate::folds::Fold;
use crate::material::Material;
use crate::method::{self, Progress};
use crate::{Error, Settings};

/// What another day does to a scan. A survey is mostly made in one, so its own scans never show how
/// errors grow as the match gets worse.
const AGEING: [Damage; 2] = [Damage::Noise(4.0), Damage::SwitchedOff(0.1)];

/// A prediction for a held-out scan.
pub(crate) struct HeldOutScan {
    pub prediction: Prediction,
    /// That of the copy, which may lack a cell.
    pub layout: Arc<Layout>,
    /// Its number in the survey.
    pub record: usize,
    /// Whether the scan was altered by [`AGEING`].
    pub is_aged: bool,
}

/// The settings of a copy. The matcher alone errs much as the whole method does, so a copy needs no network
/// unless that has a share of the belief to itself. `dqn` errs much the same after a quarter of its episodes.
pub(crate) fn copy_of(settings: &Settings) -> Settings {
    let mut copy = settings.clone();
    copy.zoom.networks = copy.zoom.networks.min(usize::from(copy.zoom.map_share < 1.0));
    copy.dqn.episodes = copy.dqn.episodes.map(|episodes| episodes.div_ceil(4));
    copy
}

/// Trains without a `fold`, and tries the result on its real scans, as they are and aged.
pub(crate) fn answers(
    settings: &Settings,
    material: &Material,
    fold: &Fold,
    progress: Progress,
) -> Result<Vec<HeldOutScan>, Error> {
    let predictor = method::fit(settings, &material.without(&fold.left_out), progress)?;
    let real = &material.real;
    let fresh = real.with(fold.tried.iter().map(|&record| real.records[record].clone()));
    let aged = aged(&fresh, settings.seed ^ fold.left_out[0] as u64);

    let scans = fresh.records.par_iter().chain(&aged.records);
    let predictions: Vec<Option<Prediction>> =
        scans.map(|record| predictor.predict(&record.scan, None)).collect::<Result<_, _>>()?;
    let layout = Arc::new(predictor.into_layout());
    let labels = [false, true]
        .into_iter()
        .flat_map(|is_aged| fold.tried.iter().map(move |&record| (record, is_aged)));
    let answer = |(prediction, (record, is_aged)): (Option<Prediction>, _)| {
        Some(HeldOutScan { prediction: prediction?, layout: layout.clone(), record, is_aged })
    };
    Ok(predictions.into_iter().zip(labels).filter_map(answer).collect())
}

/// The scans as they might be on another day.
pub(crate) fn aged(scans: &Survey, seed: u64) -> Survey {
    AGEING.iter().fold(scans.clone(), |scans, damage| damage.apply(&scans, seed))
}
