//! Curves, CDFs, bars and maps as SVG and PNG, drawn without system fonts.
//!
//! ```
//! use zoomloc_plot::{Figure, Mark, Panel};
//!
//! let panel = Panel::new("error (m)", "share of scans").with(Mark::cdf("KNN", 0, &[0.5, 2.0, 1.0]));
//! assert!(Figure::new("Errors", 1, vec![panel]).svg().contains("KNN"));
//! ```

mod figure;
mod maps;
mod mark;
mod panel;

pub use figure::{Error, Figure};
pub use maps::{error_map, floor_maps, search_map};
pub use mark::{Ink, Mark};
pub use panel::Panel;
