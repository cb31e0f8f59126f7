//! From experiments to the runs that they need, given the data that can be had.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use datasets::Library;

use crate::data::{SIMULATED, SITES};
use crate::design::{Design, Series};
use crate::event::Event;
use crate::job::Job;
use crate::kind::Kind;
use crate::loader::Loader;
use crate::runs::{Replicate, Runs};
use crate::tasks::Task;
use crate::{Error, Experiment, sites};

/// Why each data set cannot be had, by name.
type Absent = BTreeMap<String, ingest::Error>;

/// An experiment with its data at hand.
pub(crate) struct Plan {
    pub kind: &'static Kind,
    pub design: Design,
    pub replicates: Vec<Replicate>,
    /// The data that is left out, each with its reason.
    pub absent: Vec<String>,
}

impl Plan {
    pub fn is_simulated(&self) -> bool {
        self.design.series.iter().any(|series| series.setup.data.source() == SIMULATED)
    }

    pub fn runs<'a>(&'a self, folder: &'a Path) -> Runs<'a> {
        Runs { design: &self.design, replicates: &self.replicates, folder }
    }

    /// Its folder within `out`.
    pub fn folder(&self, out: &Path) -> PathBuf {
        let suffix = if self.is_simulated() { "-simulated" } else { "" };
        out.join(format!("{}{suffix}", self.design.name))
    }

    /// Says so if an agent that cannot find floors is given several.
    pub fn merged_floors(&self) -> Option<String> {
        let floors = |job: &Job| match &job.task {
            Task::Agent(agent) if !agent.env.moves.find_floors() => {
                let levels = job.split.train.levels().into_iter();
                levels.map(|level| level.floor).collect::<HashSet<_>>().len()
            }
            _ => 1,
        };
        let most =
            self.replicates.iter().flat_map(|replicate| &replicate.jobs).map(floors).max()?;
        (most > 1).then(|| format!(
            "The scans lie on {most} floors, which are merged: errors are as seen from above. `data.floor` keeps one floor, and `agent.env.moves = \"bisection-3d\"` finds the floor"
        ))
    }
}

/// Plans experiments one after the other, and reads each file once.
pub(crate) struct Planner<'a> {
    library: &'a Library,
    may_simulate: bool,
    events: &'a dyn Fn(Event),
    loader: Loader<'a>,
    /// A download that has failed once is not waited for again.
    failed: Absent,
}

impl<'a> Planner<'a> {
    pub fn new(library: &'a Library, may_simulate: bool, events: &'a dyn Fn(Event)) -> Self {
        Self {
            library,
            may_simulate,
            events,
            loader: Loader::new(library, events),
            failed: Absent::new(),
        }
    }

    pub fn plan(&mut self, Experiment { kind, design }: &Experiment) -> Result<Plan, Error> {
        let mut plan =
            Plan { kind, design: design.clone(), replicates: Vec::new(), absent: Vec::new() };
        if !design.unread.is_empty() {
            let keys = design.unread.join("`, `");
            self.note(format!(
                "warning: {}: the kind `{}` does not read `{keys}`",
                design.name, kind.name
            ));
        }
        for key in &design.replaced {
            self.note(format!("warning: {}: --quick gives every series the same `{key}`\n  The table `quick` says what it changes.", design.name));
        }
        self.find_sites(&mut plan)?;
        let absent = self.absent(&plan.design)?;
        self.do_without(&mut plan, absent)?;
        plan.replicates = self.replicates(&plan)?;
        if let Some(merged) = plan.merged_floors() {
            self.note(format!("warning: {}: {merged}", design.name));
        }
        Ok(plan)
    }

    fn note(&self, text: impl ToString) {
        (self.events)(Event::Note(text.to_string()));
    }

