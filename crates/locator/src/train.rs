//! The one way from scans to a model. The command, Python and a site all take it.

use std::sync::Mutex;

use agent::Agent;
use rayon::prelude::*;
use runtime::calibration::Calibration;
use runtime::{Conventions, Fitted, Knn, PackedSurvey, Predictor, Runtime};
use survey::{Recording, Survey};
use upkeep::Healed;

use crate::folds::{Fold, Folds};
use crate::material::Material;
use crate::method::Progress;
use crate::{
    Error, HeldOut, Method, Model, Report, Settings, TrainingFile, calibration, checks, holdout,
    method,
};

/// A guess may raise the held-out error by this factor at most.
const MOST_GROWTH: f64 = 1.02;
/// It may cost this share of the held-out scans their floor or room.
const MOST_LOST_HITS: f64 = 0.01;

/// Trains on the scans of a `recording`, which may have been joined from several files. `progress` is told
/// the share that is done, and answers whether to go on.
pub fn train(
    mut recording: Recording,
    settings: &Settings,
    progress: Progress,
) -> Result<Model, Error> {
    settings.validate()?;
    let missing = recording.missing.or(settings.missing);
    let settings =
        &Settings { missing, window: recording.window.or(settings.window), ..settings.clone() };
    recording.remove_placeholders();
    let unlabelled = || Error::Survey("there are no scans with positions or rooms".into());
    let survey = recording.into_survey().ok_or_else(unlabelled)?;

    let (survey, mut findings) = checks::audited(survey)?;
    findings.extend(checks::unused_settings(settings, &survey)?);

    match upkeep::up_to_date(&survey) {
        Some(healed) if is_harmless(settings, &healed)? => {
            findings.push(format!(
                "a newer survey shows that access points have changed, so the older scans are also learned as they would sound now, with {} new or moved one(s)",
                healed.learned
            ));
            fit_healed(settings, &healed, findings, progress)
        }
        _ => fit(settings, survey.into(), findings, progress, method::fit),
    }
}

/// A model of an `agent` that has been trained on `survey` with these `settings` already. Its radius is calibrated as
/// any model's is, by a copy that is trained without some of the places.
pub fn around_agent(
    agent: Agent,
    survey: Survey,
    settings: &Settings,
    progress: Progress,
) -> Result<Model, Error> {
    fit(settings, survey.into(), Vec::new(), progress, |settings, survey, progress| {
        progress(1.0);
        let voters = Knn::new(settings.knn, survey)?;
        Ok(Predictor::new(Fitted::Paper(agent.into_policy()?.into(), voters.into()), survey)?)
    })
}

impl Settings {
    /// [Trains](train()) on a `survey`.
    pub fn fit(&self, survey: &Survey) -> Result<Model, Error> {
        train(survey.clone().into(), self, &|_| true)
    }
}

/// Whether held-out real scans are answered as well with what has been `healed` as without. KNN judges, whatever
/// the method: it takes no training, so the two differ by the healing alone and not by chance.
pub(crate) fn is_harmless(settings: &Settings, healed: &Healed) -> Result<bool, Error> {
    let knn = Settings { method: Method::Knn, ..settings.clone() };
    let held_out = |material: Material| {
        let lift = material.real.lift();
        calibrate(&knn, &material.lifted(lift), &|_| true).map(|(_, held_out)| held_out)
    };
    let before = held_out(healed.original.clone().into())?;
    let after = held_out(healed.into())?;
    let errors = |held_out: &HeldOut| held_out.score.mean().unwrap_or(0.0);
    let hits = |held_out: &HeldOut| held_out.level_hit + held_out.room_hit().unwrap_or(0.0);
    Ok(errors(&after) <= MOST_GROWTH * errors(&before)
        && hits(&after) >= hits(&before) - MOST_LOST_HITS)
}

pub(crate) fn fit_healed(
    settings: &Settings,
    healed: &Healed,
    findings: Vec<String>,
    progress: Progress,
) -> Result<Model, Error> {
    let mut model = fit(settings, healed.into(), findings, progress, method::fit)?;
    model.original = Some(PackedSurvey::new(&healed.original).into());
    Ok(model)
}

/// Fits the `method` to `material` that has been audited, while copies that lack a part of it calibrate it.
fn fit(
    settings: &Settings,
    material: Material,
    mut findings: Vec<String>,
    progress: Progress,
    method: impl FnOnce(&Settings, &Survey, Progress) -> Result<Predictor, Error> + Send,
) -> Result<Model, Error> {
    let sources = TrainingFile::all(&material.real);
    let all = material.without(&[]);
    let conventions =
        Conventions { window: settings.window, ..Conventions::of(&all, settings.missing) };
    let packed = PackedSurvey::new(&all);
    let all = conventions.lifted_survey(all);
    let material = material.lifted(conventions.lift.unwrap_or(0.0));

    let tell = in_parts(2, progress);
    let (predictor, calibrated) = rayon::join(
        || method(settings, &all, &|share| tell(0, share)),
        || calibrate(settings, &material, &|share| tell(1, share)),
    );
    let predictor = predictor?;
    let (calibration, held_out) = calibrated?;
    let has_motion = material.real.records.iter().any(|record| record.scan.tags.odometer.is_some());
    findings.extend((has_motion && calibration.track.stride.is_none()).then(|| {
        "the motion shows no stride that fits the survey's walks, so each device will learn its own as it goes".into()
    }));
    let report = Report { sources, findings, held_out, ..Report::default() };
    Ok(Model::new(
        Runtime::new(conventions, predictor, calibration),
        packed,
        settings.clone(),
        report,
    ))
}

/// Holds out each fold in turn, and learns from the answers for its real scans how far to trust the method.
pub(crate) fn calibrate(
    settings: &Settings,
    material: &Material,
    progress: Progress,
) -> Result<(Calibration, HeldOut), Error> {
    let real = &material.real;
    let folds = Folds::new(real, settings);
    let copy = holdout::copy_of(settings);
    let tell = in_parts(folds.folds.len(), progress);
    let try_fold = |(number, fold): (usize, &Fold)| {
        holdout::answers(&copy, material, fold, &|share| tell(number, share))
    };
    let answers: Vec<_> =
        folds.folds.par_iter().enumerate().map(try_fold).collect::<Result<_, _>>()?;
    let answers: Vec<_> = answers.into_iter().flatten().collect();
    calibration::fit(real, &folds, &answers, settings.window.is_some())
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
