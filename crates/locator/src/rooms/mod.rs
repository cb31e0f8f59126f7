//! Which room a scan was taken in: read from its belief where the survey has positions, and by a classifier
//! where it has rooms alone.

mod changes;
mod classifier;
mod confusion;
mod linear;
mod of_places;
mod trees;
mod votes;

pub use changes::RoomChanges;
pub(crate) use classifier::Classifier;
pub use confusion::RoomFigures;
pub(crate) use of_places::RoomMap;
use survey::{Label, Level};

/// A room, and the level that it is on. Two floors may each have a bathroom.
pub type Room = (Level, Label);
