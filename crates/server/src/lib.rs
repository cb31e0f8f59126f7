#![doc = include_str!("../README.md")]

mod access;
mod body;
mod connections;
mod failure;
mod geolocate;
mod locate;
mod page;
mod service;

pub use access::{Unsafe, check_access};
pub use connections::Server;
pub use locator;
pub use service::{Limits, ReadScan, Service};
