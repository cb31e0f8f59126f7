//! From a phone's accelerometer and rotation vector to the way that its owner has walked.

use std::collections::VecDeque;

use crate::{Point, Time};

/// Samples that are more seconds apart than this may have missed a step.
const LONGEST_GAP: f64 = 1.0;
/// A sample or a scan that is older than the last by more than these seconds is not late: the clock has been set.
pub const CLOCK_SET: f64 = 60.0;
/// The acceleration is smoothed twice over so many seconds, which leaves one peak for each step.
const SMOOTHING: f64 = 0.08;
/// Gravity is its mean over so many seconds.
const SETTLING: f64 = 1.5;
/// No phone falls for long enough to bring that mean below this.
const LEAST_GRAVITY: f64 = 3.0;
/// A step raises it by at least this, in m/s².
const LEAST_PEAK: f64 = 0.3;
/// No one takes two steps within so many seconds.
const SHORTEST_STEP: f64 = 0.28;
/// From trough to peak, in m/s², for a step of length 1. Longer steps shake the phone more.
const USUAL_SWING: f64 = 5.0;
/// A phone whose screen faces up less than this, as a cosine, is not being looked at.
const LEAST_FACING_UP: f64 = 0.25;
/// No phone measures more than this, in m/s².
const MOST_ACCELERATION: f64 = 400.0;

/// What a phone's sensors said at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    seconds: f64,
    /// Its magnitude, with gravity.
    acceleration: f32,
    /// East and north: where someone who holds the phone is facing.
    heading: [f32; 2],
    is_held: bool,
}

/// Values that no phone's sensors give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotMotion {
    /// The time is no number.
    #[error("a sample of motion needs its time, in seconds and not milliseconds")]
    Time,
    /// The acceleration is wrong.
    #[error("an acceleration is three numbers in m/s², with gravity")]
    Acceleration,
    /// The rotation is wrong.
    #[error(
        "a rotation vector is the x, y and z of a quaternion of length 1, and optionally its w"
    )]
    Rotation,
    /// The samples and the scans have clocks of their own.
    #[error("no scan was taken during this motion: give both their times on the same clock")]
    Clock,
}

impl Sample {
    /// From the values of Android's `TYPE_ACCELEROMETER` and `TYPE_ROTATION_VECTOR`.
    pub fn new(seconds: f64, acceleration: &[f64], rotation: &[f64]) -> Result<Self, NotMotion> {
        // Sensors give 32 bits, so a file's digits and an app's floats are the same sample.
        let narrowed = |&value: &f64| f64::from(value as f32);
        let length = |values: &[f64]| {
            values.iter().map(narrowed).map(|value| value * value).sum::<f64>().sqrt()
        };
        if !Time::may_be_seconds(seconds) {
            return Err(NotMotion::Time);
        }
        if acceleration.len() != 3 || !(0.0..MOST_ACCELERATION).contains(&length(acceleration)) {
            return Err(NotMotion::Acceleration);
        }
        let &[x, y, z, ref rest @ ..] = rotation else { return Err(NotMotion::Rotation) };
        let [x, y, z] = [x, y, z].each_ref().map(narrowed);
        // Tables round their numbers, so the length is never quite 1.
        let sine =
            Some(length(&[x, y, z])).filter(|&sine| sine < 1.02).ok_or(NotMotion::Rotation)?;
        let w = (1.0 - sine * sine).max(0.0).sqrt().copysign(rest.first().copied().unwrap_or(1.0));
        // The phone's x axis points to its owner's right, however far the phone is tilted towards them.
        let right = [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w)];
        let level = length(&right).max(1e-9);
        Ok(Self {
            seconds,
            acceleration: length(acceleration) as f32,
            heading: [-right[1] / level, right[0] / level].map(|part| part as f32),
            is_held: 1.0 - 2.0 * (x * x + y * y) > LEAST_FACING_UP,
        })
    }

    /// When it was taken.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The magnitude of its acceleration.
    pub fn acceleration(&self) -> f64 {
        self.acceleration.into()
    }
}

/// How far a device has come by some moment, in steps. The difference of two is the way between them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Odometer {
    /// That moment.
    pub seconds: f64,
    /// For how many seconds there have been samples.
    pub sensed: f64,
    /// When it took its last step.
    pub stepped: Option<f64>,
    /// The length of its path.
    pub length: f64,
    /// East and north by the compass, if it always went where the phone faced.
    pub way: Point,
    /// The same over the steps for which it was held in front. In a pocket, a phone faces any way.
    pub held_way: Point,
    /// The length of the other steps.
    pub pocketed: f64,
    /// How much the heading has jumped from step to step: 1 for a right angle, and next to nothing for a bend.
    pub turning: f64,
}

