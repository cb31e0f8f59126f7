#![doc = include_str!("../README.md")]

mod entries;
mod error;
mod lists;
mod netsh;
mod nmcli;
mod output;
mod program;
mod radio;
mod sighting;
mod termux;
mod text;

pub use error::Error;
pub use output::{Format, Readings, Sweep};
pub use radio::Radio;
