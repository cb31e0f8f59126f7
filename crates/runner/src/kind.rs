//! What a kind of experiment is. Each is one file in `kinds/`, which defines a [`Kind`].

use crate::Error;
use crate::design::Setup;
use crate::findings::Findings;
use crate::runs::Runs;
use crate::tasks::Task;

#[derive(Debug)]
pub(crate) struct Kind {
    /// The `kind` of an experiment file.
    pub name: &'static str,
    /// Whether it compares data sets, and so does without those that are missing.
    pub compares_sets: bool,
    /// The keys that it reads itself. Those of `agent` and `locator` follow from its tasks.
    pub reads: &'static [&'static str],
    /// The runs that a series needs for each seed.
    pub tasks: fn(&Setup) -> Vec<Task>,
    /// What it makes of them.
    pub findings: fn(&Runs) -> Result<Findings, Error>,
}

impl Kind {
    /// A kind that needs one trained agent for each series and seed.
    pub const fn of_agents(
        name: &'static str,
        findings: fn(&Runs) -> Result<Findings, Error>,
    ) -> Self {
        Self {
            name,
            compares_sets: false,
            reads: &[],
            tasks: |setup| vec![Task::Agent(setup.agent.clone())],
            findings,
        }
    }

    /// A kind that needs one calibrated method for each series and seed.
    pub const fn of_methods(
        name: &'static str,
        findings: fn(&Runs) -> Result<Findings, Error>,
    ) -> Self {
        let tasks = |setup: &Setup| vec![Task::method(setup)];
        Self { name, compares_sets: true, reads: &[], tasks, findings }
    }
}
