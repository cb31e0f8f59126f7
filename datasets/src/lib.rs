#![doc = include_str!("../README.md")]

mod client;
mod download;
mod library;
mod manifest;

pub use client::client;
pub use download::Progress;
pub use ingest::Error;
pub use library::Library;
pub use manifest::{DataFile, Files, Manifest, Part};
