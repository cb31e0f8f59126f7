//! From the packets that fixed receivers hear of a device to its scans, in which receivers stand for access points.
//! Times are seconds and are passed in, so files and live sources go the same way.

use std::collections::VecDeque;

use crate::{Scan, quantile};

/// The windows that may be asked for, in seconds.
pub const WINDOWS: std::ops::RangeInclusive<f64> = 1.0..=600.0;
/// A window is long enough if this share of the gaps between a receiver's packets fit into it.
const BRIDGED: f64 = 0.97;
/// It need not be more than this many usual gaps, since longer ones come from going out of range.
const MOST_GAPS: f64 = 4.0;
/// A packet at the far end of the window counts this much.
const OLDEST_WEIGHT: f64 = 0.1;
/// The gaps that are remembered of a device.
const GAPS: usize = 256;

/// One receiver's packets within one second.
#[derive(Clone, Copy, Debug)]
struct Second {
    end: f64,
    count: f32,
    sum: f32,
}

/// What the receivers have lately heard of one device. Its size depends on the window, and not on the rate of packets.
#[derive(Clone, Debug, Default)]
pub struct Hearing {
    /// Each receiver's number, and its seconds from the oldest on. The newest stays, however old it is.
    receivers: Vec<(u32, VecDeque<Second>)>,
    /// The time of the last scan.
    scanned: Option<f64>,
    gaps: VecDeque<f64>,
}

impl Hearing {
    /// Takes in a packet. First [take the scans](Self::scans_before) that are due before it.
    pub fn add(&mut self, seconds: f64, receiver: u32, dbm: f32) {
        // One that comes a little late counts for the next scan.
        let end = seconds.ceil().max(*self.scanned.get_or_insert(seconds.ceil() - 1.0) + 1.0);
        let known = self.receivers.iter().position(|(number, _)| *number == receiver);
        let place = known.unwrap_or(self.receivers.len());
        self.receivers.extend(known.is_none().then(|| (receiver, VecDeque::new())));
        let heard = &mut self.receivers[place].1;
        match heard.back_mut() {
            Some(last) if last.end >= end => {
                last.count += 1.0;
                last.sum += dbm;
            }
            last => {
                self.gaps.extend(last.map(|last| end - last.end));
                self.gaps.drain(..self.gaps.len().saturating_sub(GAPS));
                heard.push_back(Second { end, count: 1.0, sum: dbm });
            }
        }
    }

    /// The time and the scan of each whole second before `now` that has not had one, for as long as a packet lies
    /// within the `window`. A reading is the mean of a receiver's packets there, in which the newer count more.
    pub fn scans_before(&mut self, now: f64, window: f64) -> Vec<(f64, Scan)> {
        let mut scans = Vec::new();
        while let Some(time) = self.scanned.map(|last| last + 1.0).filter(|&time| time < now) {
            let scan = self.scan(time, window);
            self.scanned = (!scan.is_empty()).then_some(time);
            scans.extend(self.scanned.map(|time| (time, scan)));
        }
        scans
    }

    fn scan(&mut self, time: f64, window: f64) -> Scan {
        let mean = |(receiver, heard): &mut (u32, VecDeque<Second>)| {
            while heard.len() > 1 && time - heard[0].end >= window {
                heard.pop_front();
            }
            let mut count = 0.0;
            let mut sum = 0.0;
            for second in heard.iter().filter(|second| time - second.end < window) {
                let weight = OLDEST_WEIGHT.powf((time - second.end) / window) as f32;
                count += weight * second.count;
                sum += weight * second.sum;
            }
            // Tenths keep a stored scan short.
            (*receiver, (10.0 * sum / count).round() / 10.0)
        };
        self.receivers.iter_mut().map(mean).collect()
    }

    /// The whole seconds that lately lay between one receiver's packets.
    pub fn gaps(&self) -> impl Iterator<Item = f64> + Clone {
        self.gaps.iter().copied()
    }
}

/// The shortest window in which a receiver that hears a device is seldom missing by chance, given some [`Hearing::gaps`].
pub fn bridging_window(gaps: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let window = quantile(gaps.clone(), BRIDGED)?.min(MOST_GAPS * quantile(gaps, 0.5)?);
    Some(window.ceil().clamp(*WINDOWS.start(), *WINDOWS.end()))
}
