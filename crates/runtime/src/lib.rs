#![doc = include_str!("../README.md")]

pub mod calibration;
mod conventions;
mod error;
mod export;
mod familiarity;
mod fix;
mod found;
mod knn;
mod layers;
mod leb128;
mod method;
mod movement;
mod packed;
pub mod paper;
mod predictor;
pub mod rooms;
mod row;
mod runtime;
mod tracking;
mod ubiquitous;
pub mod zoom;

pub use conventions::Conventions;
pub use error::Error;
pub use familiarity::{Familiarity, Resemblance};
pub use fix::{Fix, Query, Status};
pub use found::Found;
pub use knn::{Knn, cell_weights};
pub use layers::Layers;
pub use method::Fitted;
pub use movement::{Movement, Tracking};
pub use packed::PackedSurvey;
pub use predictor::{Prediction, Predictor};
pub use runtime::{KIND, ROOMS_APART, Runtime};
pub use tracking::Tracker;
pub use {belief, survey};
