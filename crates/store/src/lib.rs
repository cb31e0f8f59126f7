//! Files that are whole or absent. [`replace`] swaps a file in one step, and an [`Archive`] is a
//! safetensors file with a format version and a checksum, for models, checkpoints and finished runs.
//!
//! ```
//! use zoomloc_store::Archive;
//!
//! let mut archive = Archive::default();
//! archive.put("weights", &[0.5_f32, -1.0]);
//! let bytes = archive.to_bytes("model");
//! let weights: Vec<f32> = Archive::from_bytes(&bytes, "model")?.get("weights")?;
//! assert_eq!(weights, [0.5, -1.0]);
//! assert!(Archive::from_bytes(&bytes[..bytes.len() - 1], "model").is_err());
//! # Ok::<(), zoomloc_store::Error>(())
//! ```

mod archive;
mod checksum;
mod file;
mod spreadsheet;

pub use archive::{Archive, Element, Error, FORMAT};
pub use checksum::{sha256, sha256_of_file};
pub use file::{replace, replace_with};
pub use spreadsheet::spreadsheet_text;
