//! Carries a belief from scan to scan: the position by Kalman filters, and the floor or room by a Markov chain.

use survey::{CLOCK_SET, Odometer, Point};

use crate::Motion;
use crate::foresight::Foresight;
use crate::gaits::{Filters, Smoothers};
use crate::strays::Strays;

/// A device is elsewhere after this many outliers in a row.
const OUTLIERS: usize = 3;
/// The squared deviations by which an outlier is off.
const OUTLYING: f64 = 10.0;
/// A position that has become this many times as doubtful as a scan's is no use to it.
const FORGOTTEN: f64 = 10.0;
/// No radio scans twice within this many seconds.
const FASTEST: f64 = 0.05;
/// No scan rules a floor or a room out more surely than this, so a few others can always outvote it.
const LEAST_SHARE: f64 = 1e-3;
/// Each scan votes on whether the device is somewhere unfamiliar. The lead is kept up to this, so the third
/// scan in a row turns it.
const MOST_LEAD: f64 = 2.5;
/// How much the last scan counts among the recent ones.
const HABIT_GAIN: f64 = 0.2;

/// What one scan says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Measurement {
    /// When it was taken.
    pub seconds: Option<f64>,
    /// The probability of each level, or of each room.
    pub shares: Vec<f64>,
    /// The position and how large an error to expect of it, where there are coordinates.
    pub point: Option<(Point, f64)>,
    /// Whether it sounds like nowhere in the survey.
    pub is_unfamiliar: bool,
    /// Whether it is the scan before again, and so no evidence.
    pub is_repeat: bool,
    /// How far the device had walked by then.
    pub odometer: Option<Odometer>,
}

/// What a scan says together with others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracked {
    /// The probability of each level, or of each room.
    pub shares: Vec<f64>,
    /// The position and its deviation along each axis, unless the others have nothing to add to the scan's own.
    pub point: Option<(Point, f64)>,
    /// Whether the device is somewhere that was not surveyed.
    pub is_unfamiliar: bool,
}

impl Measurement {
    /// Whether it heard nothing, and asks where the device has walked to.
    pub fn is_question(&self) -> bool {
        self.shares.is_empty() && self.point.is_none()
    }

    /// Its point, unless that has been heard already.
    pub(crate) fn evidence(&self) -> Option<(Point, f64)> {
        self.point.filter(|_| !self.is_repeat)
    }

    fn alone(&self) -> Tracked {
        Tracked { shares: self.shares.clone(), point: None, is_unfamiliar: self.is_unfamiliar }
    }

    fn vote(&self) -> f64 {
        if self.is_unfamiliar { 1.0 } else { -1.0 }
    }
}

/// One device, as its scans so far place it. Its size does not grow with their number.
#[derive(Clone, Debug, Default)]
pub struct Track {
    seconds: Option<f64>,
    shares: Vec<f64>,
    /// The mean shares of its recent scans, in whatever order they came.
    habit: Vec<f64>,
    filter: Option<Filters>,
    /// The chance of a change of level or room before the last scan.
    leaving: f64,
    /// Scans since the filter began.
    length: usize,
    /// Scans in a row that were far off.
    outliers: usize,
    /// The same with the repeats among them.
    since_outlier: usize,
    /// Seconds that are known to have passed since the last scan.
    waited: f64,
    /// By how many votes "unfamiliar" leads.
    doubt: f64,
    /// How well it foresaw the last scan.
    last_foresight: Foresight,
    /// How well it has foreseen all of them. This outlasts a leap, but not a long gap.
    foresight: Foresight,
    /// How likely its last scan, and how often its recent ones, were not where it expected them.
    strays: Strays,
    /// The same for their floor or room.
    cell_strays: Strays,
}

impl Track {
    /// Says that the next scan comes at least so many `seconds` after the last, should its time not tell.
    pub fn wait(&mut self, seconds: f64) {
        self.waited = seconds;
    }

    /// The probability of each level or room after its last scan. There are none before its first.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// Takes in the next scan. One that is a little late is answered alone, and changes nothing. All are answered
    /// alone for as long as the track foresees them no better than chance.
    pub fn update(&mut self, motion: &Motion, measurement: &Measurement) -> Tracked {
        if (-CLOCK_SET..0.0).contains(&self.gap(motion, measurement)) {
            return measurement.alone();
        }
        if self.advance(motion, measurement).is_some() {
            self.start(motion, measurement);
        }
        if !self.foresight.is_proven() {
            return measurement.alone();
        }
        let filter = self.filter.filter(|_| self.length > 1);
        let point =
            filter.zip(measurement.point).map(|(filter, point)| filter.position(motion, point));
        self.tracked(motion, measurement, self.shares.clone(), point)
    }

