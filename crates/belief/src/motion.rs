use serde::{Deserialize, Serialize};

use crate::Doors;

/// A stroller's speed, as a share of a walker's pace.
const STROLLING: f64 = 0.6;

/// One way in which a device may move, and in which the errors of its scans last. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gait {
    /// The deviation of its velocity along each axis, in units a second.
    pub speed: f64,
    /// How long it keeps a heading.
    pub heading_time: f64,
    /// What a measurement's deviation is multiplied by, to give that of its error along each axis.
    pub noise: f64,
    /// The share of that error's variance that is new in every scan.
    pub white_share: f64,
    /// How long the rest lasts.
    pub correlation_time: f64,
    /// How far a scan's readings lag behind its time.
    pub lag: f64,
    /// How far an answer goes from the scan's own position to the filter's. Where errors last as long as a
    /// heading does, the filter has little to add, and its delay would do harm.
    pub blend: f64,
}

/// How devices move, between points and between floors or rooms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// Walking, strolling and standing. Each has a filter, which counts by how well it has foreseen the
    /// device's last scans. One that suits a device that stands trails far behind one that walks.
    pub gaits: [Gait; 3],
    /// The usual seconds between scans. Scans without a time are taken to be this far apart.
    pub interval: f64,
    /// How much a scan after that interval says about the floor or room, as a share of what it would alone.
    pub trust: f64,
    /// The seconds for which a device usually stays on one floor or in one room.
    pub stay: f64,
    /// By how many squared deviations a sound track usually misses its next scan. It is far below 1 where errors last.
    #[serde(default = "usual_miss")]
    pub miss: f64,
    /// The share of its scans whose floor or room a sound track does not foresee.
    #[serde(default = "usual_surprises")]
    pub surprises: f64,
    /// Without them, a device may go from any room or floor to any other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doors: Option<Doors>,
}

fn usual_surprises() -> f64 {
    0.1
}

fn usual_miss() -> f64 {
    Motion::USUAL_MISS
}

impl Motion {
    /// The [`Self::miss`] of a model that has no real walks to measure it on.
    pub const USUAL_MISS: f64 = 0.31;

    /// People who walk `pace` units a second, with Wi-Fi's lasting errors.
    pub fn walking(pace: f64) -> Self {
        let walking = Gait {
            speed: 1.4 * pace,
            heading_time: 12.0,
            noise: 0.5,
            white_share: 0.6,
            correlation_time: 6.0,
            lag: 0.5,
            blend: 1.0,
        };
        let strolling = Gait {
            speed: STROLLING * pace,
            heading_time: 3.0,
            noise: 0.7,
            white_share: 0.8,
            correlation_time: 8.0,
            lag: 0.0,
            blend: 1.0,
        };
        let standing = Gait { speed: 0.15 * pace, heading_time: 4.0, ..strolling };
        Self {
            gaits: [walking, strolling, standing],
            interval: 2.0,
            trust: 0.6,
            stay: 180.0,
            miss: 1.0,
            surprises: usual_surprises(),
            doors: None,
        }
    }

    /// The units that people walk in a second, as [`Self::walking`] was given them.
    pub fn pace(&self) -> f64 {
        self.gaits[1].speed / STROLLING
    }

    /// Whether values that were read from a file can be used.
    pub fn is_sound(&self) -> bool {
        let is_time = |value: f64| (1e-3..1e9).contains(&value);
        let is_share = |share: f64| (1e-3..=1.0).contains(&share);
        let is_sound =
            |Gait { speed, heading_time, noise, white_share, correlation_time, lag, blend }| {
                [heading_time, noise, correlation_time].into_iter().all(is_time)
                    && [white_share, blend].into_iter().all(is_share)
                    && (1e-15..1e15).contains(&speed)
                    && (0.0..=60.0).contains(&lag)
            };
        self.gaits.into_iter().all(is_sound)
            && is_time(self.interval)
            && is_time(self.stay)
            && (1e-3..1e9).contains(&self.miss)
            && is_share(self.surprises)
            && is_share(self.trust)
            && self.doors.is_none_or(|doors| doors.is_sound())
    }
}
