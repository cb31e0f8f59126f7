//! The method `zoom`: networks search from the whole site down, and a radio map corrects their belief.

mod fusion;
mod graph;
mod input;
mod kriging;
mod map;
mod method;
mod scorer;

pub use fusion::Fusion;
pub use graph::Graph;
pub use input::Input;
pub use map::{MappedPlace, RadioMap, Row};
pub use method::Zoom;
pub use scorer::Scorer;
