#![doc = include_str!("../README.md")]

mod advice;
mod error;
mod json;
pub mod limits;
mod lines;
mod motion;
mod options;
mod predictions;
mod read;
mod record;
mod sensor_log;
mod source;
mod table;
mod tables;
mod write;

pub use advice::Audience;
pub use error::Error;
pub use motion::Motion;
pub use options::{Options, Role};
pub use predictions::read_predictions;
pub use read::{read, read_each, read_mixed, read_scans};
pub use record::{Annotation, Recorded, record};
pub use source::Source;
pub use survey;
pub use table::Table;
pub use tables::{Columns, from_matrix};
pub use write::write_survey;
