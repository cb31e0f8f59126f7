//! The method `zoom`. The site's network searches from the whole site down, and its radio map names the places
//! that sound like the scan. A matcher, which is the same for all sites, makes one belief of both.

pub mod candidates;
mod coarse;
mod features;
mod fingerprint;
mod graph;
mod input;
mod kriging;
mod map;
pub mod matcher;
mod method;
mod profile;
mod proposer;
mod scorer;

pub use features::Proposal;
pub use fingerprint::Fingerprint;
pub use graph::Graph;
pub use input::Input;
pub use map::{MappedPlace, RadioMap};
pub use method::Zoom;
pub use proposer::Proposer;
pub use scorer::Scorer;
