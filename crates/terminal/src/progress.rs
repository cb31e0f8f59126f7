//! How far training and downloads have come.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use datasets::Library;
use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressStyle};

use crate::console::{note, printable};

/// The time between lines of progress, off a terminal.
const LINE_EVERY: Duration = Duration::from_secs(10);
const STEPS: u64 = 1000;

/// Progress with the time left: a bar on a terminal, and a line now and then elsewhere.
pub struct Progress {
    what: String,
    bar: ProgressBar,
    started: Instant,
    last_line: Mutex<Instant>,
    /// What follows the time left.
    figures: Mutex<String>,
}

impl Progress {
    /// Shows nothing until it is told of some progress.
    pub fn new(what: &str) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:12} {percent}%, {msg}")
            .expect("a valid template");
        let bar = ProgressBar::new(STEPS)
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear);
        Self {
            what: what.into(),
            bar,
            started: Instant::now(),
            last_line: Mutex::new(Instant::now()),
            figures: Mutex::default(),
        }
    }

    /// Tells it the latest `figures`, which it shows from now on.
    pub fn say(&self, figures: String) {
        if let Ok(mut shown) = self.figures.lock() {
            *shown = printable(figures);
            // A terminal has no room for them beside the bar.
            shown.insert_str(0, if self.bar.is_hidden() { "; " } else { "\n" });
        }
    }

    /// Tells it the share that is done.
    pub fn set(&self, share: f64) {
        let left = || {
            let seconds =
                self.started.elapsed().as_secs_f64() * (1.0 - share).max(0.0) / share.max(1e-6);
            let figures = self.figures.lock().map(|figures| figures.clone()).unwrap_or_default();
            format!("about {} left{figures}", HumanDuration(Duration::from_secs_f64(seconds)))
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
