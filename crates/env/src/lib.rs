#![doc = include_str!("../README.md")]

mod episode;
mod moves;
mod region;
mod reward;
mod scaling;
mod search;
mod settings;

pub use episode::{Episode, Outcome, Step};
pub use moves::{Action, Moves};
pub use region::{ONE_FLOOR, Region};
pub use reward::{Change, Reward};
pub use scaling::Scaling;
pub use search::Search;
pub use settings::Settings;
pub use survey::{Bounds, Point, Window};
