//! What runs compute. `build.rs` hashes these files, so a change here retrains.

pub(crate) mod method;
pub(crate) mod paper;
pub(crate) mod rivals;
mod tuning;
