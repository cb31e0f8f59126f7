#![doc = include_str!("../README.md")]

mod check;
mod data;
mod error;
mod experiment;
mod files;
mod job;
mod kinds;
mod loader;
mod measure;
mod overrides;
mod plan;
mod report;
mod runner;
mod shard;
mod statistics;
mod table;
mod tasks;

pub use check::{Comparison, Expected};
pub use error::Error;
pub use experiment::Experiment;
pub use overrides::Overrides;
pub use runner::{Event, Finished, Runner};
pub use shard::Shard;
