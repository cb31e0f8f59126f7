#![doc = include_str!("../README.md")]

pub mod datasets;
mod error;
mod json_lines;
pub mod limits;
mod lines;
mod options;
mod read;
mod record;
mod scanners;
mod source;
mod table;
mod tables;
mod write;

pub use error::Error;
pub use options::{Options, Role};
pub use read::{read, read_scans};
pub use record::{Annotation, record};
pub use source::Source;
pub use survey;
pub use table::Table;
pub use tables::{Columns, from_matrix};
pub use write::write_survey;
