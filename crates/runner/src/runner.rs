use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use ingest::datasets::Library;
use rayon::prelude::*;

use crate::data::Loader;
use crate::job::Job;
use crate::kinds::{Kind, Runs, Trial};
use crate::report::{self, Circumstances};
use crate::{Error, Experiment};

/// Share `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, count): (&str, &str)| {
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N, with K from 1 to N")
    }
}

/// What a [`Runner`] tells while it works.
#[derive(Debug)]
pub enum Event {
    /// Something for the user to know.
    Note(String),
    /// The share of the training that is done.
    Progress(f64),
}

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

/// An experiment with its data at hand.
struct Plan {
    experiment: Experiment,
    trials: Vec<Trial>,
    simulated: bool,
    absent: Vec<String>,
}

impl Runner<'_> {
    /// Does the runs that `experiments` need and that are not finished yet, then writes their
    /// figures, numbers and reports.
    pub fn reproduce(&self, experiments: &[Experiment]) -> Result<Vec<Finished>, Error> {
        let started = Instant::now();
        let plans = self.plan(experiments)?;
        let trained = self.train(&plans, Shard { number: 1, count: 1 })?;
        let finish = |plan: &Plan| {
            let runs =
                Runs { experiment: &plan.experiment, trials: &plan.trials, folder: &self.runs };
            let findings = plan.experiment.kind.findings(&runs)?;
            let suffix = if plan.simulated { "-simulated" } else { "" };
            let folder = self.out.join(format!("{}{suffix}", plan.experiment.name));
            let (jobs, threads) = (jobs(std::slice::from_ref(plan)), rayon::current_num_threads());
            let fresh = jobs.iter().filter(|job| trained.contains(&job.key())).count();
            let (seconds, reused) = (started.elapsed().as_secs(), jobs.len() - fresh);
            let time = format!(
                "The call took {seconds} s on {threads} threads; this experiment needed {fresh} new runs and reused {reused}."
            );
            let circumstances =
                Circumstances { simulated: plan.simulated, absent: plan.absent.clone(), time };
            report::save(&folder, &runs, &findings, &circumstances)?;
            Ok(Finished { folder, metrics: findings.metrics.into_iter().collect() })
        };
        plans.iter().map(finish).collect()
    }

    /// Does one shard's share of the runs, and writes nothing else.
    pub fn run_shard(&self, experiments: &[Experiment], shard: Shard) -> Result<(), Error> {
        self.train(&self.plan(experiments)?, shard).map(drop)
    }

    fn plan(&self, experiments: &[Experiment]) -> Result<Vec<Plan>, Error> {
        let (mut loader, mut told, mut plans) =
            (Loader::new(&self.library), BTreeMap::new(), Vec::new());
        for experiment in experiments {
            let mut experiment = experiment.clone();
            let mut absent = BTreeMap::new();
            for series in &experiment.series {
                let source = series.setup.data.source();
                // A download that failed once is not waited for again.
                let loaded = told.get(&source).cloned().map_or_else(
                    || loader.split(&series.setup.data, experiment.seeds[0]),
                    |e| Err(Error::Data(e)),
                );
                match loaded {
                    Err(Error::Data(error)) if error.unavailable => {
                        if told.insert(source.clone(), error.clone()).is_none() && self.may_simulate
                        {
                            (self.events)(Event::Note(error.to_string()));
                        }
                        absent.insert(source, error);
                    }
                    loaded => drop(loaded?),
                }
            }
            let is_absent = |series: &crate::experiment::Series| {
                absent.contains_key(&series.setup.data.source())
            };
            let partial = matches!(experiment.kind, Kind::Suite | Kind::Ablation)
                && !experiment.series.iter().all(is_absent);
            if partial {
                experiment.series.retain(|series| !is_absent(series));
            } else if let Some(error) = absent.values().next() {
                if !self.may_simulate {
                    return Err(error.clone().into());
                }
                (self.events)(Event::Note(format!(
                    "{} runs on the simulated building instead",
                    experiment.name
                )));
                experiment.simulate();
            }
            let mut trials = Vec::new();
            for (series, seed) in experiment.series.iter().flat_map(|series| {
                experiment.seeds_of(series).iter().map(move |&seed| (series, seed))
            }) {
                let split = loader.split(&series.setup.data, seed)?;
                let jobs = experiment.kind.tasks(&series.setup).into_iter().map(|task| Job {
                    task,
                    split: split.clone(),
                    seed,
                });
                trials.push(Trial { jobs: jobs.collect(), split, seed });
            }
            let simulated =
                experiment.series.iter().any(|series| series.setup.data.source() == "simulated");
            plans.push(Plan {
                experiment,
                trials,
                simulated,
                absent: if partial { absent.into_keys().collect() } else { Vec::new() },
            });
        }
        Ok(plans)
    }

    /// Returns the keys of the runs that it did.
    fn train(
        &self,
        plans: &[Plan],
        Shard { number, count }: Shard,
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
        let (total, done) = (
            waiting.iter().map(|job| job.cost()).sum::<f64>(),
            Mutex::new(vec![0.0; waiting.len()]),
        );
        let run = |(index, job): (usize, &&Job)| {
            let progress = |share: f64| {
                let mut done = done.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
                done[index] = share * job.cost() / total;
                (self.events)(Event::Progress(done.iter().sum()));
            };
            // A pool of its own keeps a run from taking up another while it waits for its parts,
            // which would spoil its timing and hold both in memory.
            let threads = rayon::current_num_threads().div_ceil(waiting.len());
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .map_err(|error| Error::in_file("threads", error))?;
            std::thread::scope(|scope| {
                scope
                    .spawn(|| {
                        pool.install(|| job.run(&self.runs, self.checkpoint_every, &progress))
                    })
                    .join()
            })
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            progress(1.0);
            Ok(job.key())
        };
        waiting.iter().enumerate().par_bridge().map(run).collect()
    }
}

/// The distinct runs of `plans`, longest first.
fn jobs(plans: &[Plan]) -> Vec<&Job> {
    let mut seen = HashSet::new();
    let all = plans.iter().flat_map(|plan| &plan.trials).flat_map(|trial| &trial.jobs);
    let mut jobs: Vec<&Job> = all.filter(|job| seen.insert(job.key())).collect();
    jobs.sort_by(|a, b| b.cost().total_cmp(&a.cost()));
    jobs
}
