//! Deep Q-learning on candle. It knows nothing about radio.
//!
//! A [`Network`] is fully connected layers over candle `Var`s, and a [`Trainer`] moves it along the
//! loss gradient that its caller supplies. [`Backend::Plain`] does that with candle's own operations
//! and autograd: it is the reference, and what a GPU runs. [`Backend::Tuned`] works on the same
//! tensors with kernels that skip zeros. A [`Learner`] adds replay and the Q-learning target.
//!
//! ```
//! use zoomloc_dqn::{Backend, Network, Rows, Trainer};
//!
//! let mut random = survey::random::stream(1, "example", 0);
//! let mut network = Network::new(&[2, 32, 1], Backend::Tuned, &mut random)?;
//! let mut trainer = Trainer::new(&network, 0.0)?;
//! let mut input = Rows::default();
//! input.push([(0, 1.0), (1, -1.0)]);
//! for _ in 0..300 {
//!     let error = trainer.forward(&network, &input, &mut random)?[0] - 7.0;
//!     trainer.descend(&mut network, &[2.0 * error], 0.01)?;
//! }
//! assert!((network.predict(&input, &mut Default::default())?[0] - 7.0).abs() < 0.01);
//! # Ok::<(), zoomloc_dqn::Error>(())
//! ```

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
    /// The backend is not available here.
    #[error("{0}")]
    Unavailable(&'static str),
    /// The outputs are no longer numbers.
    #[error("training diverged\n  Lower `learning_rate`.")]
    Diverged,
}
