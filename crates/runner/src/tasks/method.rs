//! Trains a positioning method, and measures it on the test scans, whole and damaged.

use std::time::Instant;

use agent::Training;
use locator::{Method, Model, Query, Summary};
use serde::{Deserialize, Serialize};
use store::Archive;
use survey::{Damage, Point, Scan, Score, Survey, mean};

use super::along::Along;
use super::answers::answerable;
use super::reliability::Reliability;
use super::tuning;
use crate::Error;
use crate::loader::Split;
use crate::workspace::Workspace;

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
    /// The answer to each test scan.
    pub estimates: Vec<Option<Point>>,
    pub score: Score,
    /// The mean error under each [`DAMAGE`].
    pub damaged: Vec<Option<f64>>,
    pub training_seconds: f64,
    /// The time to locate one test scan.
    pub answer_seconds: f64,
    pub calibrated: Option<Calibrated>,
    /// The settings that tuning chose.
    pub chosen: Option<String>,
}

/// How true a calibrated method's statements were.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Calibrated {
    pub summary: Summary,
    /// The error that training reported.
    pub held_out_mean: f64,
    /// The mean radius of the worse half of the answers, over that of the better half.
    pub radius_contrast: Option<f64>,
    /// The mean probability of the floors that were wrong.
    pub wrong_floor_probability: Option<f64>,
    pub windows: Reliability,
    pub floors: Reliability,
    pub along: Option<Along>,
}

impl Calibrated {
    fn new(model: &Model, test: &Survey) -> Result<Self, Error> {
        let evaluation = model.evaluate(test.clone(), Query::default())?;
        let mut located = evaluation.located();
        located.sort_by(|a, b| a.2.total_cmp(&b.2));
        let (better, worse) = located.split_at(located.len() / 2);
        let [better, worse] =
            [better, worse].map(|half| mean(half.iter().filter_map(|(_, fix, _)| fix.radius)));
        let floors = || {
            located.iter().filter_map(|(record, fix, _)| {
                Some((fix.floor_probability?, fix.level == record.level))
            })
        };
        let windows = located.iter().flat_map(|(record, fix, _)| {
            fix.windows.iter().map(|step| (step.probability, step.window.holds(record.position)))
        });
        Ok(Self {
            summary: evaluation.summary(|_| true),
            held_out_mean: model.report.held_out.score.mean().unwrap_or_default(),
            radius_contrast: worse.zip(better).map(|(worse, better)| worse / better),
            wrong_floor_probability: mean(floors().filter(|floor| !floor.1).map(|floor| floor.0)),
            windows: windows.collect(),
            floors: floors().collect(),
            along: Along::new(model, &evaluation)?,
        })
    }
}

impl Measured {
    pub fn load(archive: &Archive) -> Result<Self, Error> {
        Ok(archive.get_json("measured")?)
    }

    pub fn radius_over_error(&self) -> Option<f64> {
        Some(self.summary()?.mean_radius? / self.score.mean()?)
    }

    pub fn along(&self) -> Option<&Along> {
        self.calibrated.as_ref()?.along.as_ref()
    }

    pub fn summary(&self) -> Option<&Summary> {
        self.calibrated.as_ref().map(|calibrated| &calibrated.summary)
    }

    fn new(
        workspace: &Workspace,
        started: Instant,
        locate: impl Fn(&Scan) -> Result<Option<Point>, Error>,
    ) -> Result<Self, Error> {
        let training_seconds = started.elapsed().as_secs_f64();
        let answer = |test: &Survey| {
            let estimates: Vec<_> =
                test.records.iter().map(|record| locate(&record.scan)).collect::<Result<_, _>>()?;
            Ok::<_, Error>((Score::of(estimates.iter().copied().zip(test.positions())), estimates))
        };
        let damaged = DAMAGE.iter().map(|(.., damage)| {
            Ok(answer(&damage.apply(&workspace.split.test, workspace.seed))?.0.mean())
        });
        let damaged = damaged.collect::<Result<_, Error>>()?;
        let (started, (score, estimates)) = (Instant::now(), answer(&workspace.split.test)?);
        let answer_seconds = started.elapsed().as_secs_f64() / score.scans() as f64;
        Ok(Self {
            estimates,
            score,
            damaged,
            training_seconds,
            answer_seconds,
            calibrated: None,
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
    workspace: &Workspace,
) -> Result<Archive, Error> {
    let started = Instant::now();
    let mut settings = locator::Settings { seed: workspace.seed, ..settings.clone() };
    let tuned =
        tune_knn.then(|| tuning::choose(&workspace.split.train, workspace.seed)).transpose()?;
    settings.knn = tuned.as_ref().map_or(settings.knn, |tuned| tuned.settings);
    let survey = tuned.as_ref().map_or(&workspace.split.train, |tuned| &tuned.survey);
    let model = locator::train(survey.clone().into(), &settings, &|share| {
        (workspace.progress)(share);
        true
    })?;
    let healing =
        workspace.split.everyday.clone().map(|scans| model.heal(scans, &|_| true)).transpose()?;
    let model = healing.and_then(|healing| healing.model).unwrap_or(model);
    // A healed model numbers its new access points in its own way.
    let split = Split {
        test: workspace.split.test.clone().aligned_with(model.survey())?,
        ..workspace.split.clone()
    };
    let workspace = &Workspace { split: &split, ..*workspace };
    let mut measured = Measured::new(workspace, started, |scan| {
        Ok(model.locate(scan, Query::default())?.position)
    })?;
    measured.calibrated = Some(Calibrated::new(&model, &workspace.split.test)?);
    measured.chosen = tuned.map(|tuned| tuned.description);
    Ok(measured.archive())
}

pub(crate) fn bare(settings: &locator::Settings, workspace: &Workspace) -> Result<Archive, Error> {
    let started = Instant::now();
    let survey = &workspace.split.train;
    let measured = match settings.method {
        Method::Zoom => {
            let model = settings.zoom.fit_with(survey, workspace.seed, &|share| {
                (workspace.progress)(share);
                true
            })?;
            Measured::new(workspace, started, |scan| {
                Ok(model.locate(scan)?.map(|answer| answer.position))
            })
        }
        Method::Paper | Method::Dqn => {
            let mut training = Training::new(&settings.agent(), survey, workspace.seed)?;
            training.run(|now, _| {
                (workspace.progress)(now.progress());
                Ok::<_, Error>(())
            })?;
            let is_answerable = answerable(survey);
            Measured::new(workspace, started, |scan| {
                let search = is_answerable(scan).then(|| training.search(scan)).transpose()?;
                Ok(search.map(|search| search.window().centre))
            })
        }
        Method::Knn => {
            let model = settings.knn.fit_survey(survey)?;
            Measured::new(workspace, started, |scan| Ok(model.locate(scan)?))
        }
    };
    Ok(measured?.archive())
}
