//! Trains a positioning method, and measures it on the test scans, whole and damaged.

use std::time::Instant;

use locator::{Query, Summary};
use serde::{Deserialize, Serialize};
use store::Archive;
use survey::{Damage, Point, Scan, Score, Survey, mean};

use super::tuning;
use crate::Error;
use crate::job::{Job, Workspace};

/// What happens to buildings and receivers, with its names in the report and in `table.csv`.
pub(crate) const DAMAGE: [(&str, &str, Damage); 6] = [
    ("a third off", "mean_switched_off", Damage::SwitchedOff(1.0 / 3.0)),
    ("a tenth moved", "mean_moved", Damage::Moved(0.1)),
    ("−10 dB", "mean_minus_10_db", Damage::Offset(-10.0)),
    ("+10 dB", "mean_plus_10_db", Damage::Offset(10.0)),
    ("5 dB of noise", "mean_noise", Damage::Noise(5.0)),
    ("rare ones on", "mean_switched_on", Damage::SwitchedOn(0.05)),
];

/// A method's results on one split.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub score: Score,
    /// The mean error under each [`DAMAGE`].
    pub damaged: Vec<Option<f64>>,
    pub training_seconds: f64,
    /// The rest is for calibrated methods only.
    pub summary: Option<Summary>,
    /// The mean radius of the worse half of the answers, over that of the better half.
    pub radius_contrast: Option<f64>,
    /// The settings that tuning chose.
    pub chosen: Option<String>,
}

impl Measured {
    pub fn load(archive: &Archive) -> Result<Self, Error> {
        Ok(archive.get_json("measured")?)
    }

    fn new(
        job: &Job,
        started: Instant,
        locate: impl Fn(&Scan) -> Result<Option<Point>, Error>,
    ) -> Result<Self, Error> {
        let training_seconds = started.elapsed().as_secs_f64();
        let score = |test: &Survey| {
            let pairs =
                test.records.iter().map(|record| Ok((locate(&record.scan)?, record.position)));
            Ok::<_, Error>(Score::of(pairs.collect::<Result<Vec<_>, Error>>()?))
        };
        let damaged = DAMAGE
            .iter()
            .map(|(.., damage)| Ok(score(&damage.apply(&job.split.test, job.seed))?.mean()));
        let damaged = damaged.collect::<Result<_, Error>>()?;
        Ok(Self {
            score: score(&job.split.test)?,
            damaged,
            training_seconds,
            summary: None,
            radius_contrast: None,
            chosen: None,
        })
    }

    fn archive(&self) -> Archive {
        let mut archive = Archive::default();
        archive.put_json("measured", self);
        archive
    }
}

pub(crate) fn calibrated(
    settings: &locator::Settings,
    tune_knn: bool,
    job: &Job,
    workspace: &Workspace,
) -> Result<Archive, Error> {
    let started = Instant::now();
    let mut settings = locator::Settings { seed: job.seed, ..settings.clone() };
    let tuned = tune_knn.then(|| tuning::choose(&job.split.train, job.seed)).transpose()?;
    settings.knn = tuned.as_ref().map_or(settings.knn, |tuned| tuned.settings);
    let model = settings.fit_with(
        tuned.as_ref().map_or(&job.split.train, |tuned| &tuned.survey),
        &|share| {
            (workspace.progress)(share);
            true
        },
    )?;
    let mut measured =
        Measured::new(job, started, |scan| Ok(model.locate(scan, Query::default())?.position))?;

    let evaluation = model.evaluate(job.split.test.clone(), Query::default())?;
    let mut located = evaluation.located();
    located.sort_by(|a, b| a.2.total_cmp(&b.2));
    let (better, worse) = located.split_at(located.len() / 2);
    let [better, worse] =
        [better, worse].map(|half| mean(half.iter().filter_map(|(_, fix, _)| fix.radius)));
    measured.radius_contrast = worse.zip(better).map(|(worse, better)| worse / better);
    measured.summary = Some(evaluation.summary(|_| true));
    measured.chosen = tuned.map(|tuned| tuned.description);
    Ok(measured.archive())
}

pub(crate) fn bare(
    settings: &zoom::Settings,
    job: &Job,
    workspace: &Workspace,
) -> Result<Archive, Error> {
    let started = Instant::now();
    let model = settings.fit_with(&job.split.train, job.seed, &|share| {
        (workspace.progress)(share);
        true
    })?;
    Ok(Measured::new(job, started, |scan| Ok(model.locate(scan)?.map(|answer| answer.position)))?
        .archive())
}
