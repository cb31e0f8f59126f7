//! What later scans say about each access point: whether it is heard where the survey heard it, and as loud.

use std::collections::HashMap;

use rayon::prelude::*;
use survey::{Scan, Survey, mean, quantile};

use crate::matching::Match;

/// A reading that is this many dB above the weakest of a scan would have been in it. Another phone may hear less.
pub(crate) const AUDIBLE: f32 = 5.0;
/// A reading this far above it is strong.
const STRONG: f32 = 10.0;
/// A strong one that is this far from the survey's is wrong.
const WRONG: f32 = 12.0;
/// An access point is gone, or new, if one side hears it under this share as often as the other leads one to expect.
const RARELY: f64 = 0.25;
/// The scans at one place count for this many at most, so a device that lies in one spot decides nothing.
const PLACE_SCANS: f64 = 4.0;
/// The scans that it takes to call an access point gone or new.
const VERDICT_SCANS: f64 = 5.0;
/// Those that it takes to call it moved.
const MOVE_SCANS: f64 = 10.0;

/// What has become of an access point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// The scans were not taken where they would tell.
    Unknown,
    Same,
    Gone,
    New,
    Moved,
}

/// How many cases there were, and for how many something held.
#[derive(Clone, Copy, Default)]
struct Share(f64, f64);

impl Share {
    fn add(&mut self, weight: f64, held: f64) {
        *self = Self(self.0 + weight, self.1 + weight * held);
    }

    fn of(self, least: f64) -> Option<f64> {
        (self.0 >= least).then(|| self.1 / self.0)
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    /// Where it should have been heard, whether it was.
    heard: Share,
    /// Where it was heard well, whether the survey has it.
    surveyed: Share,
    /// Where either side has it strong, whether the other is far off.
    wrong: Share,
}

impl Tally {
    fn change(&self) -> Change {
        let heard = self.heard.of(VERDICT_SCANS);
        let surveyed = self.surveyed.of(VERDICT_SCANS);
        match [heard, surveyed].map(|share| share.is_some_and(|share| share < RARELY)) {
            [true, true] => Change::Moved,
            [true, false] if surveyed.is_none() => Change::Gone,
            [false, true] => Change::New,
            _ if self.wrong.of(MOVE_SCANS) > Some(0.5) => Change::Moved,
            [true, false] => Change::Gone,
            _ if heard.is_some() => Change::Same,
            _ => Change::Unknown,
        }
    }
}

/// What some surveyed scans heard.
pub(crate) struct Expected {
    /// Each access point, the share of them that heard it, and its mean dBm in those.
    readings: Vec<(u32, f64, f32)>,
    /// The usual weakest reading of one.
    weakest: f32,
}

impl Expected {
    pub fn of(survey: &Survey, records: &[usize]) -> Self {
        let scans = || records.iter().map(|&record| &survey.records[record].scan);
        let mut all: Vec<_> = scans().flat_map(Scan::readings).collect();
        all.sort_by_key(|reading| reading.ap);
        let summary = |same: &[&survey::Reading]| {
            let dbm = same.iter().map(|reading| reading.dbm).sum::<f32>() / same.len() as f32;
            (same[0].ap, same.len() as f64 / records.len() as f64, dbm)
        };
        let weakest = mean(scans().filter_map(Scan::weakest).map(f64::from)).unwrap_or(0.0) as f32;
        Self { readings: all.chunk_by(|a, b| a.ap == b.ap).map(summary).collect(), weakest }
    }

    fn get(&self, ap: u32) -> Option<(f64, f32)> {
        self.readings
            .binary_search_by_key(&ap, |&(ap, ..)| ap)
            .ok()
            .map(|i| (self.readings[i].1, self.readings[i].2))
    }

    /// How many dB a `scan` reads above these. A few readings say little about it.
    pub fn gain(&self, scan: &Scan, trusted: &[bool]) -> f32 {
        let trusted = scan.readings().iter().filter(|reading| trusted[reading.ap as usize]);
        let gaps: Vec<f64> = trusted
            .filter_map(|reading| {
                Some(f64::from(
                    reading.dbm - self.get(reading.ap).filter(|&(share, _)| share >= 0.5)?.1,
                ))
            })
            .collect();
        let count = gaps.len() as f64;
        (quantile(gaps, 0.5).unwrap_or(0.0) * count / (count + 2.0)) as f32
    }

    fn tally(&self, scan: &Scan, gain: f32, weight: f64, tallies: &mut [Tally]) {
        let scan_weakest = scan.weakest().unwrap_or(0.0) - gain;
        let floor = scan_weakest.max(self.weakest);
        let is_wrong = |a: f32, b: f32| {
            (a.max(b) > floor + STRONG)
                .then(|| f64::from((a.max(floor) - b.max(floor)).abs() > WRONG))
        };
        for reading in scan.readings() {
            let tally = &mut tallies[reading.ap as usize];
            let dbm = reading.dbm - gain;
            let (share, expected) = self.get(reading.ap).unwrap_or((0.0, floor));
            if dbm > self.weakest + AUDIBLE {
                tally.surveyed.add(weight, share);
            }
            is_wrong(dbm, expected).into_iter().for_each(|wrong| tally.wrong.add(weight, wrong));
        }
        for &(ap, share, dbm) in
            self.readings.iter().filter(|expected| expected.2 > scan_weakest + AUDIBLE)
        {
            let is_heard = scan.readings().binary_search_by_key(&ap, |reading| reading.ap).is_ok();
            tallies[ap as usize].heard.add(weight * share, f64::from(is_heard));
            // Any scan misses some, so silence counts only against what the survey never missed.
            let silence = is_wrong(floor, dbm).filter(|_| !is_heard && share == 1.0);
            silence.into_iter().for_each(|wrong| tallies[ap as usize].wrong.add(weight, wrong));
        }
    }
}

/// What each of the `matches` counts for.
pub(crate) fn weights(survey: &Survey, matches: &[Match]) -> Vec<f64> {
    // A survey of rooms has no places, so each of its scans stands for one.
    let place = |found: &Match| {
        (
            survey.records[found.records[0]].place(),
            (!survey.has_positions()).then_some(found.records[0]),
        )
    };
    let mut scans = HashMap::new();
    matches.iter().for_each(|found| *scans.entry(place(found)).or_insert(0.0) += 1.0);
    matches.iter().map(|found| (PLACE_SCANS / scans[&place(found)]).min(1.0)).collect()
}

/// What has become of each of so many `access_points` since the `survey`, and the share of the strong readings
/// that are wrong even for those that seem the same.
pub(crate) fn changes(
    survey: &Survey,
    scans: &[&Scan],
    matches: &[Match],
    access_points: usize,
) -> (Vec<Change>, f64) {
    let mut tallies = vec![Tally::default(); access_points];
    let weights = weights(survey, matches);
    // The sums are taken in order, so that they do not depend on the threads.
    for (matches, weights) in matches.chunks(1024).zip(weights.chunks(1024)) {
        let expected: Vec<_> =
            matches.par_iter().map(|found| Expected::of(survey, &found.records)).collect();
        for ((found, expected), &weight) in matches.iter().zip(expected).zip(weights) {
            expected.tally(scans[found.scan], found.gain, weight, &mut tallies);
        }
    }
    let same = tallies.iter().filter(|tally| tally.change() == Change::Same);
    let wrong = same
        .fold(Share::default(), |all, Tally { wrong, .. }| Share(all.0 + wrong.0, all.1 + wrong.1));
    (tallies.iter().map(Tally::change).collect(), wrong.of(MOVE_SCANS).unwrap_or(0.0))
}
