//! Checks on an output, made before the work.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use terminal::console::wrong_call;

/// The file behind an input's `name`, which may be `-`.
pub fn file_of(name: &Path) -> &Path {
    if name == "-" { Path::new("/dev/stdin") } else { name }
}

/// Who may read what is made of these `inputs`.
pub fn readers<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> store::Readers {
    store::Readers::of(inputs.into_iter().map(|name| file_of(name)))
}

/// Fails if `output` is one of the `inputs`, under any name, or cannot be written.
pub fn output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let real = |path: &Path| file_of(path).canonicalize().ok().filter(|path| path.is_file());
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

/// Fails if `output` is a file with something in it, unless it `is_earlier` output of the same kind.
/// That can be made again, while anything else may be a survey, and days of walking.
pub fn replaceable(
    output: &Path,
    kind: &str,
    is_earlier: impl FnOnce(&[u8]) -> bool,
) -> Result<()> {
    let start = start(output)?;
    if start.is_empty() || is_earlier(&start) {
        return Ok(());
    }
    Err(wrong_call(format!(
        "{} is not {kind}, and would be overwritten\n  Remove it, or give the output another name.",
        output.display()
    )))
}

/// The first bytes of `path`, or none if it is not a regular file.
pub fn start(path: &Path) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
        read.with_context(|| path.display().to_string())?;
    }
    Ok(start)
}
