//! `curves.csv`: its rows, and the file that grows by them while the runs are under way.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use agent::Means;

use crate::Error;
use crate::curve::{Iteration, curve};
use crate::design::Series;
use crate::runs::Runs;
use crate::table::{Table, number, row};

pub(crate) const NAME: &str = "curves.csv";
const HEADER: &str = "series seed iteration steps reward iow error epsilon played_steps played_reward played_iow \
    played_error test_error loss mean_q";

pub(crate) fn header() -> Vec<String> {
    HEADER.split(' ').map(Into::into).collect()
}

/// The row of the iteration that follows so many `done`.
pub(crate) fn row(series: &Series, seed: u64, done: usize, iteration: &Iteration) -> Vec<String> {
    let Iteration { greedy, played, test_error } = iteration;
    let panels = |means: &Means| [means.steps, means.reward, means.iow, means.error].map(Some);
    let epsilon = Some(series.setup.agent.learner.epsilon(done));
    let values =
        [&panels(greedy)[..], &[epsilon], &panels(played), &[*test_error, played.loss, greedy.q]];
    [row![series.name, seed, done + 1], values.concat().into_iter().map(number).collect()].concat()
}

/// An experiment's file, in the order in which its iterations end. The report replaces it by a sorted one.
pub(crate) struct Growing<'a> {
    file: File,
    /// The series and seeds that each unfinished run stands for, by its key.
    waiting: HashMap<String, Vec<(&'a Series, u64)>>,
}

impl<'a> Growing<'a> {
    /// Begins the file with the finished `runs`. If all are, there is nothing to watch.
    pub fn begin(runs: &Runs<'a>, folder: &Path) -> Result<Option<Self>, Error> {
        let mut waiting: HashMap<_, Vec<_>> = HashMap::new();
        let mut table = Table::new(header());
        for (series, replicate) in runs.all() {
            let job = &replicate.jobs[0];
            let Ok(result) = job.result(runs.folder) else {
                waiting.entry(job.key()).or_default().push((series, job.seed));
                continue;
            };
            for (done, iteration) in curve(&result)?.iter().enumerate() {
                table.push(row(series, job.seed, done, iteration));
            }
        }
        if waiting.is_empty() {
            return Ok(None);
        }
        let path = folder.join(NAME);
        crate::files::write(&path, &table.csv().map_err(|error| Error::in_file(&path, error))?)?;
        let file = File::options().append(true).open(&path);
        Ok(Some(Self { file: file.map_err(|error| Error::in_file(&path, error))?, waiting }))
    }

    /// Adds an iteration of the run with this `key`, if that is one of the experiment's.
    pub fn add(&self, key: &str, done: usize, iteration: &Iteration) {
        for &(series, seed) in self.waiting.get(key).into_iter().flatten() {
            // A row that cannot be written is no reason to stop training. The report will say what is wrong.
            if let Ok(line) = Table::new(row(series, seed, done, iteration)).csv() {
                (&self.file).write_all(&line).ok();
            }
        }
    }
}
