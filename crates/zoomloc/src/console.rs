//! What the programs show besides their results: notes, progress, tables and errors.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressStyle};
use ingest::datasets::Library;

/// The time between lines of progress, off a terminal.
const LINE_EVERY: Duration = Duration::from_secs(10);
const STEPS: u64 = 1000;

/// Text from a file, without the control characters that would command a terminal.
pub fn printable(text: impl Display) -> String {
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

/// Progress with the time left: a bar on a terminal, and a line now and then elsewhere.
pub struct Progress {
    what: String,
    bar: ProgressBar,
    started: Instant,
    last_line: Mutex<Instant>,
}

impl Progress {
    /// Shows nothing until it is told of some progress.
    pub fn new(what: &str) -> Self {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent}%, {msg}")
            .expect("a valid template");
        let bar = ProgressBar::new(STEPS)
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear);
        Self {
            what: what.into(),
            bar,
            started: Instant::now(),
            last_line: Mutex::new(Instant::now()),
        }
    }

    /// Tells it the share that is done.
    pub fn set(&self, share: f64) {
        let left = || {
            let seconds =
                self.started.elapsed().as_secs_f64() * (1.0 - share).max(0.0) / share.max(1e-6);
            format!("about {} left", HumanDuration(Duration::from_secs_f64(seconds)))
        };
        let position = (share * STEPS as f64) as u64;
        if !self.bar.is_hidden() {
            if position != self.bar.position() {
                self.bar.set_prefix(self.what.clone());
                self.bar.set_message(left());
                self.bar.set_position(position);
            }
        } else if let Ok(mut last) = self.last_line.try_lock()
            && last.elapsed() >= LINE_EVERY
        {
            note(format_args!("{}: {:.0}%, {}", self.what, 100.0 * share, left()));
            *last = Instant::now();
        }
    }
}

/// The data sets, with downloads that show their progress.
pub fn library(data: Option<PathBuf>) -> Library {
    let shown = Mutex::new(None::<Instant>);
    let every = if std::io::stderr().is_terminal() { LINE_EVERY / 10 } else { LINE_EVERY };
    let progress = move |name: &str, done: u64, total: Option<u64>| {
        if let Ok(mut shown) = shown.lock()
            && shown.is_none_or(|shown| shown.elapsed() >= every)
        {
            let total = total.map_or(String::new(), |total| format!(" of {}", HumanBytes(total)));
            note(format_args!("downloading {name}: {}{total}", HumanBytes(done)));
            *shown = Some(Instant::now());
        }
    };
    Library { progress: Arc::new(progress), ..Library::from_environment(data) }
}
