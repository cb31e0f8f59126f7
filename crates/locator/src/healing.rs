//! Whether a model's survey is stale, and the model as it would be today.

use rayon::prelude::*;
use runtime::Runtime;
use serde_json::{Value, json};
use survey::{Recording, Scan, Survey, mean};
use upkeep::{Drift, Healed, Loss, Verdict};

use crate::method::Progress;
use crate::{Error, Model, TrainingFile, checks, train};

/// The share of healing that is over once the scans have been compared with the survey.
const COMPARING: f64 = 0.2;
/// Everyday scans on which the models are compared.
const SAMPLE: usize = 2000;

/// What [`Model::heal`] found and did.
pub struct Healing {
    /// What had changed.
    pub drift: Drift,
    /// The healed model, if the survey was stale and healing it did no harm to held-out scans.
    pub model: Option<Model>,
    /// How many access points it has learned.
    pub learned: usize,
    /// The share of the scans' signal that the survey explains: before healing, and after.
    pub fit: Option<[f64; 2]>,
}

impl Model {
    /// What later `scans`, which need no positions, say about its survey. `progress` is told the share that is done.
    pub fn drift(&self, scans: Recording, progress: upkeep::Progress) -> Result<Drift, Error> {
        Ok(upkeep::drift(self.survey(), &scans.aligned_with(self.whole_survey()?)?, progress))
    }

    /// Its survey, unless it is an export.
    pub fn whole_survey(&self) -> Result<&Survey, Error> {
        let cause = "this model is an export, which has no survey to compare scans with\n  Use the model that it was made from.";
        (!self.report.is_export).then(|| self.survey()).ok_or_else(|| Error::Survey(cause.into()))
    }

    /// Trains and calibrates again with the survey as the `scans` show it to be today, if it is stale. `progress` is
    /// as for [`train`](crate::train()).
    pub fn heal(&self, scans: Recording, progress: Progress) -> Result<Healing, Error> {
        let mut healing = heal(self, &scans.clone().aligned_with(self.whole_survey()?)?, progress)?;
        if let Some((model, rooms)) = healing.model.as_mut().zip(self.rooms_apart()) {
            *model = model
                .clone()
                .with_rooms(rooms.heal(scans, &|_| true)?.model.unwrap_or(rooms.clone()));
        }
        Ok(healing)
    }

    /// A newly trained model with what an `earlier` one has guessed, except where it has been surveyed since.
    /// `None` if no guess is left, or if they would do harm.
    pub fn healed_like(&self, earlier: &Self, progress: Progress) -> Result<Option<Self>, Error> {
        let both = |model: &Self| Healed {
            original: model.original(),
            survey: model.survey().clone(),
            learned: 0,
        };
        earlier.whole_survey()?;
        match upkeep::with_guesses(both(self), &both(earlier)) {
            Some(healed) => retrained(self, &healed, progress),
            None => Ok(None),
        }
    }
}

fn heal(old: &Model, scans: &Recording, progress: Progress) -> Result<Healing, Error> {
    let comparing = |share| _ = progress(COMPARING * share);
    let (drift, healed) = upkeep::heal(&old.original(), old.survey(), scans, &comparing);
    let unhealed = Healing { drift, model: None, learned: 0, fit: None };
    let Some(healed) = healed else { return Ok(unhealed) };
    let training = |share: f64| progress(COMPARING + (1.0 - COMPARING) * share);
    let Some(model) = retrained(old, &healed, &training)? else { return Ok(unhealed) };
    let fit = [explained(&old.runtime, scans)?, explained(&model.runtime, scans)?];
    Ok(Healing { model: Some(model), learned: healed.learned, fit: Some(fit), ..unhealed })
}

/// The `old` model, trained on its `healed` survey, unless that would do harm.
fn retrained(old: &Model, healed: &Healed, progress: Progress) -> Result<Option<Model>, Error> {
    let added = healed.survey.records.len() - old.survey().records.len();
    if added > 0 {
        check_added(healed.survey.clone(), added)?;
    }
    if !train::is_harmless(&old.settings, healed)? {
        return Ok(None);
    }
    let mut model =
        train::fit_healed(&old.settings, healed, old.report.findings.clone(), progress)?;
    model.report.sources = old.report.sources.clone();
    model.report.sources.extend((added > 0).then_some(TrainingFile { scans: added, date: None }));
    model.report.has_learned_in_use = true;
    model.plans = old.plans.clone();
    model.runtime.conventions.off_the_earth = old.runtime.conventions.off_the_earth.clone();
    model.readers = old.readers.clone();
    // Only times show how devices move, and a model keeps none.
    model.runtime.calibration.track = old.runtime.calibration.track;
    model.runtime.calibration.smooth = old.runtime.calibration.smooth;
    Ok(Some(model))
}

/// The mean share of each scan's signal that the `runtime` knows, times how like the survey that part is.
fn explained(runtime: &Runtime, scans: &Recording) -> Result<f64, Error> {
    let signal = |scan: &Scan| {
        scan.readings().iter().map(|reading| f64::from(reading.strength())).sum::<f64>()
    };
    let explained = |whole: &Scan| {
        let known = runtime.conventions.scan(scans.access_points.named(whole))?;
        let found = runtime.predict(&known, None)?;
        let likeness = found.map_or(0.0, |(prediction, _)| prediction.resemblance.familiarity);
        Ok(likeness * signal(&known) / signal(whole).max(1.0))
    };
    let sample: Vec<&Scan> =
        scans.scans().step_by(scans.observations.len().div_ceil(SAMPLE)).collect();
    let shares: Vec<f64> = sample.into_par_iter().map(explained).collect::<Result<_, Error>>()?;
    Ok(mean(shares).unwrap_or_default())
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
