use std::borrow::Cow;
use std::sync::Mutex;

use rayon::prelude::*;
use survey::Survey;
use upkeep::Drift;

use crate::calibration::Calibration;
use crate::folds::Folds;
use crate::holdout;
use crate::method::Progress;
use crate::model::Engine;
use crate::predictor::Predictor;
use crate::rooms::Classifier;
use crate::stored_survey::StoredSurvey;
use crate::{Error, Model, Settings, checks};

/// A copy of `zoom` that only measures errors has one network, and trains for a quarter as long, but for at least this many steps.
const COPY_STEPS: usize = 1500;

impl Settings {
    /// Trains on `survey`, less what [`upkeep::audit`] leaves out, and [up to date](upkeep::up_to_date) if it
    /// was joined from several. Copies trained without some of its
    /// walks or places measure the error there, and calibrate the belief and the status.
    pub fn fit(&self, survey: &Survey) -> Result<Model, Error> {
        self.fit_with(survey, &|_| true)
    }

    /// As [`Self::fit`]. `progress` is told the share that is done, and answers whether to go on.
    pub fn fit_with(&self, survey: &Survey, progress: Progress) -> Result<Model, Error> {
        self.validate()?;
        let (survey, mut findings): (_, Vec<String>) = if survey.has_positions() {
            let (survey, findings) = checks::audited(survey)?;
            (survey, findings.iter().map(ToString::to_string).collect())
        } else {
            checks::with_rooms(survey, self.method)?
        };
        let Some((today, drifts)) = upkeep::up_to_date(&survey) else {
            return self.train(survey, findings, progress);
        };
        let partial = "access points that only a newer survey of a part of the site heard are left out, since they would pull answers there";
        findings.extend(drifts.is_empty().then(|| partial.into()));
        findings.extend(drifts.iter().map(|Drift { gone, new, moved, .. }| {
            let [gone, new, moved] = [gone, new, moved].map(Vec::len);
            format!("a newer survey shows {gone} access point(s) gone, {new} new and {moved} moved, so the older scans follow it on those")
        }));
        Ok(self.train(Cow::Owned(today), findings, progress)?.healed_from(&survey))
    }

    /// Trains on a `survey` that has been checked.
    pub(crate) fn train(
        &self,
        survey: Cow<Survey>,
        findings: Vec<String>,
        progress: Progress,
    ) -> Result<Model, Error> {
        let stored = StoredSurvey::new(&survey, findings);
        let survey = if stored.has_weak_readings() {
            Cow::Owned(survey.into_owned().lifted(stored.lift()))
        } else {
            survey
        };
        if !survey.has_positions() {
            let engine = Engine::Rooms(Classifier::fit(self, &survey, progress)?.into());
            return Ok(Model::new(self.clone(), stored, engine));
        }

        let report = in_parts(2, progress);
        let (predictor, calibration) = rayon::join(
            || Predictor::fit(self, &survey, &|share| report(0, share)),
            || self.calibrate(&survey, &|share| report(1, share)),
        );
        Ok(Model::of_points(self.clone(), stored, predictor?, calibration?))
    }

    pub(crate) fn calibrate(
        &self,
        survey: &Survey,
        progress: Progress,
    ) -> Result<Calibration, Error> {
        let (folds, mut copy) = (Folds::new(survey, self), self.clone());
        let steps = self.zoom.steps_for(survey);
        copy.zoom.steps = Some((steps / 4).max(COPY_STEPS).min(steps));
        copy.zoom.networks = 1;
        let report = in_parts(folds.folds.len(), progress);
        let try_fold = |(number, fold): (usize, &Vec<usize>)| {
            holdout::samples(&copy, survey, fold, &|share| report(number, share))
        };
        let samples: Vec<_> =
            folds.folds.par_iter().enumerate().map(try_fold).collect::<Result<_, _>>()?;
        Calibration::new(survey, &folds, &samples.into_iter().flatten().collect::<Vec<_>>())
    }
}

/// Takes the progress of each of so many equal `parts`, and tells `progress` that of the whole.
fn in_parts(parts: usize, progress: Progress<'_>) -> impl Fn(usize, f64) -> bool + Sync {
    let shares = Mutex::new(vec![0.0; parts]);
    move |part, share| {
        let mut shares = shares.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        shares[part] = share;
        progress(shares.iter().sum::<f64>() / parts as f64)
    }
}
