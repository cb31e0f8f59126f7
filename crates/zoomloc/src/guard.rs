//! Checks on an output, made before the work.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ingest::{Options, Source};
use survey::Survey;

use crate::console::wrong_call;

/// Fails if `output` is one of the `inputs`, under any name, or cannot be written.
pub fn output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let real = |path: &Path| {
        let path = if path == "-" { Path::new("/dev/stdin") } else { path };
        path.canonicalize().ok().filter(|path| path.is_file())
    };
    let name = output.display();
    if output == "-" {
        return Err(wrong_call("the output must be a file, not `-`"));
    }
    if real(output).is_some() && inputs.into_iter().any(|input| real(input) == real(output)) {
        return Err(wrong_call(format!(
            "{name} is an input too, and would be overwritten\n  Give the output another name."
        )));
    }
    let folder = output.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    if !folder.is_dir() || output.is_dir() {
        bail!("{name}: cannot be written\n  Name a file in a folder that exists.");
    }
    Ok(())
}

/// As [`output`] for a figure, if one is asked for.
pub fn plot<'a>(
    plot: Option<&PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let Some(plot) = plot else { return Ok(()) };
    plot::Figure::check_name(plot).map_err(wrong_call)?;
    output(plot, inputs)
}

/// The scans in the file at `path`, if it is one and has any.
pub fn scans_in(path: &Path) -> Option<Survey> {
    let table =
        path.is_file().then(|| ingest::read(&Source::File(path.into()), &Options::default()));
    let survey = table?.ok()?.survey;
    survey.records.iter().any(|record| !record.scan.is_empty()).then_some(survey)
}

/// Fails if `output` holds scans. All else can be computed again, but a survey is days of walking.
pub fn no_survey(output: &Path) -> Result<()> {
    scans_in(output).map_or(Ok(()), |_| Err(like_a_survey(output)))
}

/// Fails if `output` exists and is named as a table: some surveys read only with options.
pub fn no_table_name(output: &Path) -> Result<()> {
    let extension = output.extension().unwrap_or_default();
    let named =
        ["csv", "tsv", "txt", "gz", "parquet"].iter().any(|e| extension.eq_ignore_ascii_case(e));
    if named && output.exists() { Err(like_a_survey(output)) } else { Ok(()) }
}

fn like_a_survey(output: &Path) -> anyhow::Error {
    wrong_call(format!(
        "{} looks like a survey, and would be overwritten\n  Give the output another name.",
        output.display()
    ))
}
