#![doc = include_str!("../README.md")]

mod builder;
mod damage;
mod frame;
mod geometry;
mod markers;
mod names;
mod nearby;
mod propagation;
pub mod random;
mod recording;
mod scan;
mod score;
pub mod setting;
mod simulation;
pub mod split;
pub mod stale;
mod survey;
mod time;
mod walks;

pub use builder::{Built, ScanBuilder};
pub use damage::Damage;
pub use frame::{Frame, LatLon};
pub use geometry::{Bounds, Point, Window};
pub use markers::{Doubt, Markers, NotDbm};
pub use names::{AccessPoints, Spellings, address, beacon, label, numbered, opts_out};
pub use nearby::{Nearby, usual_gap};
pub use recording::{Observation, Prediction, Recording, Truth};
pub use scan::{FLOOR_DBM, Reading, Scan, Tags};
pub use score::{Score, mean, quantile};
pub use simulation::Simulation;
pub use survey::{Label, Level, Mismatch, Place, Record, Survey};
pub use time::Time;
pub use walks::sequences;
