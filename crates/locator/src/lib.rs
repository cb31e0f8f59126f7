#![doc = include_str!("../README.md")]

mod astray;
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

pub use astray::check_positions;
pub use calibration::HeldOut;
pub use error::Error;
pub use evaluation::{Evaluation, Summary};
pub use fix::{Fix, Query, Status};
pub use model::Model;
pub use settings::{Method, Settings};
pub use {agent, dqn::Backend, knn_init, survey, zoom};
