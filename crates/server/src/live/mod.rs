//! What the server remembers of the scans that it answers. None of it is ever written to the disk.

mod devices;
mod drift;

pub(crate) use devices::{Devices, Heard, devices};
pub(crate) use drift::DriftMonitor;

use crate::app::Readings;

/// A scan is remembered by this many of its strongest readings.
const KEPT_READINGS: usize = 300;
/// The most bytes in the name of one of those.
const KEPT_NAME: usize = 64;

fn strongest(readings: &Readings) -> Readings {
    let mut kept: Readings =
        readings.iter().filter(|own| own.0.len() <= KEPT_NAME).cloned().collect();
    kept.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    kept.truncate(KEPT_READINGS);
    kept.shrink_to_fit();
    kept
}
