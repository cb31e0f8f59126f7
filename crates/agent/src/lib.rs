//! The method of Dou et al., "Top-Down Indoor Localization with Wi-Fi Fingerprints using Deep
//! Q-Network": a Q-network learns to shrink a window onto a device.
//!
//! [`Training`] is Algorithm 1. The [`Agent`] that it leaves searches without knowing the answer.
//!
//! ```
//! let survey = survey::Simulation::default().survey(100, 1);
//! let settings = zoomloc_agent::Settings { iterations: 2, ..Default::default() };
//! let agent = settings.fit(&survey, 1)?;
//! let path = agent.search(&survey.records[0].scan, 2.0)?;
//! assert!(path.last().unwrap().radius <= 2.0);
//! # Ok::<(), zoomloc_agent::Error>(())
//! ```

mod agent;
mod episodes;
mod settings;
mod site;
mod tally;
mod training;

pub use agent::Agent;
pub use settings::{Init, NoiseOn, Schedule, Settings};
pub use site::Site;
pub use tally::Means;
pub use training::Training;

/// Why an agent cannot be trained or used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] survey::setting::Invalid),
    /// The scans cannot be indexed.
    #[error(transparent)]
    Knn(#[from] knn_init::Error),
    /// The network failed.
    #[error(transparent)]
    Network(#[from] dqn::Error),
    /// A checkpoint does not fit.
    #[error(transparent)]
    Stored(#[from] store::Error),
    /// The target is out of proportion to the site.
    #[error(
        "the site is {side:.4} units across, which is out of proportion to a target of radius {target}\n  The paper's settings assume metres. Convert the positions, or set `env.target_radius` to half a metre in their units."
    )]
    Units {
        /// The longer side of the site.
        side: f64,
        /// The target's radius.
        target: f64,
    },
}
