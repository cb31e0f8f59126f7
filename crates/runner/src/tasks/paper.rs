//! Trains the paper's agent, and records its curves.

use std::time::Instant;

use agent::{Means, Settings, Training};
use serde::{Deserialize, Serialize};
use store::Archive;

use crate::Error;
use crate::workspace::{self, Workspace};

/// One iteration.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Iteration {
    /// The greedy pass at its end.
    pub greedy: Means,
    /// Its ε-greedy episodes.
    pub played: Means,
}

pub(crate) fn curve(archive: &Archive) -> Result<Vec<Iteration>, Error> {
    Ok(archive.get_json("curve")?)
}

pub(crate) fn train(settings: &Settings, workspace: &Workspace) -> Result<Archive, Error> {
    let mut training = Training::new(settings, &workspace.split.train, workspace.seed)?;
    let mut iterations = Vec::new();
    if let Ok(checkpoint) = workspace::read(&workspace.checkpoint) {
        training.restore(&checkpoint)?;
        iterations = curve(&checkpoint)?;
    }
    let mut saved = Instant::now();
    training.run(|training, played| {
        iterations.push(Iteration { greedy: training.measure()?, played });
        if saved.elapsed() >= workspace.checkpoint_every {
            let mut checkpoint = Archive::default();
            training.save(&mut checkpoint)?;
            checkpoint.put_json("curve", &iterations);
            workspace::write(&workspace.checkpoint, &checkpoint)?;
            saved = Instant::now();
        }
        (workspace.progress)(training.progress());
        Ok::<_, Error>(())
    })?;
    let mut archive = Archive::default();
    training.agent()?.save(&mut archive)?;
    archive.put_json("curve", &iterations);
    Ok(archive)
}
