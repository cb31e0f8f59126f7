//! Files in, [`Survey`](survey::Survey) out: tables as people save them, the output of Wi-Fi
//! scanners, and public data sets by name.
//!
//! ```
//! use zoomloc_ingest::{Options, Source};
//!
//! let text = "x;y;AP1;AP2\n0;1,5;-40;100\n4;1,5;-70;-55\n";
//! let source = Source::Bytes { name: "example".into(), bytes: text.into() };
//! let survey = zoomloc_ingest::read(&source, &Options::default())?.into_survey()?;
//! assert_eq!(survey.records[0].position.y, 1.5);
//! assert_eq!(survey.records[0].scan.readings().len(), 1);
//! # Ok::<(), zoomloc_ingest::Error>(())
//! ```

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
pub use record::{Spot, record};
pub use source::Source;
pub use table::Table;
pub use tables::{Columns, from_matrix};
pub use write::write_survey;
