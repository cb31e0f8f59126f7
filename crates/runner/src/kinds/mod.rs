//! The kinds of experiment: which runs each needs, and what it makes of them.

mod ablation;
mod cdf;
mod claims;
mod curves;
mod grid;
mod neighbours;
mod resolution;
mod robustness;
mod search;
mod splits;
mod suite;

use std::path::Path;
use std::sync::Arc;

use agent::Agent;
use plot::{Ink, Mark};
use serde::Deserialize;
use survey::{Point, Reading, Record, Scan, Score, Survey, Window};

use crate::experiment::{Series, Setup};
use crate::job::{Job, Task};
use crate::loader::Split;
use crate::report::Findings;
use crate::statistics::Sample;
use crate::{Error, Experiment};

/// The `kind` of an experiment file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Curves,
    Neighbours,
    Cdf,
    Splits,
    Resolution,
    Robustness,
    Search,
    Suite,
    Ablation,
}

/// Which of the paper's statements about training curves to test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Claims {
    /// Fig. 5's, on the series `hard`, `soft` and `adaptive`.
    Scalings,
    /// Fig. 7's, on the series `general` and `knn`.
    Initialisations,
}

impl Kind {
    /// Whether it trains the `[agent]`, rather than the `[locator]` or nothing.
    pub fn has_agent(self) -> bool {
        !matches!(self, Self::Neighbours | Self::Suite | Self::Ablation)
    }

    pub fn tasks(self, Setup { agent, locator, tune_knn, .. }: &Setup) -> Vec<Task> {
        match self {
            Self::Neighbours => Vec::new(),
            Self::Curves | Self::Cdf | Self::Splits | Self::Resolution | Self::Search => {
                vec![Task::Agent(agent.clone())]
            }
            Self::Robustness => vec![Task::Agent(agent.clone()), Task::Rivals(agent.clone())],
            Self::Suite => {
                vec![Task::Method { settings: locator.clone().into(), tune_knn: *tune_knn }]
            }
            Self::Ablation => vec![Task::Zoom(locator.zoom.clone())],
        }
    }

    pub fn findings(self, runs: &Runs) -> Result<Findings, Error> {
        match self {
            Self::Curves => curves::findings(runs),
            Self::Neighbours => neighbours::findings(runs),
            Self::Cdf => cdf::findings(runs),
            Self::Splits => splits::findings(runs),
            Self::Resolution => resolution::findings(runs),
            Self::Robustness => robustness::findings(runs),
            Self::Search => search::findings(runs),
            Self::Suite => suite::findings(runs),
            Self::Ablation => ablation::findings(runs),
        }
    }
}

/// One series under one seed.
pub(crate) struct Trial {
    pub split: Arc<Split>,
    pub seed: u64,
    /// The runs of [`Kind::tasks`].
    pub jobs: Vec<Job>,
}

/// An experiment whose runs are finished.
pub(crate) struct Runs<'a> {
    pub experiment: &'a Experiment,
    /// Series by series, and seed by seed within each.
    pub trials: &'a [Trial],
    pub folder: &'a Path,
}

impl Runs<'_> {
    pub fn by_series(&self) -> impl Iterator<Item = (&Series, &[Trial])> {
        let mut rest = self.trials;
        self.experiment.series.iter().map(move |series| {
            (series, rest.split_off(..self.experiment.seeds_of(series).len()).unwrap_or_default())
        })
    }

    fn agent(&self, series: &Series, trial: &Trial) -> Result<Agent, Error> {
        Ok(Agent::load(
            &series.setup.agent,
            &trial.split.train,
            &trial.jobs[0].result(self.folder)?,
        )?)
    }

    /// The errors of a series' agent on the test scans.
    fn test_agent(&self, series: &Series, trial: &Trial) -> Result<Score, Error> {
        let agent = self.agent(series, trial)?;
        score(&trial.split.train, &trial.split.test, |scan| answer(&agent, scan))
    }

    /// A series' agent's search for each test scan, of which there is at least one.
    fn searches<'a>(
        &self,
        series: &Series,
        trial: &'a Trial,
    ) -> Result<Vec<(Vec<Window>, &'a Record)>, Error> {
        let (agent, records) =
            (self.agent(series, trial)?, answerable(&trial.split.train, &trial.split.test));
        if records.is_empty() {
            let cause = "no test scan heard an access point of the training scans";
            return Err(Error::in_file(series.setup.data.describe(), cause));
        }
        records.into_iter().map(|r| Ok((agent.search(&r.scan, agent.resolution())?, r))).collect()
    }

    fn unit(&self) -> &'static str {
        self.trials[0].split.train.frame.unit()
    }

    /// A name for something of one series, which says the series only if there are several.
    fn label(&self, what: &str, series: &Series) -> String {
        if self.experiment.series.len() > 1 {
            format!("{what}, {}", series.name)
        } else {
            what.into()
        }
    }
}

fn answer(agent: &Agent, scan: &Scan) -> Result<Option<Point>, Error> {
    Ok(agent.search(scan, agent.resolution())?.last().map(|window| window.centre))
}

/// The `test` scans that heard an access point of `train`. The others are left out for every method
/// alike, since KNN has no answer to them.
fn answerable<'a>(train: &Survey, test: &'a Survey) -> Vec<&'a Record> {
    let heard = train.places_hearing();
    let known =
        |reading: &Reading| heard.get(reading.ap as usize).is_some_and(|&places| places > 0);
    test.records.iter().filter(|record| record.scan.readings().iter().any(known)).collect()
}

fn score(
    train: &Survey,
    test: &Survey,
    locate: impl Fn(&Scan) -> Result<Option<Point>, Error>,
) -> Result<Score, Error> {
    let pair = |record: &Record| Ok((locate(&record.scan)?, record.position));
    Ok(Score::of(answerable(train, test).into_iter().map(pair).collect::<Result<Vec<_>, Error>>()?))
}

/// The mean, median, 75th and 95th percentile.
const STATISTICS: [fn(&Score) -> Option<f64>; 4] =
    [Score::mean, |s| s.quantile(0.5), |s| s.quantile(0.75), |s| s.quantile(0.95)];

/// A number for a CSV file.
fn number(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| format!("{value:.5}"))
}

/// A line through the means over seeds, in a band that spans the seeds.
fn line(name: &str, series: usize, points: impl IntoIterator<Item = (f64, Sample)>) -> Mark {
    let points: Vec<_> =
        points.into_iter().filter(|(_, sample)| sample.mean().is_finite()).collect();
    let line =
        Mark::line(name, Ink::Series(series), points.iter().map(|(x, sample)| (*x, sample.mean())));
    if points.iter().all(|(_, sample)| sample.deviation().is_none()) {
        return line;
    }
    line.banded(points.iter().map(|(_, sample)| sample.range()).collect())
}

/// The distinct `values`, in the order in which they first come.
fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    for value in values {
        if !all.contains(&value) {
            all.push(value);
        }
    }
    all
}
