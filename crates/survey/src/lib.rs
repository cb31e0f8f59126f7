#![doc = include_str!("../README.md")]

mod damage;
mod fillers;
mod frame;
mod geometry;
mod names;
mod nearby;
pub mod random;
mod scan;
mod score;
pub mod setting;
mod simulation;
pub mod split;
mod survey;

pub use damage::Damage;
pub use fillers::Fillers;
pub use frame::{Frame, LatLon};
pub use geometry::{Bounds, Point, Window};
pub use names::{AccessPoints, Spellings, address, label, numbered, opts_out};
pub use nearby::Nearby;
pub use scan::{FLOOR_DBM, Reading, Scan};
pub use score::{Score, mean, quantile};
pub use simulation::Simulation;
pub use survey::{Label, Level, Mismatch, Place, Record, Survey, Tags};
