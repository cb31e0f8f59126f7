//! From an experiment file to runs, and from runs to tables, figures and reports.
//!
//! ```
//! let text = r#"
//!     title = "Two values of α"
//!     kind = "curves"
//!     data = { set = "ujiindoorloc", building = 1, floor = 1 }
//!     sweep = { "agent.env.scaling.alpha" = [0.5, 0.55] }
//! "#;
//! let experiment = zoomloc_runner::Experiment::parse("alpha", text, ".".as_ref(), &Default::default())?;
//! assert_eq!(experiment.series_names(), ["alpha = 0.5", "alpha = 0.55"]);
//! # Ok::<(), zoomloc_runner::Error>(())
//! ```

mod check;
mod data;
mod error;
mod experiment;
mod job;
mod kinds;
mod overrides;
mod report;
mod runner;
mod statistics;
mod tasks;

pub use check::{Comparison, Expected};
pub use error::Error;
pub use experiment::Experiment;
pub use overrides::Overrides;
pub use runner::{Event, Finished, Runner, Shard};
