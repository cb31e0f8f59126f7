//! How far to trust a prediction. It is the same for every method, and was learned from held-out scans.
//!
//! A method's evidence becomes a belief in two steps. Its probabilities for the cells are smoothed and
//! sharpened. Its points are blurred by an error that grows with their spread and with how poorly the scan fits.

use belief::{Belief, Layout, Measurement};
use serde::{Deserialize, Serialize};

use crate::{Movement, Prediction, Status};

/// No real scan matches better than this, unless the survey repeats it at another place.
pub const LEAST_MISMATCH: f64 = 0.02;
/// A tracked position's error, in units of the filter's deviation.
pub const TRACKED_BLUR: Blur = Blur([(0.75, 1.0), (0.25, 2.5)]);

/// All that turns a prediction into a belief and a status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// For the probabilities of the cells.
    pub tempering: Tempering,
    /// How large an error to expect.
    pub scale: Scale,
    /// The shape of that error, in units of [`Scale::of`].
    pub blur: Blur,
    /// A scan that is less familiar than this is [`Status::Unfamiliar`].
    pub least_familiarity: f64,
    /// What the belief's deviations are multiplied by before it is shared among rooms.
    pub room_narrowing: f64,
    /// How devices are followed by their earlier scans.
    pub track: Movement,
    /// How they are followed by all their scans.
    pub smooth: Movement,
}

/// What a method gives the probability p gets the weight (p + smoothing × misfit)^power.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tempering {
    /// Keeps a cell possible that the method rules out.
    pub smoothing: f64,
    /// Above 1, it sharpens.
    pub power: f64,
}

/// How large an error to expect of a prediction, up to a factor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The median held-out error. It is added to the spread, since evidence that agrees can still be wrong.
    pub error: f64,
    /// The median held-out mismatch.
    pub mismatch: f64,
    /// The power of a larger one by which errors grow.
    pub growth: f64,
}

/// An error that is two Gaussians, each as its share and its deviation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blur(pub [(f64, f64); 2]);

/// A prediction's belief before it is blurred.
pub struct Sharp {
    /// The belief.
    pub belief: Belief,
    /// How far its evidence is from agreeing, plus the deviation that the method gives.
    pub spread: f64,
    /// How many times the usual mismatch its scan has.
    pub misfit: f64,
}

impl Tempering {
    /// The weight of a cell with this `probability`.
    pub fn weight(self, probability: f64, misfit: f64) -> f64 {
        (probability + self.smoothing * misfit).powf(self.power)
    }

    /// The belief of a `prediction` over `layout`, where scans usually have this `mismatch`.
    pub fn sharp(self, layout: &Layout, prediction: &Prediction, mismatch: f64) -> Option<Sharp> {
        let misfit = prediction.resemblance.misfit(mismatch);
        let belief = layout.belief(&prediction.evidence, |share| self.weight(share, misfit))?;
        Some(Sharp { spread: belief.spread() + prediction.deviation, belief, misfit })
    }
}

impl Scale {
    /// The error to expect of one prediction.
    pub fn of(self, sharp: &Sharp) -> f64 {
        (self.error + sharp.spread) * sharp.misfit.powf(self.growth)
    }

    /// What a prediction says to a tracker.
    pub fn measurement(self, sharp: &Sharp) -> Measurement {
        Measurement {
            shares: sharp.belief.shares().into(),
            point: sharp.belief.point().map(|point| (point, self.of(sharp))),
            ..Measurement::default()
        }
    }
}

impl Blur {
    /// The `belief` with this error added, in units of `scale`.
    pub fn apply(self, belief: &Belief, scale: f64) -> Belief {
        belief.blurred(&self.0.map(|(share, deviation)| (share, deviation * scale)))
    }
}

impl Calibration {
    /// The belief of a `prediction` before it is blurred.
    pub fn sharp(&self, layout: &Layout, prediction: &Prediction) -> Option<Sharp> {
        self.tempering.sharp(layout, prediction, self.scale.mismatch)
    }

    /// The belief that answers are read from.
    pub fn blurred(&self, sharp: &Sharp) -> Belief {
        self.blur.apply(&sharp.belief, self.scale.of(sharp))
    }

    /// The status of an answer to a scan of this `familiarity`.
    pub fn status(&self, familiarity: f64) -> Status {
        if familiarity >= self.least_familiarity { Status::Ok } else { Status::Unfamiliar }
    }

    /// Whether a stored calibration can be used.
    pub fn is_sound(&self) -> bool {
        let Scale { error, mismatch, growth } = self.scale;
        let Blur([(core, narrow), (tail, wide)]) = self.blur;
        [error, narrow, wide].iter().all(|length| (0.0..1e30).contains(length))
            && [core, tail, growth, self.room_narrowing]
                .iter()
                .all(|share| (0.0..=1.0).contains(share))
            && (core + tail - 1.0).abs() < 1e-9
            && mismatch >= LEAST_MISMATCH
            && (1e-9..=1.0).contains(&self.tempering.smoothing)
            && (0.1..=10.0).contains(&self.tempering.power)
            && self.track.is_sound()
            && self.smooth.is_sound()
    }
}
