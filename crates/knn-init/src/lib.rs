#![doc = include_str!("../README.md")]

mod error;
mod inverted;
mod metric;
mod model;
mod neighbours;
mod settings;
mod tree;

pub use error::Error;
pub use inverted::Inverted;
pub use metric::{Distance, Scale};
pub use model::{Fingerprint, Model};
pub use neighbours::{Neighbour, Neighbours};
pub use settings::{Index, Settings, Weights};
pub use survey::setting::Invalid;
pub use survey::{Point, Reading, Scan, Survey, Window};
