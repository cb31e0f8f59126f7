//! Each run's agent, as a model that every command opens.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::design::Series;
use crate::event::Event;
use crate::runs::{Replicate, Runs};
use crate::scan_files::file_name;
use crate::{Error, files};

/// Writes `SERIES-SEED.model` into `folder`, and gives the files.
pub(crate) fn write(
    runs: &Runs,
    folder: &Path,
    events: &(dyn Fn(Event) + Sync),
) -> Result<Vec<PathBuf>, Error> {
    let mut names = HashSet::new();
    let mut agents = Vec::new();
    for (series, replicate) in runs.all() {
        if replicate.has_agent() {
            // Series may differ only in what a file's name cannot hold.
            let mut name = file_name(&series.name);
            while !names.insert((name.to_lowercase(), replicate.seed)) {
                name.push('+');
            }
            agents.push((
                series,
                replicate,
                folder.join(format!("{name}-{}.model", replicate.seed)),
            ));
        }
    }
    events(Event::Note(match agents.len() {
        0 => format!(
            "warning: {} keeps no agents, so --models writes nothing\n  `zoomloc train` makes a model of any method.",
            runs.design.name
        ),
        count => format!(
            "models to write: {count}; calibrating a new one takes about as long as its run did"
        ),
    }));
    agents.par_iter().try_for_each(|(series, replicate, path)| {
        files::write(path, &model(runs, series, replicate)?)
    })?;
    Ok(agents.into_iter().map(|(.., path)| path).collect())
}

/// The content of the model's file. It is kept beside the run.
fn model(runs: &Runs, series: &Series, replicate: &Replicate) -> Result<Vec<u8>, Error> {
    // Calibration has sources of its own.
    let kept = runs.folder.join(format!(
        "{}-{:.8}.model",
        replicate.jobs[0].key(),
        env!("METHOD_SOURCES")
    ));
    if let Ok(bytes) = std::fs::read(&kept) {
        return Ok(bytes);
    }
    let Replicate { split, seed, .. } = replicate;
    let mut paper = series.setup.agent.clone();
    paper.episodes.get_or_insert(split.train.records.len());
    let method = locator::Method::Paper;
    let settings = locator::Settings { method, seed: *seed, paper, ..Default::default() };
    let agent = runs.agent(series, replicate)?;
    let bytes = locator::around_agent(agent, split.as_read()[0].clone(), &settings, &|_| true)?
        .to_bytes()?;
    files::write(&kept, &bytes)?;
    Ok(bytes)
}
