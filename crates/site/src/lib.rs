#![doc = include_str!("../README.md")]

mod error;
mod folder;
mod models;
mod names;
mod site;
mod surroundings;
mod surveys;
mod visits;

pub use error::Error;
pub use locator;
pub use names::{LONGEST_NAME, label, name};
pub use site::{ReadSurveys, Site};
pub use visits::{Posted, Visit};
