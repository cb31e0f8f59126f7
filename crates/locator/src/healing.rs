//! Whether a model's survey is stale, and the model as it would be today.

use rayon::prelude::*;
use runtime::{PackedSurvey, Runtime};
use serde_json::{Value, json};
use survey::{HeldOutBy, Recording, Scan, Survey, quantile};
use upkeep::{Drift, Healed, Loss, Verdict};

use crate::method::Progress;
use crate::{Error, Model, TrainingFile, checks, train};

/// The share of healing that is over once the scans have been compared with the survey.
const COMPARING: f64 = 0.2;
/// Everyday scans that the healed model is calibrated on.
const SAMPLE: usize = 2000;
/// Healing shrinks the expected error to no less than this share.
const LEAST_ERROR: f64 = 0.5;

/// What [`Model::heal`] found and did.
pub struct Healing {
    /// What had changed.
    pub drift: Drift,
    /// The healed model, if the survey was stale.
    pub model: Option<Model>,
    /// How many access points it has learned.
    pub learned: usize,
}

impl Model {
    /// What later `scans`, which need no positions, say about its survey. `progress` is told the share that is done.
    pub fn drift(&self, scans: Recording, progress: upkeep::Progress) -> Result<Drift, Error> {
        Ok(upkeep::drift(self.survey(), &scans.aligned_with(self.survey())?, progress))
    }

    /// Trains and calibrates again on the survey as the `scans` show it to be today, if it is stale. `progress` is
    /// as for [`train`](crate::train()).
    pub fn heal(&self, scans: Recording, progress: Progress) -> Result<Healing, Error> {
        heal(self, &scans.aligned_with(self.survey())?, progress)
    }
}

fn heal(old: &Model, scans: &Recording, progress: Progress) -> Result<Healing, Error> {
    let comparing = |share| _ = progress(COMPARING * share);
    let (drift, healed) = upkeep::heal(&old.original(), old.survey(), scans, &comparing);
    let Some(Healed { original, survey, learned }) = healed else {
        return Ok(Healing { drift, model: None, learned: 0 });
    };
    let added = survey.records.len() - old.survey().records.len();
    if added > 0 {
        check_added(survey.clone(), added)?;
    }
    let training = |share: f64| progress(COMPARING + (1.0 - COMPARING) * share);
    let mut model = train::fit(&old.settings, survey, old.report.findings.clone(), &training)?;
    model.report.sources = old.report.sources.clone();
    model.report.sources.extend((added > 0).then_some(TrainingFile { scans: added, date: None }));
    model.original = Some(PackedSurvey::new(&original).into());
    model.plans = old.plans.clone();
    model.readers = old.readers.clone();
    // Only times show how devices move, and a model keeps none.
    model.runtime.calibration.track = old.runtime.calibration.track;
    model.runtime.calibration.smooth = old.runtime.calibration.smooth;
    if model.report.held_out.by == HeldOutBy::Places {
        model.runtime.calibration.scale.error *= shrinking(old, &model, scans)?;
    }
    Ok(Healing { drift, model: Some(model), learned })
}

/// Held-out places overstate a `healed` model's error, since their learned readings are a nearby spot's. This
/// factor caps it at that of the `old` model, and scales it by the spread of the evidence on everyday `scans`.
fn shrinking(old: &Model, healed: &Model, scans: &Recording) -> Result<f64, Error> {
    let Model { runtime, report, .. } = healed;
    let sample = scans.scans().step_by(scans.observations.len().div_ceil(SAMPLE));
    let sample = runtime.conventions.scans(&scans.access_points, sample)?;
    let spread = |scan: &Scan| Ok(runtime.predict(scan, None)?.map(|(_, sharp)| sharp.spread));
    let spreads: Vec<Option<f64>> = sample.par_iter().map(spread).collect::<Result<_, Error>>()?;
    let everyday =
        quantile(spreads.into_iter().flatten(), 0.5).filter(|_| report.held_out.spread > 0.0);
    let agreement = everyday.map_or(1.0, |spread| spread / report.held_out.spread);
    let before = old.report.held_out.score.quantile(0.5).unwrap_or(f64::INFINITY);
    Ok((agreement.min(1.0) * (before / runtime.calibration.scale.error).min(1.0)).max(LEAST_ERROR))
}

/// Fails if the last so many scans of a `survey` have other coordinates than the rest.
fn check_added(mut survey: Survey, added: usize) -> Result<(), Error> {
    for record in survey.records.iter_mut().rev().take(added) {
        record.scan.tags.file = Some("the scans".into());
    }
    checks::audited(survey).map(drop)
}

/// A `drift` of the model with this `runtime`, under the keys that the command line and Python give it.
pub fn drift_json(runtime: &Runtime, drift: &Drift) -> Value {
    let Drift { verdict, scans, matched, gone, new, moved, lost, gained, seen, resurvey, .. } =
        drift;
    let place = |Loss { level, position, room, share }: &Loss| {
        let (x, y) = position.map(|at| (runtime.rounded(at.x), runtime.rounded(at.y))).unzip();
        json!({ "x": x, "y": y, "floor": level.floor, "building": level.building, "room": room, "lost": share })
    };
    json!({
        "stale": *verdict == Verdict::Stale, "verdict": verdict, "gone": gone, "new": new, "moved": moved,
        "lost": lost, "gained": gained, "scans": scans, "matched": matched, "seen": seen,
        "worst": drift.worst().iter().map(place).collect::<Value>(),
        "resurvey": resurvey.iter().map(place).collect::<Value>(),
    })
}
