//! Which scans were taken one after the other, and which of those on the move.

use std::collections::BTreeMap;

use crate::{Scan, Survey, mean, quantile};

/// Someone who walks scans at least this often, in seconds, and is somewhere else for this share of
/// the scans. Someone who stands at each place does neither.
const SLOWEST: f64 = 10.0;
const MOVING: f64 = 0.6;
/// A pause of this many usual gaps ends a walk.
const PAUSE: f64 = 3.0;
/// Fewer scans than this say nothing about the usual gap.
const FEWEST_SCANS: usize = 10;

/// The numbers of the `scans` of each device and walk of each file, in the order of time where all have
/// one, and else in the file's.
pub fn sequences<'a>(scans: impl IntoIterator<Item = &'a Scan>) -> Vec<Vec<usize>> {
    let scans: Vec<&Scan> = scans.into_iter().collect();
    let mut sequences = BTreeMap::<_, Vec<usize>>::new();
    for (number, Scan { tags, .. }) in scans.iter().enumerate() {
        sequences.entry((&tags.file, &tags.device, &tags.walk)).or_default().push(number);
    }
    let mut sequences: Vec<Vec<usize>> = sequences.into_values().collect();
    sequences.sort_by_key(|sequence| sequence[0]);
    sequences.iter_mut().for_each(|sequence| sort_by_time(sequence, |number| scans[number]));
    sequences
}

/// Puts `numbers` in the order of time, if the `scan` of each has one.
pub fn sort_by_time<'a>(numbers: &mut [usize], scan: impl Fn(usize) -> &'a Scan) {
    let seconds = |&number: &usize| scan(number).seconds().unwrap_or(f64::NAN);
    if numbers.iter().map(seconds).all(f64::is_finite) {
        numbers.sort_by(|a, b| seconds(a).total_cmp(&seconds(b)));
    }
}

impl Survey {
    /// The [`sequences`] of its records.
    pub fn sequences(&self) -> Vec<Vec<usize>> {
        sequences(self.records.iter().map(|record| &record.scan))
    }

    /// The records of each walk: those that the survey names, and for scans without a name those
    /// that device and time reveal. Scans that were taken standing still belong to none.
    pub fn walks(&self) -> Vec<Vec<usize>> {
        let walks = |sequence: Vec<usize>| match self.records[sequence[0]].scan.tags.walk {
            Some(_) => vec![sequence],
            None => self.walks_in(&sequence),
        };
        let mut walks: Vec<Vec<usize>> = self.sequences().into_iter().flat_map(walks).collect();
        walks.sort_by_key(|walk| walk[0]);
        walks
    }

    fn walks_in(&self, sequence: &[usize]) -> Vec<Vec<usize>> {
        let gap = |a: usize, b: usize| self.seconds(b) - self.seconds(a);
        let steps = || sequence.windows(2).map(|pair| (pair[0], pair[1]));
        let usual = quantile(steps().map(|(a, b)| gap(a, b)), 0.5).unwrap_or_default();
        let moves = |(a, b): (usize, usize)| self.records[a].place() != self.records[b].place();
        let is_walked = sequence.len() >= FEWEST_SCANS
            && steps().all(|(a, b)| gap(a, b).is_finite())
            && usual > 0.0
            && usual <= SLOWEST
            && mean(steps().map(moves).map(f64::from)) >= Some(MOVING);
        let walks = sequence.chunk_by(|&a, &b| gap(a, b) <= PAUSE * usual);
        walks.filter(|_| is_walked).map(Vec::from).collect()
    }

    fn seconds(&self, record: usize) -> f64 {
        self.records[record].scan.seconds().unwrap_or(f64::NAN)
    }
}
