//! The one way from scans to a model. The command, Python and a site all take it.

use std::sync::Mutex;

use rayon::prelude::*;
use runtime::calibration::Calibration;
use runtime::{Conventions, PackedSurvey, Runtime};
use survey::{Recording, Survey};
use upkeep::Drift;

use crate::folds::{Fold, Folds};
use crate::method::Progress;
use crate::{
    Error, HeldOut, Model, Report, Settings, TrainingFile, calibration, checks, holdout, method,
};

/// Trains on the scans of a `recording`, which may have been joined from several files. `progress` is told
/// the share that is done, and answers whether to go on.
pub fn train(
    mut recording: Recording,
    settings: &Settings,
    progress: Progress,
) -> Result<Model, Error> {
    settings.validate()?;
    let settings =
        &Settings { missing: recording.missing.or(settings.missing), ..settings.clone() };
    recording.remove_placeholders();
    let unlabelled = || Error::Survey("there are no scans with positions or rooms".into());
    let survey = recording.into_survey().ok_or_else(unlabelled)?;

    let (survey, mut findings) = checks::audited(survey)?;
    findings.extend(checks::unused_settings(settings, &survey)?);

    let Some((today, drifts)) = upkeep::up_to_date(&survey) else {
        return fit(settings, survey, findings, progress);
    };
    let partial = "access points that only a newer survey of a part of the site heard are left out, since they would pull answers there";
    findings.extend(drifts.is_empty().then(|| partial.into()));
    findings.extend(drifts.iter().map(|Drift { gone, new, moved, .. }| {
        let [gone, new, moved] = [gone, new, moved].map(Vec::len);
        format!("a newer survey shows {gone} access point(s) gone, {new} new and {moved} moved, so the older scans follow it on those")
    }));
    let mut model = fit(settings, today, findings, progress)?;
    model.original = Some(PackedSurvey::new(&survey).into());
    Ok(model)
}

impl Settings {
    /// [Trains](train()) on a `survey`.
    pub fn fit(&self, survey: &Survey) -> Result<Model, Error> {
        train(survey.clone().into(), self, &|_| true)
    }
}

/// Fits the method to a `survey` that has been audited, while copies that lack a part of it calibrate it.
pub(crate) fn fit(
    settings: &Settings,
    survey: Survey,
    findings: Vec<String>,
    progress: Progress,
) -> Result<Model, Error> {
    let conventions = Conventions::of(&survey, settings.missing);
    let packed = PackedSurvey::new(&survey);
    let survey = &conventions.lifted_survey(survey);

    let tell = in_parts(2, progress);
    let (predictor, calibrated) = rayon::join(
        || method::fit(settings, survey, &|share| tell(0, share)),
        || calibrate(settings, survey, &|share| tell(1, share)),
    );
    let predictor = predictor?.into();
    let (calibration, held_out) = calibrated?;
    let report = Report { sources: TrainingFile::all(survey), findings, held_out };
    Ok(Model::new(
        Runtime { conventions, predictor, calibration },
        packed,
        settings.clone(),
        report,
    ))
}

/// Holds out each fold of the `survey` in turn, and learns from the answers how far to trust the method.
pub(crate) fn calibrate(
    settings: &Settings,
    survey: &Survey,
    progress: Progress,
) -> Result<(Calibration, HeldOut), Error> {
    let folds = Folds::new(survey, settings);
    let copy = holdout::copy_of(settings, survey);
    let tell = in_parts(folds.folds.len(), progress);
    let try_fold = |(number, fold): (usize, &Fold)| {
        holdout::answers(&copy, survey, fold, &|share| tell(number, share))
    };
    let answers: Vec<_> =
        folds.folds.par_iter().enumerate().map(try_fold).collect::<Result<_, _>>()?;
    calibration::fit(survey, &folds, &answers.into_iter().flatten().collect::<Vec<_>>())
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
