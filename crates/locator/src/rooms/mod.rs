//! Which room a scan was taken in: read from its belief where the survey has positions, and by a classifier
//! where it has rooms alone.

mod changes;
mod classifier;
mod confusion;
mod linear;
mod of_places;
mod trees;
mod votes;

use std::collections::HashMap;

pub use changes::RoomChanges;
pub(crate) use classifier::Classifier;
pub use confusion::RoomFigures;
pub(crate) use of_places::RoomMap;
use survey::{Label, Level};

/// A room, and the level that it is on. Two floors may each have a bathroom.
pub type Room = (Level, Label);

/// The distinct rooms of `all` in the order in which they first come, and each one's number among them.
pub(crate) fn numbered(all: impl Iterator<Item = Room>) -> (Vec<Room>, Vec<usize>) {
    let (mut rooms, mut numbers) = (Vec::new(), HashMap::new());
    let number = |room: Room| {
        *numbers.entry(room).or_insert_with_key(|room| {
            rooms.push(room.clone());
            rooms.len() - 1
        })
    };
    let numbers = all.map(number).collect();
    (rooms, numbers)
}
