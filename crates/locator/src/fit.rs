use std::sync::Mutex;

use rayon::prelude::*;
use survey::{Record, Survey, split};

use crate::calibration::{Calibration, Trial};
use crate::estimator::{Estimator, Progress};
use crate::{Error, Method, Model, Settings, checks};

/// A fifth of the places is held out at a time.
const FOLDS: usize = 5;
/// Places are held out in patches of up to this many neighbours, on surveys large enough for that.
const PATCH: usize = 3;
const PLACES_PER_PATCH_MEMBER: usize = 30;
/// Scans at one place are much alike, so a few of them stand for it, and each place counts about
/// the same.
const SCANS_PER_PLACE: usize = 8;
/// More held-out places than this would add time, and no precision that matters.
const MOST_PLACES: usize = 1000;

impl Settings {
    /// Trains on all of `survey`. Copies trained without some of its places measure the error
    /// there, and calibrate the radius and the status.
    pub fn fit(&self, survey: &Survey) -> Result<Model, Error> {
        self.fit_with(survey, &|_| true)
    }

    /// As [`Self::fit`]. `progress` is told the share that is done, and answers whether to go on.
    pub fn fit_with(
        &self,
        survey: &Survey,
        progress: &(dyn Fn(f64) -> bool + Sync),
    ) -> Result<Model, Error> {
        self.validate()?;
        checks::check(survey)?;
        let folds = self.folds(survey);
        let shares = Mutex::new(vec![0.0; folds.len() + 1]);
        let report = |part: usize, share: f64| {
            let mut shares = shares.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            shares[part] = share;
            progress(shares.iter().sum::<f64>() / shares.len() as f64)
        };
        let try_fold = |(number, fold): (usize, &Vec<usize>)| {
            self.trials(survey, fold, &|share| report(number + 1, share))
        };
        let (estimator, trials) = rayon::join(
            || Estimator::fit(self, survey, &|share| report(0, share)),
            || folds.par_iter().enumerate().map(try_fold).collect::<Result<Vec<_>, Error>>(),
        );
        let estimator = estimator?;
        let calibration = Calibration::new(trials?.into_iter().flatten().collect())?;
        Ok(Model::new(
            self.clone(),
            survey.with(survey.records.iter().map(for_locating)),
            estimator,
            calibration,
        ))
    }

    /// As many folds as it takes to hold out enough places for a 90% radius.
    fn folds(&self, survey: &Survey) -> Vec<Vec<usize>> {
        // Each fold is another training, and the paper's takes as long on a small survey as on a large.
        let enough = if self.method == Method::Paper { 10 } else { 120 };
        let places = survey.places().len();
        let mut folds = split::folds(
            survey,
            FOLDS,
            (places / PLACES_PER_PATCH_MEMBER).clamp(1, PATCH),
            self.seed,
        );
        folds.truncate((enough * folds.len()).div_ceil(places));
        folds
    }

    /// Trains without the records of `fold`, and tries the result on each of its places.
    fn trials(
        &self,
        survey: &Survey,
        fold: &[usize],
        progress: Progress,
    ) -> Result<Vec<Vec<Trial>>, Error> {
        let (rest, held) = split::hold_out(survey, fold.iter().copied());
        let estimator = Estimator::fit(self, &rest, progress)?;
        let try_place = |place: &survey::Place| {
            let records =
                place.records.iter().step_by(place.records.len().div_ceil(SCANS_PER_PLACE));
            let try_record = |record: &Record| {
                let (position, level) = (record.position, record.tags.level.clone());
                Ok(estimator.guess(&record.scan, None)?.map(|guess| Trial {
                    guess,
                    position,
                    level,
                }))
            };
            records.filter_map(|&record| try_record(&held.records[record]).transpose()).collect()
        };
        let places = held.places();
        places.par_iter().step_by(places.len().div_ceil(MOST_PLACES)).map(try_place).collect()
    }
}

/// Who took a scan, and when, is not needed to locate others, so a model does not keep it.
fn for_locating(Record { scan, position, tags }: &Record) -> Record {
    let tags =
        survey::Tags { level: tags.level.clone(), room: tags.room.clone(), ..Default::default() };
    Record { scan: scan.clone(), position: *position, tags }
}
