//! Fits a positioning method to a survey, learns how far to trust it on places that it held out,
//! locates scans, and keeps all of that in one model file.
//!
//! ```
//! use zoomloc_locator::survey::Simulation;
//! use zoomloc_locator::{Method, Model, Query, Settings, Status};
//!
//! let survey = Simulation::default().survey(600, 1);
//! let model = Settings { method: Method::Knn, ..Settings::default() }.fit(&survey)?;
//! let model = Model::from_bytes(&model.to_bytes()?)?;
//!
//! let scan = model.scan([("02:00:00:00:00:00", -58.0), ("02-00-00-00-00-03", -71.0)])?;
//! let fix = model.locate(&scan, Query::default())?;
//! assert_ne!(fix.status, Status::NoSignal);
//! println!("{:?}, give or take {:?}", fix.position, fix.radius);
//! # Ok::<(), zoomloc_locator::Error>(())
//! ```

mod calibration;
mod checks;
mod error;
mod estimator;
mod evaluation;
mod file;
mod fit;
mod fix;
mod model;
mod settings;

pub use calibration::HeldOut;
pub use error::Error;
pub use evaluation::{Evaluation, Summary};
pub use fix::{Fix, Query, Status};
pub use model::Model;
pub use settings::{Method, Settings};
pub use {agent, dqn::Backend, knn_init, survey, zoom};
