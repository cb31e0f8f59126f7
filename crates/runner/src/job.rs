use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use store::Archive;

use crate::Error;
use crate::curve::Iteration;
use crate::loader::Split;
use crate::tasks::Task;
use crate::workspace::{Workspace, read, write};

/// One independent run.
#[derive(Clone)]
pub(crate) struct Job {
    /// Its series and seed, for a person. They are no part of its key.
    pub name: String,
    pub task: Task,
    pub split: Arc<Split>,
    pub seed: u64,
}

impl Job {
    /// Equal for runs that give the same result: it covers the settings, the scans, the seed and
    /// the sources that compute them.
    pub fn key(&self) -> String {
        let (lineage, iterations) = self.lineage();
        format!("{lineage}-{iterations}")
    }

    /// What the key shares with those of longer and shorter runs of the same agent, and the iterations.
    fn lineage(&self) -> (String, usize) {
        let mut task = self.task.clone();
        let iterations = match &mut task {
            Task::Agent(agent) => std::mem::take(&mut agent.iterations),
            _ => 0,
        };
        let all = serde_json::json!([task, self.split.checksum, self.seed, task.sources()]);
        (store::sha256([all.to_string()])[..24].into(), iterations)
    }

    /// The checkpoints in the folder `runs` that are its own or those of shorter runs, the longest run's first.
    fn checkpoints(&self, runs: &Path) -> Vec<PathBuf> {
        let (lineage, wanted) = self.lineage();
        let length = |path: &Path| -> Option<usize> {
            let name = path.file_name()?.to_str()?.strip_prefix(&lineage)?;
            name.strip_prefix('-')?.strip_suffix(".checkpoint")?.parse().ok()
        };
        let files = std::fs::read_dir(runs).into_iter().flatten().flatten().map(|file| file.path());
        let mut found: Vec<_> =
            files.filter(|path| length(path).is_some_and(|n| n <= wanted)).collect();
        found.sort_by_key(|path| std::cmp::Reverse(length(path)));
        found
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
        iterated: &(dyn Fn(usize, &Iteration) + Sync),
    ) -> Result<(), Error> {
        let path = self.path(runs);
        let workspace = Workspace {
            split: &self.split,
            seed: self.seed,
            progress,
            iterated,
            checkpoint_every,
            checkpoint: &path.with_extension("checkpoint"),
            earlier: &self.checkpoints(runs),
        };
        write(&path, &self.task.run(&workspace)?)
    }
}
