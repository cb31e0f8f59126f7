#![doc = include_str!("../README.md")]

mod head;
mod learner;
mod replay;
mod settings;
mod update;

pub use learner::Learner;
pub use nn::{Backend, Entry, Error, Network, Rows, Scratch, Trainer, best, random};
pub use replay::{Replay, Transition};
pub use settings::{Loss, Settings, Target};
