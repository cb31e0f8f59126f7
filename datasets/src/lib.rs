#![doc = include_str!("../README.md")]

mod client;
mod download;
mod library;
mod manifest;
mod sites;

pub use client::client;
pub use download::Progress;
pub use ingest::Error;
pub use library::Library;
pub use manifest::{DataFile, Files, Manifest, Part};
pub use sites::Site;
