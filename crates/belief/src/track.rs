//! Carries a belief from scan to scan: the position by Kalman filters, and the floor or room by a Markov chain.

use survey::Point;

use crate::Motion;
use crate::gaits::{Filters, Smoothers};

/// A device is elsewhere after this many outliers in a row.
const OUTLIERS: usize = 3;
/// The squared deviations by which an outlier is off.
const OUTLYING: f64 = 10.0;
/// A position that has become this many times as doubtful as a scan's is no use to it.
const FORGOTTEN: f64 = 10.0;
/// A scan that is older than the last by more than these seconds is not late: the clock has been set.
const CLOCK_SET: f64 = 60.0;
/// No scan rules a floor or a room out more surely than this, so a few others can always outvote it.
const LEAST_SHARE: f64 = 1e-3;

/// What one scan says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measurement {
    /// When it was taken.
    pub seconds: Option<f64>,
    /// The probability of each level, or of each room.
    pub shares: Vec<f64>,
    /// The position and how large an error to expect of it, where there are coordinates.
    pub point: Option<(Point, f64)>,
    /// Whether it is the scan before again, and so no evidence.
    pub is_repeat: bool,
}

/// What a scan says together with others.
#[derive(Clone, Debug, PartialEq)]
pub struct Tracked {
    /// The probability of each level, or of each room.
    pub shares: Vec<f64>,
    /// The position and its deviation along each axis, unless the others have nothing to add to the scan's own.
    pub point: Option<(Point, f64)>,
}

/// One device, as its scans so far place it. Its size does not grow with their number.
#[derive(Clone, Debug, Default)]
pub struct Track {
    seconds: Option<f64>,
    shares: Vec<f64>,
    filter: Option<Filters>,
    /// The chance of a change of level or room before the last scan.
    leaving: f64,
    /// Scans since the filter began.
    length: usize,
    /// Scans in a row that were far off, and those with the repeats among them.
    outliers: (usize, usize),
    /// Seconds that are known to have passed since the last scan.
    waited: f64,
}

impl Track {
    /// Says that the next scan comes at least so many `seconds` after the last, should it have no time.
    pub fn wait(&mut self, seconds: f64) {
        self.waited = seconds;
    }

    /// Takes in the next scan. One that is a little late is answered alone, and changes nothing.
    pub fn update(&mut self, motion: &Motion, measurement: &Measurement) -> Tracked {
        if self.gap(motion, measurement) < 0.0 && self.gap(motion, measurement) > -CLOCK_SET {
            return Tracked { shares: measurement.shares.clone(), point: None };
        }
        if self.advance(motion, measurement).is_some() {
            *self = Self::start(motion, measurement);
        }
        let filter = self.filter.filter(|_| self.length > 1);
        let point = filter.zip(measurement.point).map(|(filter, own)| filter.position(motion, own));
        tracked(motion, measurement, self.shares.clone(), point)
    }

    fn start(motion: &Motion, measurement: &Measurement) -> Self {
        let filter = measurement.point.map(|own| Filters::new(motion, own));
        let Measurement { seconds, shares, .. } = measurement.clone();
        Self { seconds, shares, filter, leaving: 1.0, length: 1, ..Self::default() }
    }

    fn gap(&self, motion: &Motion, measurement: &Measurement) -> f64 {
        measurement
            .seconds
            .zip(self.seconds)
            .map_or(motion.interval.max(self.waited), |(now, then)| now - then)
    }

