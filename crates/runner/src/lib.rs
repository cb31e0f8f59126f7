#![doc = include_str!("../README.md")]

mod check;
mod claim;
mod data;
mod design;
mod error;
mod event;
mod experiment;
mod files;
mod findings;
mod ignored;
mod job;
mod kind;
mod kinds;
mod loader;
mod measure;
mod overrides;
mod plan;
mod report;
mod runner;
mod runs;
mod scan_files;
mod shard;
mod sites;
mod statistics;
mod table;
mod tasks;
mod workspace;

pub use check::{Comparison, Expected, Promise};
pub use error::Error;
pub use event::Event;
pub use experiment::Experiment;
pub use overrides::Overrides;
pub use runner::{Finished, Runner};
pub use shard::Shard;
