#![doc = include_str!("../README.md")]

mod archive;
mod checksum;
#[cfg(feature = "files")]
mod file;
#[cfg(feature = "files")]
mod log;
#[cfg(feature = "files")]
mod readers;
mod spreadsheet;

pub use archive::{Archive, Element, Error, FORMAT};
pub use checksum::{sha256, sha256_of, without_identity_key};
pub use spreadsheet::spreadsheet_text;
#[cfg(feature = "files")]
pub use {
    file::{Staged, replace, replace_for, replace_with, sha256_of_file},
    log::Log,
    readers::Readers,
};
