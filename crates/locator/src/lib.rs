#![doc = include_str!("../README.md")]

mod answer;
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
mod healing;
mod holdout;
mod method;
mod model;
mod predictions;
mod predictor;
mod rooms;
mod row;
mod settings;
mod stored_survey;
mod surroundings;
mod tempering;
mod tracking;

pub use belief::{Belief, SearchWindow};
pub use comparison::Comparison;
pub use error::Error;
pub use evaluation::{Evaluation, Summary};
pub use fix::{Fix, Query, Status};
pub use healing::Healing;
pub use holdout::{HeldOut, HeldOutBy};
pub use method::Progress;
pub use model::Model;
pub use rooms::{Room, RoomChanges, RoomFigures};
pub use settings::{Method, Settings};
pub use stored_survey::TrainingFile;
pub use tracking::{Tracker, Trackers, Tracking};
pub use {agent, belief, knn_init, nn::Backend, survey, upkeep, zoom};

/// The number of the largest of `shares`; the last, if several are.
fn likeliest(shares: &[f64]) -> usize {
    (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0)
}
