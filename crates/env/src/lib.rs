#![doc = include_str!("../README.md")]

mod action;
mod episode;
mod reward;
mod scaling;
mod search;
mod settings;

pub use action::Action;
pub use episode::{Episode, Outcome, Step};
pub use reward::Reward;
pub use scaling::Scaling;
pub use search::Search;
pub use settings::Settings;
pub use survey::{Bounds, Point, Window};
