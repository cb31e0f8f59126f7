//! What a run has to work with, and how its results are kept.

use std::path::{Path, PathBuf};
use std::time::Duration;

use store::Archive;

use crate::Error;
use crate::files;
use crate::loader::Split;

const KIND: &str = "run";

pub(crate) struct Workspace<'a> {
    pub split: &'a Split,
    pub seed: u64,
    /// Told the share of the run that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    pub checkpoint_every: Duration,
    pub checkpoint: PathBuf,
}

pub(crate) fn read(path: &Path) -> Result<Archive, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::in_file(path, error))?;
    Archive::from_bytes(&bytes, KIND).map_err(|error| Error::in_file(path, error))
}

pub(crate) fn write(path: &Path, archive: &Archive) -> Result<(), Error> {
    files::write(path, &archive.to_bytes(KIND))
}
