//! What the server remembers of the scans that it answers. None of it is ever written to the disk.

mod devices;
mod watch;

pub(crate) use devices::{Devices, Heard, devices};
pub(crate) use watch::Watch;

use crate::app::Readings;

/// A scan is remembered by this many of its strongest readings, and none whose name has more bytes than the second.
const KEPT: (usize, usize) = (300, 64);

fn strongest(readings: &Readings) -> Readings {
    let mut kept: Readings = readings.iter().filter(|own| own.0.len() <= KEPT.1).cloned().collect();
    kept.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    kept.truncate(KEPT.0);
    kept.shrink_to_fit();
    kept
}
