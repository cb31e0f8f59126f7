#![doc = include_str!("../README.md")]

mod calibration;
mod checks;
mod comparison;
mod error;
mod evaluation;
mod familiarity;
mod file;
mod fit;
mod fix;
mod folds;
mod format_1;
mod holdout;
mod level_odds;
mod method;
mod model;
mod predictions;
mod predictor;
mod rooms;
mod settings;
mod stored_survey;

pub use belief::{Belief, SearchWindow};
pub use checks::audited;
pub use comparison::Comparison;
pub use error::Error;
pub use evaluation::{Evaluation, Summary};
pub use fix::{Fix, Query, Status};
pub use holdout::{HeldOut, HeldOutBy};
pub use model::Model;
pub use settings::{Method, Settings};
pub use stored_survey::TrainingFile;
pub use {agent, belief, knn_init, nn::Backend, survey, upkeep, zoom};
