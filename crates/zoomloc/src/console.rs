//! What the programs show besides their results: notes, tables and errors.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

/// Text from a file, without the control characters that would command a terminal.
pub(crate) fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "?")
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn note(text: impl Display) {
    writeln!(std::io::stderr(), "{}", printable(text)).ok();
}

/// The error of a call that is wrong whatever the files hold.
pub fn wrong_call(message: impl Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{message}\n")).into()
}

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
    1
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
