//! A top-down search that generalises beyond the surveyed places.
//!
//! A network scores the moves of a shrinking window, as in the paper, but learns from every move at
//! once and from scans altered as time and other devices alter them. A beam follows the likeliest
//! windows down. The radio map around them then corrects the answer by kriging, and the search's
//! path ends there. `docs/zoom.md` has the method and what each part buys.
//!
//! ```
//! let survey = survey::Simulation::default().survey(500, 1);
//! let settings = zoomloc_zoom::Settings { networks: 1, steps: Some(50), ..Default::default() };
//! let answer = settings.fit(&survey, 1)?.locate(&survey.records[0].scan)?.unwrap();
//! assert_eq!(answer.path.last().unwrap().centre, answer.position);
//! # Ok::<(), zoomloc_zoom::Error>(())
//! ```

mod augment;
mod map;
mod model;
mod scorer;
mod settings;
mod site;
mod training;
mod tree;

pub use model::{Answer, Model};
pub use settings::Settings;

/// Why a model cannot be trained or used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] survey::setting::Invalid),
    /// The network failed.
    #[error(transparent)]
    Network(#[from] dqn::Error),
    /// A stored model does not fit.
    #[error(transparent)]
    Stored(#[from] store::Error),
    /// There is nothing to learn from.
    #[error("no training scan heard any access point")]
    Empty,
    /// The progress callback asked to stop.
    #[error("training was stopped")]
    Stopped,
}
