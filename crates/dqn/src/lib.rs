#![doc = include_str!("../README.md")]

mod adam;
mod backend;
mod kernels;
mod learner;
mod loss;
mod matrix;
mod network;
mod plain;
mod replay;
mod rows;
mod settings;
mod table;
mod trainer;

pub use backend::Backend;
pub use kernels::Width;
pub use learner::{Learner, best};
pub use loss::softmax;
pub use network::{Network, Scratch};
pub use replay::{Replay, Transition};
pub use rows::{Entry, Rows};
pub use settings::{Settings, Target};
pub use survey::random;
pub use table::{Table, TableTrainer};
pub use trainer::Trainer;

/// Why a network cannot be built, run or loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// candle refused.
    #[error(transparent)]
    Candle(#[from] candle_core::Error),
    /// Stored weights do not fit.
    #[error(transparent)]
    Stored(#[from] store::Error),
    /// The layers cannot make a network.
    #[error("a network needs an input and an output, and no empty layer")]
    Widths,
    /// The backend is not available here.
    #[error("{0}")]
    Unavailable(&'static str),
    /// The outputs are no longer numbers.
    #[error("training diverged\n  Lower `learning_rate`.")]
    Diverged,
}
