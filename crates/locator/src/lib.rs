#![doc = include_str!("../README.md")]

mod answers;
mod calibration;
mod checks;
mod error;
mod file;
mod folds;
mod healing;
mod holdout;
mod material;
mod method;
mod migration;
mod model;
mod report;
mod settings;
mod trackers;
mod train;

pub use belief::{Belief, SearchWindow};
pub use error::Error;
pub use evaluate::{Comparison, Evaluation, RoomChanges, RoomFigures, Summary};
pub use healing::{Healing, drift_json};
pub use method::Progress;
pub use model::Model;
pub use report::{HeldOut, Report, TrainingFile};
pub use runtime::{Fix, Query, Runtime, Status, Tracker, Tracking};
pub use settings::{Method, Settings, lay_over};
pub use survey::HeldOutBy;
pub use trackers::Trackers;
pub use train::{around_agent, train};
pub use {agent, belief, evaluate, knn_init, nn::Backend, runtime, survey, upkeep, zoom};
