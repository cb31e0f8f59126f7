//! How well a scan fits the survey. Access points that the survey does not know play no part: a new
//! one makes no answer wrong.

use serde::{Deserialize, Serialize};
use survey::{Scan, Survey};

/// How one scan fits.
#[derive(Clone, Copy, Debug)]
pub struct Resemblance {
    /// The Sørensen distance to the closest surveyed fingerprint, over the access points that it heard.
    pub mismatch: f64,
    /// From 0 to 1: its similarity to that fingerprint, less a penalty for what it hears louder than the survey ever did.
    /// That is what gives away a floor or a building that was not surveyed.
    pub familiarity: f64,
}

impl Resemblance {
    /// How many times its mismatch is the `usual` one, and at least once.
    pub fn misfit(self, usual: f64) -> f64 {
        (self.mismatch / usual).max(1.0)
    }
}

/// What scans are measured against.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Familiarity {
    /// The strongest that each access point was heard, in dB above the floor, or 0.
    pub(crate) loudest: Vec<f32>,
    /// How much an access point counts that the fingerprint has and the scan lacks. It may have gone.
    absent: f64,
    /// The power of the share of the signal that is no louder than ever before.
    penalty: f64,
}

impl Familiarity {
    /// What scans are measured against on the site of `survey`.
    pub fn new(survey: &Survey) -> Self {
        let mut loudest = vec![0.0_f32; survey.access_points.len()];
        for reading in survey.records.iter().flat_map(|record| record.scan.readings()) {
            loudest[reading.ap as usize] = loudest[reading.ap as usize].max(reading.strength());
        }
        Self { loudest, absent: 0.5, penalty: 2.0 }
    }

    pub(crate) fn is_sound(&self) -> bool {
        (0.0..=1.0).contains(&self.absent) && (0.0..=100.0).contains(&self.penalty)
    }

    /// How well `scan` fits the surveyed fingerprint that is `closest` to it.
    pub fn compare(&self, scan: &Scan, closest: &Scan) -> Resemblance {
        // Squared, so that strong readings count most.
        let signal = |strength: f32| f64::from(strength).powi(2);
        let mut scanned = f64::MIN_POSITIVE;
        let mut surveyed = 0.0;
        let mut shared = 0.0;
        let mut too_loud = 0.0;
        for reading in scan.readings() {
            let Some(&loudest) = self.loudest.get(reading.ap as usize).filter(|&&db| db > 0.0)
            else {
                continue;
            };
            let heard = signal(reading.strength());
            let expected = signal(closest.strength(reading.ap));
            scanned += heard;
            surveyed += expected;
            shared += heard.min(expected);
            too_loud += (heard - signal(loudest)).max(0.0);
        }
        let absent =
            closest.readings().iter().map(|r| signal(r.strength())).sum::<f64>() - surveyed;
        let similarity =
            (2.0 * shared / (scanned + surveyed + self.absent * absent)).clamp(0.0, 1.0);
        Resemblance {
            mismatch: 1.0 - 2.0 * shared / (scanned + surveyed),
            familiarity: similarity * (1.0 - too_loud / scanned).powf(self.penalty),
        }
    }
}