    fn start(&mut self, motion: &Motion, measurement: &Measurement) {
        *self = Self {
            seconds: measurement.seconds,
            shares: measurement.shares.clone(),
            filter: measurement.point.map(|point| Filters::new(motion, point)),
            habit: spread(&measurement.shares, 1.0),
            leaving: 1.0,
            length: 1,
            doubt: (MOST_LEAD - 1.0) * measurement.vote(),
            last_foresight: self.last_foresight,
            foresight: self.foresight,
            strays: self.strays.cleared(),
            cell_strays: self.cell_strays.cleared(),
            ..Self::default()
        };
    }

    /// The seconds since the last scan. Times that are too close come from a coarse clock, or were stamped on arrival.
    fn gap(&self, motion: &Motion, measurement: &Measurement) -> f64 {
        let by_clock = measurement.seconds.zip(self.seconds).map(|(now, then)| now - then);
        by_clock.filter(|&gap| gap.abs() >= FASTEST).unwrap_or(motion.interval.max(self.waited))
    }

    /// If the track must start again, tells how many scans before this one the device went elsewhere.
    fn advance(&mut self, motion: &Motion, measurement: &Measurement) -> Option<usize> {
        let gap = self.gap(motion, measurement);
        self.waited = 0.0;
        self.last_foresight = Foresight::default();
        self.strays = self.strays.cleared();
        self.cell_strays = self.cell_strays.cleared();
        if self.length == 0 || gap < 0.0 || self.shares.len() != measurement.shares.len() {
            return Some(0);
        }
        self.seconds = measurement.seconds.or(self.seconds.map(|then| then + gap));
        self.length += 1;
        // A scan that follows the last at once still counts for something.
        let gap = gap.max(0.1 * motion.interval);
        let cell = likeliest(&self.shares);
        self.advance_cells(motion, measurement, gap);
        let went = self.advance_point(motion, measurement, gap, likeliest(&self.shares) != cell);
        self.foresight = self.foresight.and(self.last_foresight);
        went
    }

    fn advance_cells(&mut self, motion: &Motion, measurement: &Measurement, gap: f64) {
        self.leaving = -(-gap / motion.stay).exp_m1();
        self.shares = moved(motion, &self.shares, self.leaving);
        self.doubt *= 1.0 - self.leaving;
        if measurement.is_repeat {
            return;
        }
        self.doubt = (self.doubt + measurement.vote()).clamp(-MOST_LEAD, MOST_LEAD);
        // Half of chance's guess is any cell. The other half knows the device's cells, but not their order.
        let chance = spread(&self.habit, 0.5);
        self.last_foresight.cells =
            Foresight::of_cells(&self.shares, &chance, &measurement.shares, motion.surprises);
        self.cell_strays = self.cell_strays.after(self.last_foresight.cells);
        for (habit, heard) in self.habit.iter_mut().zip(&measurement.shares) {
            *habit += HABIT_GAIN * (heard - *habit);
        }
        let weight = 1.0 - (1.0 - motion.trust).powf(gap / motion.interval);
        for (share, heard) in self.shares.iter_mut().zip(&measurement.shares) {
            *share *= heard.max(LEAST_SHARE).powf(weight);
        }
        normalise(&mut self.shares);
    }

    fn advance_point(
        &mut self,
        motion: &Motion,
        measurement: &Measurement,
        gap: f64,
        is_new_cell: bool,
    ) -> Option<usize> {
        let (filter, point) = self.filter.as_mut().zip(measurement.point)?;
        if filter.predict(motion, gap, point.1) > FORGOTTEN {
            *filter = Filters::new(motion, point);
            self.length = 1;
            self.foresight = Foresight::default();
        } else if measurement.is_repeat {
            self.since_outlier += self.outliers.min(1);
            return None;
        } else {
            let (for_walker, for_leader) = filter.update(motion, point);
            self.last_foresight.point = Foresight::of_point(for_leader / motion.miss);
            self.strays = self.strays.after(self.last_foresight.point);
            if self.strays.has_leapt() {
                return Some(0);
            }
            if for_walker > OUTLYING {
                self.outliers += 1;
                self.since_outlier += 1;
                // Another floor may have another origin, so there one such scan is enough.
                return (self.outliers == OUTLIERS || is_new_cell)
                    .then_some(self.since_outlier - 1);
            }
        }
        self.outliers = 0;
        self.since_outlier = 0;
        None
    }

