//! The methods `paper` and `dqn`: what an agent sees, and how it searches. Training adds noise to the same state.

mod observer;
mod search;
mod state;

pub use observer::{Hint, Observer, Rules, Senses, alike_at_places};
pub use search::{Beam, Policy};
