use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use store::Archive;

use crate::Error;
use crate::loader::Split;
use crate::tasks::Task;
use crate::workspace::{Workspace, read, write};

/// One independent run.
#[derive(Clone)]
pub(crate) struct Job {
    pub task: Task,
    pub split: Arc<Split>,
    pub seed: u64,
}

impl Job {
    /// Equal for runs that give the same result: it covers the settings, the scans, the seed and
    /// the sources that compute them.
    pub fn key(&self) -> String {
        let all =
            serde_json::json!([self.task, self.split.checksum, self.seed, self.task.sources()]);
        store::sha256([all.to_string()])[..24].into()
    }

    pub fn cost(&self) -> f64 {
        self.task.cost(self.split.train.records.len() as f64)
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
        let split = &*self.split;
        let checkpoint = path.with_extension("checkpoint");
        let workspace =
            Workspace { split, seed: self.seed, progress, checkpoint_every, checkpoint };
        write(&path, &self.task.run(&workspace)?)?;
        // A short run has written no checkpoint, so the file may be absent.
        std::fs::remove_file(&workspace.checkpoint).ok();
        Ok(())
    }
}