    /// Over repeated scans the filter's variance only grows. Past 1.5 times the scan's own deviation, the scan's own
    /// position is the better one.
    fn tracked(
        &self,
        motion: &Motion,
        measurement: &Measurement,
        shares: Vec<f64>,
        point: Option<(Point, f64)>,
    ) -> Tracked {
        let deviation = measurement.point.map_or(0.0, |point| motion.gaits[0].noise * point.1);
        let point = point.filter(|point| !measurement.is_repeat || point.1 < 1.5 * deviation);
        let point = point.zip(measurement.point).map(|((tracked, narrow), (scanned, _))| {
            let share = self.strays.alone();
            (tracked.towards(scanned, share), narrow + share * (deviation - narrow))
        });
        let shares = if self.cell_strays.has_leapt() { measurement.shares.clone() } else { shares };
        Tracked { shares, point, is_unfamiliar: self.doubt > 0.0 }
    }
}

/// Each of one device's scans, which are in order, in the light of those before it.
pub fn filter(motion: &Motion, measurements: &[Measurement]) -> Vec<Tracked> {
    let mut track = Track::default();
    measurements.iter().map(|measurement| track.update(motion, measurement)).collect()
}

/// The same in the light of all of them.
pub fn smooth(motion: &Motion, measurements: &[Measurement]) -> Vec<Tracked> {
    let states = states_with_hindsight(motion, measurements);
    let mut smoothers = Smoothers::default();
    let mut later_shares: Vec<f64> = Vec::new();
    let mut later_foresight = Foresight::default();
    let mut all = Vec::with_capacity(states.len());
    for (number, (state, measurement)) in states.iter().zip(measurements).enumerate().rev() {
        let next = states.get(number + 1);
        let mut shares = state.shares.clone();
        if let Some(next) = next.filter(|_| later_shares.len() == shares.len()) {
            let expected = moved(motion, &shares, next.leaving);
            let ratios: Vec<f64> = later_shares
                .iter()
                .zip(expected)
                .map(|(later, expected)| later / expected)
                .collect();
            shares
                .iter_mut()
                .zip(moved(motion, &ratios, next.leaving))
                .for_each(|(share, ratio)| *share *= ratio);
            normalise(&mut shares);
        }
        later_shares.clone_from(&shares);

        let is_alone = state.length == 1 && next.is_none_or(|next| next.length == 1);
        let filter = state.filter.zip(measurement.point);
        let point = filter.map(|(filter, point)| smoothers.position(motion, &filter, point));
        all.push(
            match state.foresight.is_proven_with(later_foresight, measurement.point.is_some()) {
                true => state.tracked(motion, measurement, shares, point.filter(|_| !is_alone)),
                false => measurement.alone(),
            },
        );
        later_foresight = later_foresight.and(state.last_foresight);
        if state.length == 1 {
            smoothers = Smoothers::default();
        }
    }
    all.reverse();
    all
}

/// The track after each scan. A new one begins where the device went elsewhere, and not where that was noticed.
fn states_with_hindsight(motion: &Motion, measurements: &[Measurement]) -> Vec<Track> {
    let mut states: Vec<Track> = Vec::with_capacity(measurements.len());
    while let Some(measurement) = measurements.get(states.len()) {
        let mut track = states.last().cloned().unwrap_or_default();
        if let Some(back) = track.advance(motion, measurement) {
            track = states.drain(states.len() - back..).next().unwrap_or(track);
            track.start(motion, &measurements[states.len()]);
        }
        states.push(track);
    }
    states
}

fn moved(motion: &Motion, shares: &[f64], leaving: f64) -> Vec<f64> {
    motion
        .doors
        .as_ref()
        .map_or_else(|| spread(shares, leaving), |doors| doors.spread(shares, leaving))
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

/// The number of the cell with the largest of these `shares`.
pub fn likeliest(shares: &[f64]) -> Option<usize> {
    (0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b]))
}
