//! Guesses at how a phone's steps become a way across the site. Each has a filter over the position, the way that
//! one step to the east makes, and the lasting part of the scans' error.

use num_complex::Complex64 as Complex;
use serde::{Deserialize, Serialize};
use survey::{Odometer, Point};

use crate::Gait;
use crate::kalman::{Kalman, Miss, UNKNOWN, complex, diagonal};

/// A step's length as a share of the way that people walk in a second, where it has not been learned.
const USUAL_STEP: f64 = 0.65;
/// The [`Stride::noise`] of Wi-Fi in a mall.
const USUAL_NOISE: f64 = 0.35;
/// The variance that is added to the position, in squared steps: by a step, by a right angle, by a second, and by a
/// second without samples.
const STEP_WANDER: f64 = 0.4;
const TURN_WANDER: f64 = 1.0;
const TIME_WANDER: f64 = 0.1;
const BLIND_WANDER: f64 = 6.0;
/// How far one walker's stride and compass are from the survey's, as a share of a step.
const PERSONAL: f64 = 0.03;
/// The variance that each step adds to a stride that is learned on the way, in squared steps.
const DRIFT: f64 = 0.006;

/// What a survey's walks showed about steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stride {
    /// The way across the site that one step to the compass's east makes.
    pub step: Point,
    /// Whether the site's y axis is to the right of its x axis, as a picture's is.
    pub is_mirrored: bool,
    /// Whether walks showed these. If not, only the length of the step means anything.
    pub is_learned: bool,
    /// What the deviation of a position is multiplied by: at a scan, and long after one.
    pub widths: [f64; 2],
    /// The [`Gait::noise`] of the site's scans. The more, the more the steps count.
    pub noise: f64,
}

impl Stride {
    /// For a site whose north is not known, where people walk `pace` units a second.
    pub fn unknown(pace: f64) -> Self {
        let step = Point::new(USUAL_STEP * pace, 0.0);
        Self { step, is_mirrored: false, is_learned: false, widths: [1.0, 0.7], noise: USUAL_NOISE }
    }

    /// The one that best turns each of some `ways` by the compass into the true way beside it.
    pub fn fit(ways: &[(Point, Point)]) -> Option<Self> {
        let total: f64 = ways.iter().map(|&(counted, _)| complex(counted).norm_sqr()).sum();
        let best = |is_mirrored: bool| {
            let agreement = |&(counted, real)| complex(real) * handed(counted, is_mirrored).conj();
            let step = ways.iter().map(agreement).sum::<Complex>() / total;
            Self {
                step: Point::new(step.re, step.im),
                is_mirrored,
                is_learned: true,
                widths: [1.0; 2],
                noise: USUAL_NOISE,
            }
        };
        let longer = |a: &Self, b: &Self| a.length().total_cmp(&b.length());
        [true, false].map(best).into_iter().max_by(longer).filter(Self::is_sound)
    }

    /// Of one step, in the site's units.
    pub fn length(&self) -> f64 {
        self.step.distance(Point::default())
    }

    /// Whether values that were read from a file can be used.
    pub fn is_sound(&self) -> bool {
        (1e-15..1e15).contains(&self.length())
            && (1e-3..=1.0).contains(&self.noise)
            && self.widths.iter().all(|width| (1e-3..1e3).contains(width))
    }

    /// How likely each of [`Guess::ALL`] is before any scan.
    pub(crate) fn prior(&self) -> [f64; 4] {
        if self.is_learned { [0.81, 0.03, 0.0, 0.16] } else { [0.0, 0.3, 0.1, 0.6] }
    }

    /// A `miss` as it would be with the usual noise. Steps that count for more must be found out as soon.
    pub(crate) fn as_usual(&self, miss: Miss) -> Miss {
        Miss { variance: miss.variance * (USUAL_NOISE / self.noise).powi(2), ..miss }
    }

    /// How a device moves whose steps say nothing. All guesses expect its errors of scans, so that they can be compared.
    pub(crate) fn gait(&self) -> Gait {
        Gait {
            speed: self.length() / USUAL_STEP,
            heading_time: 20.0,
            noise: self.noise,
            white_share: 0.3,
            correlation_time: 6.0,
            lag: 0.0,
            blend: 1.0,
        }
    }
}

/// What a device did between two odometers.
pub(crate) struct Leg {
    pub seconds: f64,
    /// Those without samples.
    pub blind: f64,
    /// Those for which it was walking with the phone in a pocket.
    pub pocketed: f64,
    pub turning: f64,
    pub length: f64,
    way: Point,
    held_way: Point,
}

impl Leg {
    pub fn between(from: &Odometer, to: &Odometer) -> Self {
        let seconds = to.seconds - from.seconds;
        Self {
            seconds,
            blind: (seconds - (to.sensed - from.sensed)).max(0.0),
            // A walker takes about two steps a second.
            pocketed: (to.pocketed - from.pocketed) / 2.0,
            turning: to.turning - from.turning,
            length: to.length - from.length,
            way: from.way.way_to(to.way),
            held_way: from.held_way.way_to(to.held_way),
        }
    }
}

fn handed(way: Point, is_mirrored: bool) -> Complex {
    if is_mirrored { complex(way).conj() } else { complex(way) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Guess {
    /// The phone is held as the surveyor's was.
    AsSurveyed,
    /// It faces some steady way of its own, as in a pocket or on a site whose north is not known.
    Turned,
    /// The same, and the site's axes are the other way round.
    Mirrored,
    /// The steps say nothing: the compass is disturbed, or the device is on wheels.
    Useless,
}

impl Guess {
    pub const ALL: [Self; 4] = [Self::AsSurveyed, Self::Turned, Self::Mirrored, Self::Useless];

    /// A filter that has yet to see a first scan, which will be `at` a point with this `deviation`.
    pub fn start(self, stride: &Stride, (at, deviation): (Point, f64)) -> Kalman {
        let (step, doubt) = match self {
            Self::AsSurveyed => (stride.step, PERSONAL),
            Self::Turned | Self::Mirrored => (Point::default(), 0.7),
            // Its second part is a velocity.
            Self::Useless => (Point::default(), 1.0 / USUAL_STEP),
        };
        let variances = [(UNKNOWN * deviation).powi(2), (doubt * stride.length()).powi(2), 1.0];
        Kalman::new([complex(at), complex(step), 0.0.into()], variances)
    }

    /// Moves a `filter` along a `leg`. The device may also have made a `leap` of about that length.
    pub fn predict(self, stride: &Stride, filter: &mut Kalman, leg: &Leg, leap: f64) {
        let (way, blind, drift) = match self {
            Self::AsSurveyed => (leg.held_way, leg.blind + leg.pocketed, 0.0),
            Self::Turned | Self::Mirrored => (leg.way, leg.blind, DRIFT * leg.length),
            Self::Useless => return stride.gait().predict(filter, leg.seconds, leap),
        };
        let kept = (-leg.seconds / stride.gait().correlation_time).exp();
        let mut transition = diagonal([1.0, 1.0, kept]);
        transition[0][1] = handed(way, stride.is_mirrored != (self == Self::Mirrored));
        let wander = STEP_WANDER * leg.length
            + TURN_WANDER * leg.turning
            + TIME_WANDER * leg.seconds
            + BLIND_WANDER * blind;
        let square = stride.length().powi(2);
        let noise = [square * wander + leap * leap, square * drift, 1.0 - kept * kept];
        filter.predict(transition, diagonal(noise));
    }
}
