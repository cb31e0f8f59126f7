//! From where each [`Guess`](crate::stride::Guess) about its steps places a device to one answer.

use survey::Point;

use crate::{Measurement, Stride, Tracked};

/// The places of two guesses among all.
pub(crate) const TURNED: usize = 1;
pub(crate) const USELESS: usize = 3;
/// Where the steps are useless with more than this probability, the answer is the one without motion.
const ALL_BUT_SURE: f64 = 0.9;
/// A walker who takes no step for so many seconds may have stopped, and after twice as many has.
const PAUSE: f64 = 4.0;
/// Steps take an answer no farther from its scan's own position than so many of that scan's deviations.
const FARTHEST: f64 = 1.5;

/// A position, and its deviation along each axis.
pub(crate) type Spot = (Point, f64);

/// What the guesses say about one moment.
pub(crate) struct Guesses {
    /// The probability of each.
    pub weights: [f64; 4],
    pub positions: [Spot; 4],
    /// What their deviations are multiplied by.
    pub width: f64,
}

impl Guesses {
    pub fn mean(&self) -> Option<Point> {
        let weighted = self.positions.map(|(at, _)| at).into_iter().zip(self.weights);
        Point::mean(weighted).filter(|mean| mean.is_finite())
    }

    /// Makes the point that is `tracked` their mean.
    pub fn blend(mut self, stride: &Stride, measurement: &Measurement, tracked: &mut Tracked) {
        self.positions = self.positions.map(|(at, deviation)| (at, self.width * deviation));
        let scan = measurement.evidence();
        if let Some((at, deviation)) = scan {
            // Without a recent step the device stands or rolls, and the scans alone can tell which.
            let idle = measurement
                .odometer
                .and_then(|odometer| Some(odometer.seconds - odometer.stepped?));
            let walking = idle.map_or(0.0, |idle| (2.0 - idle / PAUSE).clamp(0.0, 1.0));
            self.weights = self.weights.map(|weight| walking * weight);
            self.weights[USELESS] += 1.0 - walking;
            if self.weights[USELESS] > ALL_BUT_SURE {
                return;
            }
            let alone = (at, self.width * stride.noise * deviation);
            self.positions[USELESS] = tracked.point.unwrap_or(alone);
        }
        tracked.point = self.mean().map(|mean| {
            let mean = scan.map_or(mean, |(at, deviation)| {
                at.towards(mean, (at.distance(mean) / (FARTHEST * deviation)).hypot(1.0).recip())
            });
            // A geometric mean, since an unlikely guess that is very vague would otherwise decide the radius alone.
            let doubt = |((at, deviation), weight): (Spot, f64)| {
                (deviation * deviation + at.distance(mean).powi(2) / 2.0).powf(weight / 2.0)
            };
            (mean, self.positions.into_iter().zip(self.weights).map(doubt).product())
        });
    }
}
