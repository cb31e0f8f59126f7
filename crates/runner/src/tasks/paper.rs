//! Trains the paper's agent, and records its curves.

use std::time::Instant;

use agent::{Settings, Training};
use store::Archive;

use super::answers::score;
use crate::Error;
use crate::curve::{Iteration, curve};
use crate::loader::Split;
use crate::workspace::{self, Workspace};

/// The test error is measured after every so many iterations, and after the last.
const TESTED_EVERY: usize = 10;

pub(crate) fn train(settings: &Settings, workspace: &Workspace) -> Result<Archive, Error> {
    let Split { train, test, .. } = workspace.split;
    let mut training = Training::new(settings, train, workspace.seed)?;
    let mut iterations = Vec::new();
    if let Some(checkpoint) = workspace.earlier.iter().find_map(|path| workspace::read(path).ok()) {
        training.restore(&checkpoint)?;
        iterations = curve(&checkpoint)?;
    }
    let is_tested =
        |number: usize| number.is_multiple_of(TESTED_EVERY) || number == settings.iterations;
    for (done, iteration) in iterations.iter_mut().enumerate() {
        // A shorter run was tested at its end too.
        iteration.test_error.take_if(|_| !is_tested(done + 1));
        (workspace.iterated)(done, iteration);
    }
    let mut saved = Instant::now();
    training.run(|training, played| {
        let locate = |scan: &_| Ok(Some(training.search(scan)?.window().centre));
        let tested =
            is_tested(training.iteration()).then(|| score(train, test, locate)).transpose()?;
        let test_error = tested.and_then(|score| score.mean());
        let iteration = Iteration { greedy: training.measure()?, played, test_error };
        (workspace.iterated)(iterations.len(), &iteration);
        iterations.push(iteration);
        // The last checkpoint stays, so that a longer run can go on from it.
        if saved.elapsed() >= workspace.checkpoint_every || iterations.len() == settings.iterations
        {
            let mut checkpoint = Archive::default();
            training.save(&mut checkpoint)?;
            checkpoint.put_json("curve", &iterations);
            workspace::write(workspace.checkpoint, &checkpoint)?;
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
