#![doc = include_str!("../README.md")]

mod changes;
mod comparison;
mod evaluation;
mod nearest;
mod predictions;
mod rooms;
mod rules;
mod summary;

pub use changes::RoomChanges;
pub use comparison::{Comparison, side_by_side};
pub use evaluation::Evaluation;
pub use predictions::Unmatched;
pub use rooms::{RoomFigures, RoomNames};
pub use rules::Rule;
pub use summary::Summary;
pub use survey;
