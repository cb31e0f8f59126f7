//! The nouns of Wi-Fi fingerprint positioning: scans, positions, windows and surveys, with seeded
//! splits, the one scoring function, and a simulated building that stands in for real data.
//!
//! ```
//! use zoomloc_survey::{Score, Simulation, split};
//!
//! let survey = Simulation::default().survey(500, 1);
//! let (train, test) = split::by_place(&survey, 0.2, 1);
//! let centre = train.bounds().unwrap().centre();
//! let score = Score::of(test.positions().into_iter().map(|truth| (Some(centre), truth)));
//! assert!(score.mean().unwrap() > 5.0);
//! ```

mod damage;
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
pub use frame::{Frame, LatLon};
pub use geometry::{Bounds, Point, Window};
pub use names::{AccessPoints, Spellings, address, label, numbered};
pub use nearby::Nearby;
pub use scan::{FLOOR_DBM, Reading, Scan};
pub use score::{Score, mean, quantile};
pub use simulation::Simulation;
pub use survey::{Label, Level, Mismatch, Place, Record, Survey, Tags};
