//! New access points that belong to no spot, such as the hotspots of the people who scan.

use rayon::prelude::*;
use survey::{Scan, mean};

use crate::evidence::Change;
use crate::matching::{BySignal, Match};

/// Scans that are enough to tell by.
const SAMPLE: usize = 2000;
/// A fixed access point is heard by this share of the scans that are like one that hears it.
const STEADY: f64 = 0.4;
/// A carried one is this many dB above its scans' weakest.
const CARRIED_STRENGTH: f64 = 15.0;
/// It varies by less than this many dB from spot to spot, where a fixed one fades.
const CARRIED_DEVIATION: f64 = 3.0;

/// A new access point around one scan that hears it.
struct Around {
    ap: u32,
    /// The share of the like scans that hear it too.
    heard: f64,
    /// Its mean dBm in them.
    dbm: f64,
    /// The scan's weakest reading.
    weakest: f64,
}

/// `index` finds the `matches` that are like a scan.
pub(crate) fn find(
    scans: &[&Scan],
    matches: &[Match],
    index: &BySignal,
    changes: &[Change],
) -> Vec<u32> {
    let dbm =
        |found: &Match, ap: u32| Some(f64::from(scans[found.scan].reading(ap)?.dbm - found.gain));
    let around = |found: &Match| -> Vec<Around> {
        let scan = scans[found.scan];
        let mut alike: Vec<&Match> =
            index.nearest(scan, found.gain).iter().map(|near| &matches[near.0]).collect();
        alike.retain(|other| other.scan != found.scan);
        let summary = |ap: u32| {
            Some(Around {
                ap,
                heard: mean(alike.iter().map(|other| f64::from(dbm(other, ap).is_some())))?,
                dbm: mean(alike.iter().chain([&found]).filter_map(|other| dbm(other, ap)))?,
                weakest: f64::from(scan.weakest()? - found.gain),
            })
        };
        let aps = scan.readings().iter().map(|reading| reading.ap);
        aps.filter(|&ap| changes[ap as usize] == Change::New).filter_map(summary).collect()
    };
    let tried = matches.par_iter().step_by(matches.len().div_ceil(SAMPLE).max(1));
    let mut all: Vec<Around> = tried.flat_map_iter(around).collect();
    all.sort_by_key(|around| around.ap);
    all.chunk_by(|a, b| a.ap == b.ap)
        .filter(|spots| is_carried(spots))
        .map(|spots| spots[0].ap)
        .collect()
}

fn is_carried(spots: &[Around]) -> bool {
    let average = |of: &dyn Fn(&Around) -> f64| mean(spots.iter().map(of)).unwrap_or(0.0);
    let dbm = average(&|spot| spot.dbm);
    let is_strong = dbm > average(&|spot| spot.weakest) + CARRIED_STRENGTH;
    let is_level = average(&|spot| (spot.dbm - dbm).powi(2)).sqrt() < CARRIED_DEVIATION;
    average(&|spot| spot.heard) < STEADY || is_strong && is_level
}
