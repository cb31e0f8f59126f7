//! An experiment whose runs are finished, as its kind gets it.

use std::path::Path;
use std::sync::Arc;

use agent::Agent;
use agent::env::Region;
use survey::{Label, Point, Record, Scan, Score};

use crate::Error;
use crate::design::{Design, Series};
use crate::job::Job;
use crate::loader::Split;
use crate::statistics::Sample;
use crate::tasks::Task;
use crate::tasks::answers::{answerable, estimates};
use crate::tasks::method::Measured;

/// One series under one seed.
pub(crate) struct Replicate {
    pub split: Arc<Split>,
    pub seed: u64,
    /// The runs of the kind's tasks.
    pub jobs: Vec<Job>,
}

impl Replicate {
    pub fn has_agent(&self) -> bool {
        self.jobs.first().is_some_and(|job| matches!(job.task, Task::Agent(_)))
    }
}

pub(crate) struct Runs<'a> {
    pub design: &'a Design,
    /// Series by series, and seed by seed within each.
    pub replicates: &'a [Replicate],
    pub folder: &'a Path,
}

impl<'a> Runs<'a> {
    pub fn by_series(&self) -> impl Iterator<Item = (&'a Series, &'a [Replicate])> {
        let mut rest = self.replicates;
        self.design.series.iter().map(move |series| {
            (series, rest.split_off(..self.design.seeds_of(series).len()).unwrap_or_default())
        })
    }

    pub fn agent(&self, series: &Series, replicate: &Replicate) -> Result<Agent, Error> {
        Ok(Agent::load(
            &series.setup.agent,
            &replicate.split.train,
            &replicate.jobs[0].result(self.folder)?,
        )?)
    }

    /// A series' answer to each test scan: its agent's or its method's, or with neither the paper's KNN's.
    pub fn estimates(
        &self,
        series: &Series,
        replicate: &Replicate,
    ) -> Result<Vec<Option<Point>>, Error> {
        let Split { train, test, .. } = &*replicate.split;
        match replicate.jobs.first().map(|job| (&job.task, job)) {
            Some((Task::Agent(_) | Task::Rivals(_), _)) => {
                let agent = self.agent(series, replicate)?;
                estimates(train, test, |scan| answer(&agent, scan))
            }
            Some((_, job)) => Ok(Measured::load(&job.result(self.folder)?)?.estimates),
            None => {
                let knn = knn_init::Settings::paper().fit_survey(train)?;
                estimates(train, test, |scan| Ok(knn.locate(scan)?))
            }
        }
    }

    /// The floor of each of those answers. There are none unless the series has an agent whose moves find floors.
    pub fn floors(&self, series: &Series, replicate: &Replicate) -> Result<Vec<Label>, Error> {
        if !(replicate.has_agent() && series.setup.agent.env.moves.find_floors()) {
            return Ok(Vec::new());
        }
        let agent = self.agent(series, replicate)?;
        let is_answerable = answerable(&replicate.split.train);
        let scans = replicate.split.test.records.iter().map(|record| &record.scan);
        scans.map(|scan| Ok(if is_answerable(scan) { agent.floor(scan)? } else { None })).collect()
    }

    /// The errors of the answers.
    pub fn test(&self, series: &Series, replicate: &Replicate) -> Result<Score, Error> {
        Ok(Score::of(
            self.estimates(series, replicate)?.into_iter().zip(replicate.split.test.positions()),
        ))
    }

    /// Their mean under each seed.
    pub fn test_errors(&self, series: &Series, replicates: &[Replicate]) -> Result<Sample, Error> {
        let mean = |replicate| Ok(self.test(series, replicate)?.mean().unwrap_or(f64::NAN));
        replicates.iter().map(mean).collect()
    }

    /// Each series under each of its seeds.
    pub fn all(&self) -> impl Iterator<Item = (&'a Series, &'a Replicate)> {
        self.by_series().flat_map(|(series, all)| all.iter().map(move |one| (series, one)))
    }

    /// A series' agent's search for each test scan, of which there is at least one.
    pub fn searches(
        &self,
        series: &Series,
        replicate: &'a Replicate,
    ) -> Result<Vec<(Vec<Region>, &'a Record)>, Error> {
        let (agent, Split { train, test, .. }) =
            (self.agent(series, replicate)?, &*replicate.split);
        let is_answerable = answerable(train);
        let records: Vec<&Record> =
            test.records.iter().filter(|r| is_answerable(&r.scan)).collect();
        if records.is_empty() {
            let cause = "no test scan heard an access point of the training scans";
            return Err(Error::in_file(series.setup.data.describe(), cause));
        }
        records.into_iter().map(|r| Ok((agent.path(&r.scan, agent.resolution())?, r))).collect()
    }

    pub fn unit(&self) -> &'static str {
        self.replicates[0].split.train.frame.unit()
    }

    /// A name for something of one series, which says the series only if there are several.
    pub fn label(&self, what: &str, series: &Series) -> String {
        if self.design.series.len() > 1 { format!("{what}, {}", series.name) } else { what.into() }
    }
}

pub(crate) fn answer(agent: &Agent, scan: &Scan) -> Result<Option<Point>, Error> {
    Ok(agent.search(scan, agent.resolution())?.last().map(|window| window.centre))
}
