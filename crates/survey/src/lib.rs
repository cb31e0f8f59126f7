#![doc = include_str!("../README.md")]

mod builder;
#[cfg(feature = "random")]
mod damage;
mod draws;
mod frame;
mod geometry;
mod hash;
#[cfg(feature = "random")]
mod home;
mod labels;
mod liveness;
mod markers;
mod names;
mod nearby;
mod numbering;
pub mod packets;
mod picture;
mod plan;
#[cfg(feature = "random")]
mod propagation;
#[cfg(feature = "random")]
pub mod random;
mod recording;
mod scan;
mod score;
#[cfg(feature = "random")]
mod sensors;
pub mod setting;
#[cfg(feature = "random")]
mod simulation;
#[cfg(feature = "random")]
pub mod split;
pub mod stale;
mod steps;
mod survey;
mod time;
mod transform;
mod walks;

pub use builder::{Built, ScanBuilder};
#[cfg(feature = "random")]
pub use damage::Damage;
pub use draws::{Draws, HeldOutBy};
pub use frame::{Anchor, BadAnchors, Frame, LatLon};
pub use geometry::{Bounds, Point, Window};
pub use hash::mix;
#[cfg(feature = "random")]
pub use home::{HomePacket, simulated_home};
pub use labels::{Cell, Label, Level};
pub use liveness::Liveness;
pub use markers::{Doubt, Markers, NotDbm};
pub use names::{
    AccessPoints, PLACEHOLDERS, Spellings, address, beacon, is_absent, label, numbered, opts_out,
};
pub use nearby::{Nearby, usual_gap};
pub use numbering::{Numbering, factorise, group_of};
pub use plan::{NotAPlan, Plan};
#[cfg(feature = "random")]
pub use propagation::Propagation;
pub use recording::{Observation, Prediction, Recording, Truth};
pub use scan::{FLOOR_DBM, Reading, Scan, Tags};
pub use score::{Score, mean, quantile};
#[cfg(feature = "random")]
pub use sensors::simulated_motion;
#[cfg(feature = "random")]
pub use simulation::{Simulation, Visit};
pub use steps::{CLOCK_SET, NotMotion, Odometer, Pedometer, Sample};
pub use survey::{Mismatch, Place, Record, Survey};
pub use time::Time;
pub use transform::Transform;
pub use walks::{sequences, sort_by_time};
