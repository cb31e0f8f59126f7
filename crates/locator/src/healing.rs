//! Whether a model's survey is stale, and the model as it would be today.

use std::borrow::Cow;

use rayon::prelude::*;
use serde_json::{Value, json};
use survey::{Recording, Scan, Survey};
use upkeep::{Drift, Healed, Loss, Verdict};

use crate::model::Engine;
use crate::stored_survey::StoredSurvey;
use crate::{Error, Model, TrainingFile, checks};

/// The share of healing that is over once the scans have been compared with the survey.
const COMPARING: f64 = 0.2;

/// Everyday scans that the healed model is calibrated on.
const SAMPLE: usize = 2000;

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
    /// All that was surveyed, as it was heard. It differs from [`Self::survey`] once the model has been healed.
    pub fn original(&self) -> Cow<'_, Survey> {
        self.original.as_ref().map_or(Cow::Borrowed(self.survey()), |own| Cow::Owned(own.unpack()))
    }

    /// Whether it has been healed, or was trained on an older survey and a newer one that outdates it.
    pub fn is_healed(&self) -> bool {
        self.original.is_some()
    }

    /// What later `scans`, which need no positions, say about its survey. `progress` is told the share that is done.
    pub fn drift(&self, scans: Recording, progress: upkeep::Progress) -> Result<Drift, Error> {
        Ok(upkeep::drift(self.survey(), &scans.aligned_with(self.survey())?, progress))
    }

    /// Trains and calibrates again on the survey as the `scans` show it to be today, if it is stale. `progress` is
    /// as for [`Settings::fit_with`](crate::Settings::fit_with).
    pub fn heal(&self, scans: Recording, progress: crate::Progress) -> Result<Healing, Error> {
        let (scans, comparing) =
            (scans.aligned_with(self.survey())?, |share| _ = progress(COMPARING * share));
        let (drift, healed) = upkeep::heal(&self.original(), self.survey(), &scans, &comparing);
        let Some(Healed { original, survey, learned }) = healed else {
            return Ok(Healing { drift, model: None, learned: 0 });
        };
        let added = survey.records.len() - self.survey().records.len();
        if added > 0 && survey.has_positions() {
            check_added(&survey, added)?;
        }
        let training = |share: f64| progress(COMPARING + (1.0 - COMPARING) * share);
        let mut model =
            self.settings.train(Cow::Owned(survey), self.findings().into(), &training)?;
        let added = (added > 0).then_some(TrainingFile { scans: added, date: None });
        model.stored.header.sources = self.sources().iter().cloned().chain(added).collect();
        let sample = scans.scans().step_by(scans.observations.len().div_ceil(SAMPLE));
        let everyday = model.scans(&scans.access_points, sample)?;
        // Only times show how devices move, and a model keeps none.
        match (&mut model.engine, &self.engine) {
            (
                Engine::Points { predictor, calibration, .. },
                Engine::Points { calibration: old, .. },
            ) => {
                calibration.movement = old.movement.clone();
                let predict = |scan: &Scan| {
                    predictor.predict(&scan.lifted(model.stored.lift()), None).transpose()
                };
                let everyday: Vec<_> =
                    everyday.par_iter().filter_map(predict).collect::<Result<_, _>>()?;
                calibration.follow(old, &predictor.layout, &everyday);
            }
            (Engine::Rooms(new), Engine::Rooms(old)) => {
                new.calibration.motion.interval = old.calibration.motion.interval
            }
            _ => {}
        }
        let model = Self {
            readers: self.readers.clone(),
            plans: self.plans.clone(),
            ..model.healed_from(&original)
        };
        Ok(Healing { drift, model: Some(model), learned })
    }

    pub(crate) fn healed_from(mut self, original: &Survey) -> Self {
        self.stored.header.is_healed = true;
        Self { original: Some(StoredSurvey::new(original, Vec::new())), ..self }
    }

    /// A `drift` of this model, under the keys that the command line and Python give it.
    pub fn drift_json(&self, drift: &Drift) -> Value {
        let Drift {
            verdict, scans, matched, gone, new, moved, lost, gained, seen, resurvey, ..
        } = drift;
        let place = |Loss { level, position, room, share }: &Loss| {
            let [x, y] = [position.map(|at| at.x), position.map(|at| at.y)]
                .map(|own| own.map(|own| self.rounded(own)));
            json!({ "x": x, "y": y, "floor": level.floor.as_deref(), "building": level.building.as_deref(), "room": room.as_deref(), "lost": share })
        };
        json!({
            "stale": *verdict == Verdict::Stale, "verdict": verdict, "gone": gone, "new": new, "moved": moved,
            "lost": lost, "gained": gained, "scans": scans, "matched": matched, "seen": seen,
            "worst": drift.worst().iter().map(place).collect::<Value>(),
            "resurvey": resurvey.iter().map(place).collect::<Value>(),
        })
    }
}

/// Fails if the last so many scans of a `survey` have other coordinates than the rest.
fn check_added(survey: &Survey, added: usize) -> Result<(), Error> {
    let mut survey = survey.clone();
    survey
        .records
        .iter_mut()
        .rev()
        .take(added)
        .for_each(|record| record.scan.tags.file = Some("the scans".into()));
    checks::audited(&survey).map(drop)
}
