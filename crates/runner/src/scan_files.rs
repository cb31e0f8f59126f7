//! The files that let others repeat a comparison scan by scan.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use survey::Score;

use crate::Error;
use crate::files::write_all;
use crate::runs::{Replicate, Runs};
use crate::table::{Table, number, row};

const TRAIN: &str = "train.csv";
const TEST: &str = "test.csv";
const ANSWERS: &str = ".series.csv";

/// Each test scan's estimate and error. Scans have the names that their source gives them.
pub(crate) fn errors(runs: &Runs) -> Result<Table, Error> {
    let mut table = Table::new(row!["series", "seed", "scan", "x", "y", "error"]);
    for (series, replicate) in runs.all() {
        let pairs =
            runs.estimates(series, replicate)?.into_iter().zip(replicate.split.test.positions());
        for (scan, (estimate, truth)) in names(replicate).zip(pairs) {
            let error = Score::of([(estimate, truth)]).mean();
            let values = [estimate.map(|at| at.x), estimate.map(|at| at.y), error];
            table.push(
                [row![series.name, replicate.seed, scan], values.map(number).into()].concat(),
            );
        }
    }
    Ok(table)
}

/// Writes the training and test scans of each seed into `folder`, and of each series if their data differ. Each
/// series' answers lie beside them. Gives the files.
pub(crate) fn write_splits(runs: &Runs, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let all = &runs.design.series;
    let differ = all.iter().any(|series| series.setup.data != all[0].setup.data);
    let mut written: HashSet<PathBuf> = HashSet::new();
    for (index, (series, replicates)) in (1..).zip(runs.by_series()) {
        // The number keeps names apart that differ only in what a file's name cannot hold.
        let name = format!("{index}-{}", file_name(&series.name));
        for replicate in replicates {
            let folder =
                folder.join(if differ { &name } else { "" }).join(replicate.seed.to_string());
            let mut files = Vec::new();
            for (name, survey) in [TRAIN, TEST].into_iter().zip(replicate.split.as_read()) {
                if !written.contains(&folder.join(name)) {
                    let mut bytes = Vec::new();
                    ingest::write_survey(survey, &mut bytes)
                        .map_err(|error| Error::in_file(name, error))?;
                    files.push((folder.join(name), bytes));
                }
            }
            let floors = runs.floors(series, replicate)?;
            let header = row!["scan", "x", "y", "floor"];
            let mut answers = Table::new(header[..if floors.is_empty() { 3 } else { 4 }].into());
            let mut floors = floors.iter().map(|floor| floor.as_deref().unwrap_or_default().into());
            for (scan, at) in names(replicate).zip(runs.estimates(series, replicate)?) {
                let mut cells = row![scan, number(at.map(|at| at.x)), number(at.map(|at| at.y))];
                cells.extend(floors.next());
                answers.push(cells);
            }
            if answers.has_rows() {
                let path = folder.join(format!("{name}{ANSWERS}"));
                files.push((path, answers.csv().map_err(|error| Error::in_file(&name, error))?));
            }
            write_all(&files)?;
            written.extend(files.into_iter().map(|file| file.0));
        }
    }
    Ok(written.into_iter().collect())
}

fn names(replicate: &Replicate) -> impl Iterator<Item = &str> {
    let records = replicate.split.test.records.iter();
    records.map(|record| record.scan.tags.id.as_deref().unwrap_or_default())
}

pub(crate) fn file_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(60).collect()
}
