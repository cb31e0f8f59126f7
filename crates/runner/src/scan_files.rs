//! The files that let others repeat a comparison scan by scan.

use std::path::{Path, PathBuf};

use survey::Score;

use crate::Error;
use crate::files::write_all;
use crate::runs::Runs;
use crate::table::{Table, number, row};

/// Each test scan's estimate and error. Scans are numbered as in the `test.csv` of [`write_splits`].
pub(crate) fn errors(runs: &Runs) -> Result<Table, Error> {
    let mut table = Table::new(row!["series", "seed", "scan", "x", "y", "error"]);
    for (series, replicate) in runs.all() {
        let pairs =
            runs.estimates(series, replicate)?.into_iter().zip(replicate.split.test.positions());
        for (scan, (estimate, truth)) in (1..).zip(pairs) {
            let error = Score::of([(estimate, truth)]).mean();
            let values = [estimate.map(|at| at.x), estimate.map(|at| at.y), error];
            table.push(
                [row![series.name, replicate.seed, scan], values.map(number).into()].concat(),
            );
        }
    }
    Ok(table)
}

/// Writes the training and test scans of each seed into `folder`, and of each series if their data differ.
pub(crate) fn write_splits(runs: &Runs, folder: &Path) -> Result<(), Error> {
    let all = &runs.design.series;
    let differ = all.iter().any(|series| series.setup.data != all[0].setup.data);
    let mut written: Vec<PathBuf> = Vec::new();
    for (number, (series, replicates)) in (1..).zip(runs.by_series()) {
        // The number keeps names apart that differ only in what a file's name cannot hold.
        let own =
            if differ { format!("{number}-{}", file_name(&series.name)) } else { String::new() };
        for replicate in replicates {
            let folder = folder.join(&own).join(replicate.seed.to_string());
            if written.contains(&folder) {
                continue;
            }
            let mut files = Vec::new();
            for (name, survey) in
                [("train.csv", &replicate.split.train), ("test.csv", &replicate.split.test)]
            {
                let mut bytes = Vec::new();
                ingest::write_survey(survey, &mut bytes)
                    .map_err(|error| Error::in_file(name, error))?;
                files.push((folder.join(name), bytes));
            }
            write_all(&files)?;
            written.push(folder);
        }
    }
    Ok(())
}

fn file_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(60).collect()
}
