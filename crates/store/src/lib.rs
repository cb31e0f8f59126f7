#![doc = include_str!("../README.md")]

mod archive;
mod checksum;
mod file;
mod log;
mod readers;
mod spreadsheet;

pub use archive::{Archive, Element, Error, FORMAT};
pub use checksum::{sha256, sha256_of, sha256_of_file};
pub use file::{Staged, replace, replace_for, replace_with};
pub use log::Log;
pub use readers::Readers;
pub use spreadsheet::spreadsheet_text;
