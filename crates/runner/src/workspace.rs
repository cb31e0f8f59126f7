//! What a run has to work with, and how its results are kept.

use std::path::{Path, PathBuf};
use std::time::Duration;

use store::Archive;

use crate::Error;
use crate::curve::Iteration;
use crate::files;
use crate::loader::Split;

const KIND: &str = "run";

pub(crate) struct Workspace<'a> {
    pub split: &'a Split,
    pub seed: u64,
    /// Told the share of the run that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Told of each of an agent's iterations, and how many were done before it.
    pub iterated: &'a (dyn Fn(usize, &Iteration) + Sync),
    pub checkpoint_every: Duration,
    pub checkpoint: &'a Path,
    /// The checkpoints that it may go on from, the best first.
    pub earlier: &'a [PathBuf],
}

pub(crate) fn read(path: &Path) -> Result<Archive, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::in_file(path, error))?;
    Archive::from_bytes(&bytes, KIND).map_err(|error| Error::in_file(path, error))
}

pub(crate) fn write(path: &Path, archive: &Archive) -> Result<(), Error> {
    files::write(path, &archive.to_bytes(KIND))
}
