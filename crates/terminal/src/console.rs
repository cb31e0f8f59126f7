//! What the programs show besides their results: notes, tables and errors.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

/// Text from a file, without the control characters that would command a terminal.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "?")
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn note(text: impl Display) {
    writeln!(std::io::stderr(), "{}", printable(text)).ok();
}

/// polars panics on some damaged files. The reader catches that and says what is wrong with the file, so a
/// program has no fault of its own to report.
pub fn hide_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let in_polars = |name: Option<&str>| name.is_some_and(|name| name.contains("polars"));
        if !in_polars(panic.location().map(|at| at.file()))
            && !in_polars(std::thread::current().name())
        {
            report(panic);
        }
    }));
}

/// The error of a call that is wrong whatever the files hold.
pub fn wrong_call(message: impl Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{message}\n")).into()
}

/// The work was done, and its result is not what was required.
#[derive(Debug)]
pub struct Unmet(pub String);

impl Display for Unmet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Unmet {}

/// Reports the outcome of a command, and gives its exit status.
pub fn exit_status(outcome: anyhow::Result<()>) -> u8 {
    let Err(error) = outcome else { return 0 };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.print().ok();
        return usage.exit_code() as u8;
    }
    // The reader, such as `head`, has all that it wants.
    if error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return 0;
    }
    note(format_args!("error: {error:#}"));
    if error.is::<Unmet>() { 3 } else { 1 }
}

/// Rows as aligned columns: the first to the left, the others to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(80)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let rest =
            row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
        format!("{:<1$}{2}\n", row[0], widths[0], rest.collect::<String>())
    };
    printable(rows.iter().map(line).collect::<String>())
}

/// A figure for a person to read, or a dash if it does not apply.
pub fn length(value: Option<f64>) -> String {
    // At least two significant digits, even where the units are kilometres.
    let decimals =
        |value: f64| if value < 1e-5 { 2 } else { (1.0 - value.log10().floor()).max(2.0) as usize };
    value.map_or("-".into(), |value| format!("{value:.0$}", decimals(value)))
}

/// A share for a person to read, or a dash if it does not apply.
pub fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}
