use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use store::Archive;

use crate::files::write;
use crate::loader::Split;
use crate::{Error, tasks};

const KIND: &str = "run";

/// What a run computes.
#[derive(Clone, Debug, Serialize)]
pub(crate) enum Task {
    /// The paper's agent, with its curves.
    Agent(agent::Settings),
    /// A regressor and a grid classifier of that agent's size.
    Rivals(agent::Settings),
    /// A calibrated method, measured on the test scans.
    Method { settings: Box<locator::Settings>, tune_knn: bool },
    /// `zoom` without calibration, measured on the test scans.
    Zoom(zoom::Settings),
}

/// One independent run.
#[derive(Clone)]
pub(crate) struct Job {
    pub task: Task,
    pub split: Arc<Split>,
    pub seed: u64,
}

/// What a run may do while it works.
pub(crate) struct Workspace<'a> {
    /// Told the share of the run that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    pub checkpoint_every: Duration,
    checkpoint: PathBuf,
}

impl Workspace<'_> {
    /// Where a killed run had got to.
    pub fn last_checkpoint(&self) -> Option<Archive> {
        read(&self.checkpoint).ok()
    }

    pub fn checkpoint(&self, archive: &Archive) -> Result<(), Error> {
        write(&self.checkpoint, &archive.to_bytes(KIND))
    }
}

fn read(path: &Path) -> Result<Archive, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::in_file(path, error))?;
    Archive::from_bytes(&bytes, KIND).map_err(|error| Error::in_file(path, error))
}

impl Job {
    /// Equal for runs that give the same result: it covers the settings, the scans, the seed and
    /// the sources that compute them.
    pub fn key(&self) -> String {
        let sources = match self.task {
            Task::Agent(_) | Task::Rivals(_) => env!("PAPER_SOURCES"),
            Task::Method { .. } | Task::Zoom(_) => env!("METHOD_SOURCES"),
        };
        let all = serde_json::json!([self.task, self.split.checksum, self.seed, sources]);
        store::sha256([all.to_string()])[..24].into()
    }

    /// Roughly how many seconds it takes, to weigh progress and to start long runs first.
    pub fn cost(&self) -> f64 {
        let scans = self.split.train.records.len() as f64;
        match &self.task {
            Task::Agent(agent) => {
                let episodes = agent.episodes.map_or(scans, |episodes| episodes as f64);
                agent.iterations as f64 * episodes * (3e-5 + 4e-3 / agent.schedule.pace().1 as f64)
            }
            Task::Rivals(agent) => agent.iterations as f64 * scans * 6e-6,
            Task::Method { settings, .. } if settings.method == locator::Method::Knn => 1.0,
            Task::Method { .. } => 60.0,
            Task::Zoom(_) => 10.0,
        }
    }

    fn path(&self, runs: &Path) -> PathBuf {
        runs.join(format!("{}.safetensors", self.key()))
    }

    /// The finished run, from the folder `runs`.
    pub fn result(&self, runs: &Path) -> Result<Archive, Error> {
        read(&self.path(runs))
    }

    /// Does the run, and stores it in the folder `runs`.
    pub fn run(
        &self,
        runs: &Path,
        checkpoint_every: Duration,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<(), Error> {
        let path = self.path(runs);
        let workspace =
            Workspace { progress, checkpoint_every, checkpoint: path.with_extension("checkpoint") };
        let archive = match &self.task {
            Task::Agent(settings) => tasks::paper::train(settings, self, &workspace),
            Task::Rivals(settings) => tasks::rivals::train(settings, self, &workspace),
            Task::Method { settings, tune_knn } => {
                tasks::method::calibrated(settings, *tune_knn, self, &workspace)
            }
            Task::Zoom(settings) => tasks::method::bare(settings, self, &workspace),
        }?;
        write(&path, &archive.to_bytes(KIND))?;
        // A short run never made one.
        std::fs::remove_file(&workspace.checkpoint).ok();
        Ok(())
    }
}
