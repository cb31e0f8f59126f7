//! What is recorded of an agent's training.

use agent::Means;
use serde::{Deserialize, Serialize};
use store::Archive;

use crate::Error;

/// One iteration.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Iteration {
    /// The greedy pass at its end.
    pub greedy: Means,
    /// Its ε-greedy episodes.
    pub played: Means,
    /// The mean error on the test scans. Training never reads it.
    pub test_error: Option<f64>,
}

impl Iteration {
    /// Its figures for a person, given how many iterations were `done` before it.
    pub fn describe(&self, done: usize) -> Option<String> {
        let Means { iow, error, .. } = self.greedy;
        let tested = self.test_error?;
        Some(format!(
            "iteration {}: IoW {iow:.2}, error {error:.2}, test error {tested:.2}",
            done + 1
        ))
    }
}

pub(crate) fn curve(archive: &Archive) -> Result<Vec<Iteration>, Error> {
    Ok(archive.get_json("curve")?)
}
