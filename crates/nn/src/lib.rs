#![doc = include_str!("../README.md")]

mod adam;
mod backend;
mod embedding;
mod matrix;
mod network;
mod plain;
mod trainer;

pub use backend::Backend;
pub use embedding::{Embedding, EmbeddingTrainer};
pub use kernels::{Entry, Panels, Rows, Scratch, Width, best, softmax};
pub use network::Network;
pub use survey::random;
pub use trainer::Trainer;
pub use {candle_core, candle_nn};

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
    /// The build has CUDA, but the machine has no driver or no card for it.
    #[error("no NVIDIA GPU could be opened: {0}")]
    NoGpu(candle_core::Error),
    /// The loss was not computed from the outputs by candle's operations.
    #[error("the loss does not depend on the network's outputs")]
    Detached,
    /// The outputs are no longer numbers.
    #[error("training diverged\n  Lower `learning_rate`.")]
    Diverged,
}
