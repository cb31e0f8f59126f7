//! From experiments to the runs that they need, given the data that can be had.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::data::SIMULATED;
use crate::experiment::Series;
use crate::job::Job;
use crate::kinds::{Kind, Trial};
use crate::loader::Loader;
use crate::{Error, Event, Experiment, Runner};

/// Why each data set cannot be had, by name.
type Absent = BTreeMap<String, ingest::Error>;

/// An experiment with its data at hand.
pub(crate) struct Plan {
    pub experiment: Experiment,
    pub trials: Vec<Trial>,
    /// The data sets that are left out.
    pub absent: Vec<String>,
}

impl Plan {
    pub fn is_simulated(&self) -> bool {
        self.experiment.series.iter().any(|series| series.setup.data.source() == SIMULATED)
    }
}

impl Runner<'_> {
    pub(crate) fn plan(&self, experiments: &[Experiment]) -> Result<Vec<Plan>, Error> {
        let (mut loader, mut failed) = (Loader::new(&self.library, self.events), Absent::new());
        let plan = |experiment: &Experiment| {
            let mut experiment = experiment.clone();
            let absent = self.absent(&experiment, &mut loader, &mut failed)?;
            let absent = self.do_without(&mut experiment, absent)?;
            Ok(Plan { trials: self.trials(&experiment, &mut loader)?, experiment, absent })
        };
        experiments.iter().map(plan).collect()
    }

    fn note(&self, text: impl ToString) {
        (self.events)(Event::Note(text.to_string()));
    }

    /// A download that has `failed` once is not waited for again.
    fn absent(
        &self,
        experiment: &Experiment,
        loader: &mut Loader,
        failed: &mut Absent,
    ) -> Result<Absent, Error> {
        let mut absent = Absent::new();
        for data in experiment.series.iter().map(|series| &series.setup.data) {
            let source = data.source();
            if !failed.contains_key(&source) {
                match loader.split(data, experiment.seeds[0]) {
                    Err(Error::Data(error)) if error.unavailable => {
                        if self.may_simulate {
                            self.note(&error);
                        }
                        failed.insert(source.clone(), error);
                    }
                    loaded => drop(loaded?),
                }
            }
            absent.extend(failed.get(&source).map(|error| (source, error.clone())));
        }
        Ok(absent)
    }

    /// Leaves the `absent` sets out of an experiment on many, and returns their names. Any other
    /// experiment goes to the simulated building.
    fn do_without(
        &self,
        experiment: &mut Experiment,
        absent: Absent,
    ) -> Result<Vec<String>, Error> {
        let Some(error) = absent.values().next() else { return Ok(Vec::new()) };
        let is_present = |series: &Series| !absent.contains_key(&series.setup.data.source());
        if matches!(experiment.kind, Kind::Suite | Kind::Ablation)
            && experiment.series.iter().any(is_present)
        {
            experiment.series.retain(is_present);
            return Ok(absent.into_keys().collect());
        }
        // The simulation has no second building to leave unsurveyed.
        let needs_two = experiment.series.iter().any(|s| s.setup.data.unsurveyed.is_some());
        if !self.may_simulate || needs_two {
            return Err(error.clone().into());
        }
        self.note(format!("{} runs on the simulated building instead", experiment.name));
        experiment.simulate();
        Ok(Vec::new())
    }

    fn trials(&self, experiment: &Experiment, loader: &mut Loader) -> Result<Vec<Trial>, Error> {
        let (mut trials, mut first_with) = (Vec::new(), HashMap::new());
        for series in &experiment.series {
            let first = trials.len();
            for &seed in experiment.seeds_of(series) {
                let split = loader.split(&series.setup.data, seed)?;
                let job = |task| Job { task, split: split.clone(), seed };
                let jobs = experiment.kind.tasks(&series.setup).into_iter().map(job).collect();
                trials.push(Trial { jobs, split, seed });
            }
            let Trial { jobs, split, .. } = &trials[first];
            let work = (split.checksum.clone(), jobs.iter().map(Job::key).collect::<Vec<_>>());
            if let Some(twin) = first_with.insert(work, &series.name) {
                self.note(format!(
                    "note: `{twin}` and `{}` differ in nothing that this kind of experiment reads",
                    series.name
                ));
            }
        }
        Ok(trials)
    }
}

/// The distinct runs of `plans`, longest first.
pub(crate) fn jobs(plans: &[Plan]) -> Vec<&Job> {
    let mut seen = HashSet::new();
    let all = plans.iter().flat_map(|plan| &plan.trials).flat_map(|trial| &trial.jobs);
    let mut jobs: Vec<&Job> = all.filter(|job| seen.insert(job.key())).collect();
    jobs.sort_by(|a, b| b.cost().total_cmp(&a.cost()));
    jobs
}
