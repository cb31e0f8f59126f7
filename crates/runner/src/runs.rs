//! An experiment whose runs are finished, as its kind gets it.

use std::path::Path;
use std::sync::Arc;

use agent::Agent;
use survey::{Point, Reading, Record, Scan, Score, Survey, Window};

use crate::Error;
use crate::design::{Design, Series};
use crate::job::Job;
use crate::loader::Split;

/// One series under one seed.
pub(crate) struct Replicate {
    pub split: Arc<Split>,
    pub seed: u64,
    /// The runs of the kind's tasks.
    pub jobs: Vec<Job>,
}

pub(crate) struct Runs<'a> {
    pub design: &'a Design,
    /// Series by series, and seed by seed within each.
    pub replicates: &'a [Replicate],
    pub folder: &'a Path,
}

impl Runs<'_> {
    pub fn by_series(&self) -> impl Iterator<Item = (&Series, &[Replicate])> {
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

    /// The errors of a series' agent on the test scans.
    pub fn test_agent(&self, series: &Series, replicate: &Replicate) -> Result<Score, Error> {
        let agent = self.agent(series, replicate)?;
        score(&replicate.split.train, &replicate.split.test, |scan| answer(&agent, scan))
    }

    /// A series' agent's search for each test scan, of which there is at least one.
    pub fn searches<'a>(
        &self,
        series: &Series,
        replicate: &'a Replicate,
    ) -> Result<Vec<(Vec<Window>, &'a Record)>, Error> {
        let (agent, records) = (
            self.agent(series, replicate)?,
            answerable(&replicate.split.train, &replicate.split.test),
        );
        if records.is_empty() {
            let cause = "no test scan heard an access point of the training scans";
            return Err(Error::in_file(series.setup.data.describe(), cause));
        }
        records.into_iter().map(|r| Ok((agent.search(&r.scan, agent.resolution())?, r))).collect()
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

/// The `test` scans that heard an access point of `train`. The others are left out for every method
/// alike, since KNN has no answer to them.
fn answerable<'a>(train: &Survey, test: &'a Survey) -> Vec<&'a Record> {
    let heard = train.places_hearing();
    let known =
        |reading: &Reading| heard.get(reading.ap as usize).is_some_and(|&places| places > 0);
    test.records.iter().filter(|record| record.scan.readings().iter().any(known)).collect()
}

pub(crate) fn score(
    train: &Survey,
    test: &Survey,
    locate: impl Fn(&Scan) -> Result<Option<Point>, Error>,
) -> Result<Score, Error> {
    let pair = |record: &Record| Ok((locate(&record.scan)?, record.position));
    Ok(Score::of(answerable(train, test).into_iter().map(pair).collect::<Result<Vec<_>, Error>>()?))
}
