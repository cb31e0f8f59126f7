//! What runs compute. `build.rs` hashes these files, so a change here retrains.

pub(crate) mod along;
pub(crate) mod answers;
pub(crate) mod method;
mod paper;
pub(crate) mod reliability;
pub(crate) mod rivals;
mod tuning;

use serde::Serialize;
use store::Archive;

use crate::Error;
use crate::design::Setup;
use crate::workspace::Workspace;

/// What a run computes.
#[derive(Clone, Debug, Serialize)]
pub(crate) enum Task {
    /// The paper's agent, with its curves.
    Agent(agent::Settings),
    /// A regressor and a grid classifier of that agent's size.
    Rivals(agent::Settings),
    /// A calibrated method, measured on the test scans.
    Method { settings: Box<locator::Settings>, tune_knn: bool },
    /// A method without calibration, measured on the test scans.
    Bare(Box<locator::Settings>),
}

impl Task {
    pub fn method(setup: &Setup) -> Self {
        Self::Method { settings: setup.locator.clone().into(), tune_knn: setup.tune_knn }
    }

    /// The keys of an experiment file that decide what it computes.
    pub fn reads(&self) -> Vec<&'static str> {
        let own: &[&str] = match self {
            Self::Agent(_) | Self::Rivals(_) => return vec!["agent"],
            Self::Method { settings, .. } | Self::Bare(settings) => match settings.method {
                locator::Method::Zoom => &["locator.zoom"],
                locator::Method::Paper => &["agent", "locator.paper", "locator.knn"],
                locator::Method::Dqn => &["locator.dqn", "locator.knn"],
                locator::Method::Knn => &["locator.knn"],
            },
        };
        [&["locator.method", "locator.missing", "tune_knn"], own].concat()
    }

    /// Its settings, as TOML.
    pub fn describe(&self) -> Result<String, toml::ser::Error> {
        match self {
            Self::Agent(settings) | Self::Rivals(settings) => toml::to_string(settings),
            Self::Method { settings, .. } | Self::Bare(settings) => {
                let mut table = toml::Table::try_from(settings)?;
                let read = self.reads();
                table.retain(|key, _| read.contains(&&*format!("locator.{key}")));
                toml::to_string(&table)
            }
        }
    }

    pub fn run(&self, workspace: &Workspace) -> Result<Archive, Error> {
        match self {
            Self::Agent(settings) => paper::train(settings, workspace),
            Self::Rivals(settings) => rivals::train(settings, workspace),
            Self::Method { settings, tune_knn } => {
                method::calibrated(settings, *tune_knn, workspace)
            }
            Self::Bare(settings) => method::bare(settings, workspace),
        }
    }

    /// A hash of the sources that compute it.
    pub fn sources(&self) -> &'static str {
        match self {
            Self::Agent(_) | Self::Rivals(_) => env!("PAPER_SOURCES"),
            Self::Method { .. } | Self::Bare(_) => env!("METHOD_SOURCES"),
        }
    }

    /// Roughly how many seconds it takes on so many `scans`, to weigh progress and to start long runs first.
    pub fn cost(&self, scans: f64) -> f64 {
        match self {
            Self::Agent(agent) => {
                let episodes = agent.episodes.map_or(scans, |episodes| episodes as f64);
                agent.iterations as f64 * episodes * (3e-5 + 4e-3 / agent.schedule.pace().1 as f64)
            }
            Self::Rivals(agent) => agent.iterations as f64 * scans * 6e-6,
            Self::Method { settings, .. } | Self::Bare(settings)
                if settings.method == locator::Method::Knn =>
            {
                1.0
            }
            Self::Method { .. } => 60.0,
            Self::Bare(_) => 10.0,
        }
    }
}