    /// If the track must start again, tells how many scans before this one the device went elsewhere.
    fn advance(&mut self, motion: &Motion, measurement: &Measurement) -> Option<usize> {
        let gap = self.gap(motion, measurement);
        self.waited = 0.0;
        if self.length == 0 || gap < 0.0 || self.shares.len() != measurement.shares.len() {
            return Some(0);
        }
        (self.seconds, self.length) =
            (measurement.seconds.or(self.seconds.map(|then| then + gap)), self.length + 1);
        // A clock in whole seconds gives two scans one time, and the second still counts for something.
        let gap = gap.max(0.1 * motion.interval);
        let before = best(&self.shares);
        let weight = if measurement.is_repeat {
            0.0
        } else {
            1.0 - (1.0 - motion.trust).powf(gap / motion.interval)
        };
        self.leaving = -(-gap / motion.stay).exp_m1();
        self.shares = spread(&self.shares, self.leaving);
        self.shares
            .iter_mut()
            .zip(&measurement.shares)
            .for_each(|(share, own)| *share *= own.max(LEAST_SHARE).powf(weight));
        normalise(&mut self.shares);

        let (filter, own) = self.filter.as_mut().zip(measurement.point)?;
        if filter.predict(motion, gap, own.1) > FORGOTTEN {
            self.filter = Some(Filters::new(motion, own));
            self.length = 1;
        } else if measurement.is_repeat {
            self.outliers.1 += self.outliers.0.min(1);
            return None;
        } else if filter.update(motion, own) > OUTLYING {
            self.outliers = (self.outliers.0 + 1, self.outliers.1 + 1);
            // Another floor may have another origin, so there one such scan is enough.
            return (self.outliers.0 == OUTLIERS || best(&self.shares) != before)
                .then_some(self.outliers.1 - 1);
        }
        self.outliers = (0, 0);
        None
    }
}

/// Each of one device's scans, which are in order, in the light of those before it.
pub fn filter(motion: &Motion, measurements: &[Measurement]) -> Vec<Tracked> {
    let mut track = Track::default();
    measurements.iter().map(|measurement| track.update(motion, measurement)).collect()
}

/// The same in the light of all of them.
pub fn smooth(motion: &Motion, measurements: &[Measurement]) -> Vec<Tracked> {
    let mut states: Vec<Track> = Vec::with_capacity(measurements.len());
    while let Some(measurement) = measurements.get(states.len()) {
        let mut track = states.last().cloned().unwrap_or_default();
        if let Some(back) = track.advance(motion, measurement) {
            // With hindsight, the new track begins where the device went elsewhere.
            states.truncate(states.len() - back);
            track = Track::start(motion, &measurements[states.len()]);
        }
        states.push(track);
    }
    let mut smoothers = Smoothers::default();
    let mut all = Vec::<Tracked>::with_capacity(states.len());
    for (number, (state, measurement)) in states.iter().zip(measurements).enumerate().rev() {
        let next = states.get(number + 1);
        let mut shares = state.shares.clone();
        if let Some((next, later)) =
            next.zip(all.last()).filter(|(_, later)| later.shares.len() == shares.len())
        {
            let expected = spread(&shares, next.leaving);
            let ratios: Vec<f64> = later
                .shares
                .iter()
                .zip(expected)
                .map(|(later, expected)| later / expected)
                .collect();
            shares
                .iter_mut()
                .zip(spread(&ratios, next.leaving))
                .for_each(|(share, ratio)| *share *= ratio);
            normalise(&mut shares);
        }
        let is_alone = state.length == 1 && next.is_none_or(|next| next.length == 1);
        let point = state
            .filter
            .zip(measurement.point)
            .map(|(filter, own)| smoothers.position(motion, &filter, own));
        all.push(tracked(motion, measurement, shares, point.filter(|_| !is_alone)));
        if state.length == 1 {
            smoothers = Smoothers::default();
        }
    }
    all.reverse();
    all
}

/// Over repeated scans the filter's variance only grows. Past 1.5 times the scan's own deviation, the scan's own
/// position is the better one.
fn tracked(
    motion: &Motion,
    measurement: &Measurement,
    shares: Vec<f64>,
    point: Option<(Point, f64)>,
) -> Tracked {
    let own = measurement.point.map_or(0.0, |own| motion.gaits[0].noise * own.1);
    Tracked { shares, point: point.filter(|point| !measurement.is_repeat || point.1 < 1.5 * own) }
}

/// `shares` after a `leaving` part of each has gone to any of them.
fn spread(shares: &[f64], leaving: f64) -> Vec<f64> {
    let each = leaving * shares.iter().sum::<f64>() / shares.len() as f64;
    shares.iter().map(|share| (1.0 - leaving) * share + each).collect()
}

fn normalise(shares: &mut [f64]) {
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
}

fn best(shares: &[f64]) -> Option<usize> {
    (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b]))
}