/// Counts one device's steps. What it says about a moment depends on the samples up to that moment alone.
#[derive(Clone, Debug, Default)]
pub struct Pedometer {
    /// The odometer at each step and after each gap, with the time of the last sample before the next.
    marks: VecDeque<(Odometer, f64)>,
    smoothed: [f64; 2],
    gravity: f64,
    /// The least and the most acceleration since the last step.
    trough: f64,
    peak: f64,
    /// That of the last step.
    heading: Option<[f32; 2]>,
}

impl Pedometer {
    /// Takes in the next sample. One that is late, or is sent again, is passed over.
    pub fn add(&mut self, sample: Sample) {
        let gap = self.latest().map_or(f64::INFINITY, |latest| sample.seconds - latest);
        let acceleration = sample.acceleration();
        if (-CLOCK_SET..=0.0).contains(&gap) {
            return;
        }
        if !(0.0..=LONGEST_GAP).contains(&gap) {
            if gap < 0.0 {
                self.marks.clear();
            }
            self.marks.push_back((self.at(sample.seconds), sample.seconds));
            self.smoothed = [acceleration; 2];
            self.gravity = 9.8;
            self.heading = None;
            self.trough = 0.0;
            self.peak = 0.0;
            return;
        }
        let follow = |value: &mut f64, target: f64, seconds: f64| {
            *value -= (-gap / seconds).exp_m1() * (target - *value);
            *value
        };
        let once = follow(&mut self.smoothed[0], acceleration, SMOOTHING);
        let twice = follow(&mut self.smoothed[1], once, SMOOTHING);
        let bounce = twice - follow(&mut self.gravity, twice, SETTLING);
        self.trough = self.trough.min(bounce);
        self.peak = self.peak.max(bounce);
        let Some((mark, latest)) = self.marks.back_mut() else { return };
        *latest = sample.seconds;
        if self.peak > LEAST_PEAK && bounce < 0.0 && sample.seconds - mark.seconds > SHORTEST_STEP {
            self.step(sample);
        }
    }

    fn step(&mut self, Sample { seconds, heading: [east, north], is_held, .. }: Sample) {
        let length = ((self.peak - self.trough) / USUAL_SWING).sqrt();
        let onward = |at: Point| {
            Point::new(at.x + length * f64::from(east), at.y + length * f64::from(north))
        };
        let mut odometer = self.at(seconds);
        odometer.stepped = Some(seconds);
        odometer.length += length;
        if let Some([x, y]) = self.heading.replace([east, north]) {
            odometer.turning += f64::from(1.0 - x * east - y * north).max(0.0);
        }
        odometer.way = onward(odometer.way);
        if is_held {
            odometer.held_way = onward(odometer.held_way);
        } else {
            odometer.pocketed += length;
        }
        self.marks.push_back((odometer, seconds));
        self.trough = 0.0;
        self.peak = 0.0;
    }

    /// Fails if the recent samples have been too weak to include gravity in m/s².
    pub fn check(&self) -> Result<(), NotMotion> {
        if self.latest().is_some() && self.gravity < LEAST_GRAVITY {
            Err(NotMotion::Acceleration)
        } else {
            Ok(())
        }
    }

    /// The time of its last sample.
    pub fn latest(&self) -> Option<f64> {
        self.marks.back().map(|&(_, latest)| latest)
    }

    /// The odometer at so many `seconds`.
    pub fn at(&self, seconds: f64) -> Odometer {
        let passed = self.marks.partition_point(|(mark, _)| mark.seconds <= seconds);
        let Some(&(mark, latest)) = self.marks.get(passed.saturating_sub(1)) else {
            return Odometer { seconds, ..Odometer::default() };
        };
        let sensed = (seconds.min(latest + LONGEST_GAP) - mark.seconds).max(0.0);
        Odometer { seconds, sensed: mark.sensed + sensed, ..mark }
    }

    /// Whether it has samples of that moment.
    pub fn covers(&self, seconds: f64) -> bool {
        self.at(seconds + LONGEST_GAP).sensed > self.at(seconds).sensed
    }

    /// Forgets all but the last so many steps.
    pub fn keep(&mut self, steps: usize) {
        self.marks.drain(..self.marks.len().saturating_sub(steps));
    }
}
