use std::time::Instant;

use anyhow::Result;
use survey::quantile;

pub const HEADER: &str = "| Work | Peer | Ours | Theirs | Ratio (range) |\n|---|---|---|---|---|";

/// Seconds that `work` takes.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    let result = std::hint::black_box(work()?);
    let seconds = started.elapsed().as_secs_f64();
    drop(result);
    Ok(seconds)
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.1} s"),
        1e-2.. => format!("{:.0} ms", seconds * 1e3),
        5e-4.. => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{:.0} µs", seconds * 1e6),
    }
}

/// Our seconds and the peer's, round by round.
pub struct Rounds(pub Vec<(f64, f64)>);

impl Rounds {
    pub fn run(count: usize, mut round: impl FnMut() -> Result<(f64, f64)>) -> Result<Self> {
        Ok(Self((0..count).map(|_| round()).collect::<Result<_>>()?))
    }

    /// Prints a row of medians, for rounds that each did the work `times` times.
    pub fn print(&self, work: &str, peer: &str, times: usize) {
        let median = |side: fn(&(f64, f64)) -> f64| {
            quantile(self.0.iter().map(side), 0.5).unwrap_or_default() / times as f64
        };
        self.print_with(work, peer, median(|round| round.0), median(|round| round.1));
    }

    /// Prints a row of sums, for rounds that are the slices of one piece of work.
    pub fn print_total(&self, work: &str, peer: &str) {
        self.print_with(
            work,
            peer,
            self.0.iter().map(|round| round.0).sum(),
            self.0.iter().map(|round| round.1).sum(),
        );
    }

    fn print_with(&self, work: &str, peer: &str, ours: f64, theirs: f64) {
        let [low, high] = [0.0, 1.0].map(|p| {
            quantile(self.0.iter().map(|(ours, theirs)| theirs / ours), p).unwrap_or_default()
        });
        println!(
            "| {work} | {peer} | {} | {} | {:.2}× ({low:.2}–{high:.2}) |",
            duration(ours),
            duration(theirs),
            theirs / ours
        );
    }
}