    /// Makes a series on `sites` one series for each of them.
    fn find_sites(&mut self, plan: &mut Plan) -> Result<(), Error> {
        for series in std::mem::take(&mut plan.design.series) {
            let on_sites = series.setup.data.set.as_deref() == Some(SITES);
            match on_sites.then(|| sites::find(self.library, &series.setup.data)).transpose() {
                Ok(Some(sites)) => {
                    plan.absent = sites
                        .without_positions
                        .iter()
                        .map(|site| format!("{site}, which has no positions"))
                        .collect();
                    plan.design.series.extend(sites.data.into_iter().map(|data| {
                        let mut on_site = Series {
                            name: format!("{}, {}", series.name, data.source()),
                            ..series.clone()
                        };
                        on_site.setup.data = data;
                        on_site
                    }));
                    continue;
                }
                Err(Error::Data(error)) if error.unavailable => self.fail(SITES.into(), error),
                found => drop(found?),
            }
            plan.design.series.push(series);
        }
        Ok(())
    }

    fn fail(&mut self, source: String, error: ingest::Error) {
        if self.may_simulate && !self.failed.contains_key(&source) {
            self.note(&error);
        }
        self.failed.insert(source, error);
    }

    fn absent(&mut self, design: &Design) -> Result<Absent, Error> {
        let mut absent = Absent::new();
        for data in design.series.iter().map(|series| &series.setup.data) {
            let source = data.source();
            if !self.failed.contains_key(&source) {
                match self.loader.split(data, design.seeds[0]) {
                    Err(Error::Data(error)) if error.unavailable => {
                        self.fail(source.clone(), error)
                    }
                    loaded => drop(loaded?),
                }
            }
            absent.extend(self.failed.get(&source).map(|error| (source, error.clone())));
        }
        Ok(absent)
    }

    /// Leaves the `absent` sets out of an experiment on many. Any other goes to the simulated building.
    fn do_without(&self, plan: &mut Plan, absent: Absent) -> Result<(), Error> {
        let Some(error) = absent.values().next() else { return Ok(()) };
        let is_present = |series: &Series| !absent.contains_key(&series.setup.data.source());
        if plan.kind.compares_sets && plan.design.series.iter().any(is_present) {
            plan.design.series.retain(is_present);
            plan.absent
                .extend(absent.keys().map(|set| format!("{set}, which is not on this machine")));
            return Ok(());
        }
        // The simulation has no second building to leave unsurveyed.
        let needs_two = plan.design.series.iter().any(|s| s.setup.data.unsurveyed.is_some());
        if !self.may_simulate || needs_two {
            return Err(error.clone().into());
        }
        self.note(format!("{} runs on the simulated building instead", plan.design.name));
        plan.design.simulate();
        Ok(())
    }

    fn replicates(&mut self, Plan { kind, design, .. }: &Plan) -> Result<Vec<Replicate>, Error> {
        let mut replicates = Vec::new();
        let mut first_with = HashMap::new();
        for series in &design.series {
            let first = replicates.len();
            for &seed in design.seeds_of(series) {
                let split = self.loader.split(&series.setup.data, seed)?;
                let job = |task| Job {
                    name: format!("{}, seed {seed}", series.name),
                    task,
                    split: split.clone(),
                    seed,
                };
                let jobs = (kind.tasks)(&series.setup).into_iter().map(job).collect();
                replicates.push(Replicate { jobs, split, seed });
            }
            let Replicate { jobs, split, .. } = &replicates[first];
            let work = (split.checksum.clone(), jobs.iter().map(Job::key).collect::<Vec<_>>());
            if let Some(twin) = first_with.insert(work, &series.name) {
                self.note(format!(
                    "note: `{twin}` and `{}` differ in nothing that this kind of experiment reads",
                    series.name
                ));
            }
        }
        Ok(replicates)
    }
}

/// The distinct runs of `plans`, longest first.
pub(crate) fn jobs(plans: &[Plan]) -> Vec<&Job> {
    let mut seen = HashSet::new();
    let all = plans.iter().flat_map(|plan| &plan.replicates).flat_map(|replicate| &replicate.jobs);
    let mut jobs: Vec<&Job> = all.filter(|job| seen.insert(job.key())).collect();
    jobs.sort_by(|a, b| b.cost().total_cmp(&a.cost()));
    jobs
}
