#![doc = include_str!("../README.md")]

mod agent;
mod episodes;
mod problems;
mod settings;
mod site;
mod tally;
mod training;

pub use agent::Agent;
pub use problems::Problem;
pub use runtime::paper::Beam;
pub use settings::{Init, Lengths, Neighbours, NoiseOn, Schedule, Settings};
pub use site::Site;
pub use tally::Means;
pub use training::Training;
pub use {augment, dqn, env, survey};

/// Why an agent cannot be trained or used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] survey::setting::Invalid),
    /// The scans cannot be indexed or searched.
    #[error(transparent)]
    Search(#[from] runtime::Error),
    /// The head is of a kind that a model cannot hold.
    #[error(
        "a model holds plain layers, so the head that gives Q must be linear\n  Experiments on `agent` take any head."
    )]
    Head,
    /// The network failed.
    #[error(transparent)]
    Network(#[from] dqn::Error),
    /// A checkpoint does not fit.
    #[error(transparent)]
    Stored(#[from] store::Error),
    /// The target is out of proportion to the site.
    #[error(
        "the site is {side:.4} units across, which is out of proportion to a target of radius {target}\n  The paper's settings assume metres. Convert the positions, or set `env.target_radius` to half a metre in their units.\n  If buildings lie kilometres apart, train a model for each, or use the method `dqn` or `zoom`."
    )]
    Units {
        /// The longer side of the site.
        side: f64,
        /// The target's radius.
        target: f64,
    },
}
