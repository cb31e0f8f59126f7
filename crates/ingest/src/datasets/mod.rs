//! Public data sets by name: their manifests, and where their files are found.

mod download;
mod library;
mod manifest;

pub use library::{Library, Progress};
pub use manifest::{DataFile, Files, Manifest, Part};
