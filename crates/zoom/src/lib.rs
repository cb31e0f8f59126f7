#![doc = include_str!("../README.md")]

mod map;
mod model;
pub mod rooms;
mod settings;
mod shipped;
mod training;
mod trees;
mod windows;

pub use model::{Answer, Model};
pub use settings::Settings;
pub use shipped::MATCHER_KIND;
pub use {belief, survey};

/// Why a model cannot be trained or used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] survey::setting::Invalid),
    /// The network failed.
    #[error(transparent)]
    Network(#[from] nn::Error),
    /// There is nothing to learn from.
    #[error("no training scan heard any access point")]
    Empty,
    /// The progress callback asked to stop.
    #[error("training was stopped")]
    Stopped,
}
