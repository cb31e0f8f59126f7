//! What the server remembers of the scans that it answers. None of it is ever written to the disk.

mod clock;
mod devices;
mod drift;
pub(crate) mod listings;
mod readings;
pub(crate) mod receivers;

pub(crate) use devices::{Device, Devices, tracked_name};
pub(crate) use drift::DriftMonitor;
pub(crate) use readings::Readings;
