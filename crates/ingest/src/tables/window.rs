//! Chooses how far a scan looks back. A longer window has less noise, and shows a move later.

use survey::{Observation, mean};

use crate::Error;

/// The windows that are tried, in seconds. A survey may have no moves to show what a longer one costs.
const TRIED_WINDOWS: [f64; 2] = [2.0, 3.0];
/// A longer one must leave no more than this share of the loss.
const ENOUGH_GAIN: f64 = 0.95;
/// A scan is located without those that lie within this many seconds of it.
const HELD_OUT: f64 = 20.0;
const TRIED_SCANS: usize = 600;
const KNOWN_SCANS: usize = 3000;
const NEIGHBOURS: usize = 5;

/// The window of at `least` so many seconds whose `scans` are located best on held-out stretches of time.
pub(super) fn choose(
    least: f64,
    scans: impl Fn(f64) -> Result<Vec<Observation>, Error>,
) -> Result<f64, Error> {
    let Some(mut lowest) = loss(&scans(least)?) else { return Ok(least) };
    let mut best = least;
    for window in TRIED_WINDOWS.into_iter().filter(|&window| window > least) {
        if let Some(loss) = loss(&scans(window)?).filter(|&loss| loss < ENOUGH_GAIN * lowest) {
            lowest = loss;
            best = window;
        }
    }
    Ok(best)
}

/// How far the nearest neighbours lie from the truth, or how many are in another room. `None` without labels.
fn loss(scans: &[Observation]) -> Option<f64> {
    let labelled =
        scans.iter().filter(|scan| scan.truth.position.is_some() || scan.truth.room.is_some());
    let some = |most: usize| labelled.clone().step_by(scans.len().div_ceil(most).max(1));
    let known: Vec<_> = some(KNOWN_SCANS).map(|other| (other, energy(other))).collect();
    let loss = |tried: &Observation| {
        let is_apart = |other: &Observation| {
            tried
                .scan
                .seconds()
                .zip(other.scan.seconds())
                .is_some_and(|(a, b)| (a - b).abs() > HELD_OUT)
        };
        let shared = |other: &Observation| {
            tried
                .scan
                .readings()
                .iter()
                .map(|r| r.strength() * other.scan.strength(r.ap))
                .sum::<f32>()
        };
        let others = known.iter().filter(|(other, _)| is_apart(other));
        let mut nearest: Vec<_> =
            others.map(|(other, energy)| (energy - 2.0 * shared(other), &other.truth)).collect();
        if nearest.len() > NEIGHBOURS {
            nearest.select_nth_unstable_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0));
        }
        mean(nearest.iter().take(NEIGHBOURS).map(|(_, other)| {
            match tried.truth.position.zip(other.position) {
                Some((here, there)) => here.distance(there),
                None => f64::from(tried.truth.room != other.room),
            }
        }))
    };
    mean(some(TRIED_SCANS).filter_map(loss))
}

fn energy(observation: &Observation) -> f32 {
    observation.scan.readings().iter().map(|reading| reading.strength().powi(2)).sum()
}
