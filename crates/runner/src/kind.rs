//! What a kind of experiment is. Each is one file in `kinds/`, which defines a [`Kind`].

use crate::Error;
use crate::design::Setup;
use crate::findings::Findings;
use crate::runs::Runs;
use crate::tasks::Task;

/// Which table of an experiment file a kind trains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trains {
    Nothing,
    Agent,
    /// Such a kind compares data sets, and does without those that are missing.
    Locator,
}

#[derive(Debug)]
pub(crate) struct Kind {
    /// The `kind` of an experiment file.
    pub name: &'static str,
    pub trains: Trains,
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
            trains: Trains::Agent,
            tasks: |setup| vec![Task::Agent(setup.agent.clone())],
            findings,
        }
    }

    /// A kind that needs one calibrated method for each series and seed.
    pub const fn of_methods(
        name: &'static str,
        findings: fn(&Runs) -> Result<Findings, Error>,
    ) -> Self {
        let tasks = |setup: &Setup| {
            vec![Task::Method { settings: setup.locator.clone().into(), tune_knn: setup.tune_knn }]
        };
        Self { name, trains: Trains::Locator, tasks, findings }
    }
}
