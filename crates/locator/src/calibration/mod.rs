//! Learns from held-out scans how far to trust a method. It is the same for every method and every survey.

mod blur;
mod fit;
mod movement;
mod outcome;
mod rooms;
mod scale;
mod stays;
mod stride;
mod tempering;
mod walks;

pub(crate) use blur::{COVERAGE, allowance, with_radius};
pub(crate) use fit::fit;
