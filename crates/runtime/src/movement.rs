//! How one device is followed: by its scans, and then by its steps if it has any.

use belief::{Measurement, Motion, Reckoning, Stride, Track, Tracked};
use serde::{Deserialize, Serialize};
use survey::{Odometer, Point};

/// Which of a device's other scans an answer uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tracking {
    /// None.
    #[default]
    Off,
    /// The earlier ones, so it works on a live stream.
    Track,
    /// All of them.
    Smooth,
}

impl Tracking {
    /// From the two switches that the command line and Python have for it. Smoothing includes tracking.
    pub fn of(track: bool, smooth: bool) -> Self {
        match (track, smooth) {
            (_, true) => Self::Smooth,
            (true, _) => Self::Track,
            _ => Self::Off,
        }
    }
}

/// What suits a filter or a smoother on one site.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Movement {
    /// How devices move, and how errors last.
    pub motion: Motion,
    /// What the deviation of its positions is multiplied by.
    pub width: f64,
    /// What steps do, if the survey's walks had motion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stride: Option<Stride>,
}

/// What [`Movement::next`] remembers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    pub track: Track,
    reckoning: Option<Box<Reckoning>>,
    /// The last scan's point and time, for as long as there has been no motion.
    before_motion: Option<((Point, f64), f64)>,
}

impl Movement {
    /// Each of one device's `measurements`, which are in order, in the light of the others.
    pub fn follow(&self, tracking: Tracking, measurements: &[Measurement]) -> Vec<Tracked> {
        if tracking != Tracking::Smooth {
            let mut memory = Memory::default();
            return measurements.iter().map(|next| self.next(&mut memory, next)).collect();
        }
        let scans = measurements.iter().filter(|measurement| !measurement.is_question());
        let smoothed = belief::smooth(&self.motion, &scans.cloned().collect::<Vec<_>>());
        // A question is on the floor of the scan before it, or else of the first.
        let mut shares = smoothed.first().map(|first| first.shares.clone()).unwrap_or_default();
        let mut smoothed = smoothed.into_iter();
        let answer = |measurement: &Measurement| {
            let Some(tracked) = (!measurement.is_question()).then(|| smoothed.next()).flatten()
            else {
                return Tracked { shares: shares.clone(), ..Tracked::default() };
            };
            shares.clone_from(&tracked.shares);
            self.widened(tracked)
        };
        let mut all: Vec<Tracked> = measurements.iter().map(answer).collect();
        Reckoning::smooth(&self.stride(), measurements, &mut all);
        all
    }

    /// A device's next `measurement`, in the light of those before it.
    pub(crate) fn next(&self, memory: &mut Memory, measurement: &Measurement) -> Tracked {
        let mut tracked = match measurement.is_question() {
            true => Tracked { shares: memory.track.shares().into(), ..Tracked::default() },
            false => self.widened(memory.track.update(&self.motion, measurement)),
        };
        if measurement.odometer.is_none() {
            memory.before_motion = measurement.point.zip(measurement.seconds);
        } else if let Some((point, seconds)) = memory.before_motion.take() {
            let odometer = Some(Odometer { seconds, ..Odometer::default() });
            let scan = Measurement { point: Some(point), odometer, ..Measurement::default() };
            Reckoning::update(
                &mut memory.reckoning,
                &self.stride(),
                &scan,
                &mut Tracked::default(),
            );
        }
        Reckoning::update(&mut memory.reckoning, &self.stride(), measurement, &mut tracked);
        tracked
    }

    fn widened(&self, tracked: Tracked) -> Tracked {
        let point = tracked.point.map(|(at, deviation)| (at, self.width * deviation));
        Tracked { point, ..tracked }
    }

    fn stride(&self) -> Stride {
        self.stride.unwrap_or(Stride::unknown(self.motion.pace()))
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.motion.is_sound() && (1e-3..1e3).contains(&self.width) && self.stride().is_sound()
    }
}
