use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use datasets::Library;
use rayon::prelude::*;

use crate::curve::Iteration;
use crate::curve_file::Growing;
use crate::event::Event;
use crate::job::Job;
use crate::plan::{Plan, Planner, jobs};
use crate::report::{self, Circumstances};
use crate::tasks::Task;
use crate::turns::Turns;
use crate::{Error, Experiment, Shard, files, models, scan_files, sweep};

/// An experiment whose files are written.
#[derive(Clone, Debug)]
pub struct Finished {
    /// The folder that holds them.
    pub folder: PathBuf,
    /// Its main numbers, by name.
    pub metrics: BTreeMap<String, f64>,
}

/// Runs experiments.
pub struct Runner<'a> {
    /// Where data sets are found.
    pub library: Library,
    /// Whether the simulated building stands in for a data set that cannot be had.
    pub may_simulate: bool,
    /// Each experiment gets a folder in this one.
    pub out: PathBuf,
    /// Where finished runs and checkpoints are kept.
    pub runs: PathBuf,
    /// The time between a run's checkpoints.
    pub checkpoint_every: Duration,
    /// Told of notes and progress.
    pub events: &'a (dyn Fn(Event) + Sync),
}

impl Runner<'_> {
    /// Does the runs that `experiments` need and that are not finished yet, then writes their
    /// figures, numbers and reports.
    pub fn reproduce(&self, experiments: &[Experiment]) -> Result<Vec<Finished>, Error> {
        let started = Instant::now();
        let plans = self.plan(experiments)?;
        let mut watched = Vec::new();
        for plan in plans.iter().filter(|plan| plan.kind.name == "curves") {
            watched.extend(Growing::begin(&plan.runs(&self.runs), &plan.folder(&self.out))?);
        }
        let trained = self.train(&plans, Shard { number: 1, count: 1 }, &watched)?;
        drop(watched);
        let finish = |plan: &Plan| {
            let runs = plan.runs(&self.runs);
            let mut findings = (plan.kind.findings)(&runs)?;
            let swept = sweep::figure(&runs)?
                .map(|figure| (format!("{}-sweep", plan.design.name), sweep::ABOUT.into(), figure));
            findings.more_figures.extend(swept);
            let folder = plan.folder(&self.out);
            let jobs = jobs(std::slice::from_ref(plan));
            let threads = rayon::current_num_threads();
            let fresh = jobs.iter().filter(|job| trained.contains(&job.key())).count();
            let seconds = started.elapsed().as_secs();
            let reused = jobs.len() - fresh;
            let time = format!(
                "The call took {seconds} s on {threads} threads; this experiment needed {fresh} new runs and reused {reused}."
            );
            let circumstances = Circumstances {
                simulated: plan.is_simulated(),
                absent: plan.absent.clone(),
                notes: plan.merged_floors().into_iter().collect(),
                time,
            };
            let [splits, models] = ["splits", "models"].map(|name| folder.join(name));
            let mut written = Vec::new();
            // Once they are there they are kept up, or they would pass for this call's.
            if plan.design.asked.splits || splits.is_dir() {
                written.extend(scan_files::write_splits(&runs, &splits)?);
            }
            written.extend(report::save(&folder, &runs, &findings, &circumstances)?);
            if plan.design.asked.models || models.is_dir() {
                written.extend(models::write(&runs, &models, self.events)?);
            }
            files::remove_earlier(&folder, &written)?;
            Ok(Finished { folder, metrics: findings.metrics.into_iter().collect() })
        };
        plans.iter().map(finish).collect()
    }

    /// Does one shard's share of the runs, and writes nothing else.
    pub fn run_shard(&self, experiments: &[Experiment], shard: Shard) -> Result<(), Error> {
        self.train(&self.plan(experiments)?, shard, &[]).map(drop)
    }

    fn plan(&self, experiments: &[Experiment]) -> Result<Vec<Plan>, Error> {
        let mut planner = Planner::new(&self.library, self.may_simulate, self.events);
        experiments.iter().map(|experiment| planner.plan(experiment)).collect()
    }

    /// Returns the keys of the runs that it did.
    fn train(
        &self,
        plans: &[Plan],
        Shard { number, count }: Shard,
        watched: &[Growing],
    ) -> Result<HashSet<String>, Error> {
        // Shards divide all runs, finished or not, so that they agree whenever each starts.
        let share: Vec<&Job> = jobs(plans).into_iter().skip(number - 1).step_by(count).collect();
        let waiting: Vec<&Job> =
            share.iter().copied().filter(|job| job.result(&self.runs).is_err()).collect();
        (self.events)(Event::Note(format!(
            "runs to do: {}; finished before: {}",
            waiting.len(),
            share.len() - waiting.len()
        )));
        let total = waiting.iter().map(|job| job.cost()).sum::<f64>();
        let done = Mutex::new(vec![0.0; waiting.len()]);
        let cores = rayon::current_num_threads();
        // Runs that report their time must not wait for their turn.
        let may_wait = waiting.iter().all(|job| matches!(job.task, Task::Agent(_)));
        let rounds = (waiting.len() / cores).max(1);
        let at_once = if may_wait { waiting.len().div_ceil(rounds) } else { cores };
        let turns = Turns::new(waiting.len(), cores);
        let run = |(index, job): (usize, &&Job)| {
            let key = job.key();
            let progress = |share: f64| {
                let mut done = done.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
                done[index] = share * job.cost() / total;
                (self.events)(Event::Progress(done.iter().sum()));
                drop(done);
                turns.take(index, Some(share));
            };
            let iterated = |before: usize, iteration: &Iteration| {
                watched.iter().for_each(|file| file.add(&key, before, iteration));
                if let Some(figures) = iteration.describe(before) {
                    (self.events)(Event::Figures(format!("{}, {figures}", job.name)));
                }
            };
            // A pool of its own keeps a run from taking up another while it waits for its parts,
            // which would spoil its timing and hold both in memory.
            let pool = pool(cores.div_ceil(waiting.len()))?;
            let work = || job.run(&self.runs, self.checkpoint_every, &progress, &iterated);
            let outcome = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
            turns.take(index, None);
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            done.lock().unwrap_or_else(|poisoned| poisoned.into_inner())[index] =
                job.cost() / total;
            Ok(key)
        };
        pool(at_once.max(1))?.install(|| waiting.iter().enumerate().par_bridge().map(run).collect())
    }
}

fn pool(threads: usize) -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::in_file("threads", error))
}
