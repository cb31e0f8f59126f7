#![doc = include_str!("../README.md")]

mod examples;
mod places;
mod radios;
mod settings;
mod unit;

pub use examples::{Example, Examples};
pub use places::{Places, ReferencePoint};
pub use settings::Settings;
pub use survey;
