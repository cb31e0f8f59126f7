//! How well a scan fits the survey. Access points that the survey does not know play no part: a new
//! one makes no answer wrong.

use serde::{Deserialize, Serialize};
use survey::{Reading, Scan, Survey};

/// How one scan fits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resemblance {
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
pub(crate) struct Familiarity {
    /// The strongest that each access point was heard, in dB above the floor, or 0.
    loudest: Vec<f32>,
    /// How much an access point counts that the fingerprint has and the scan lacks. It may have gone.
    absent: f64,
    /// The power of the share of the signal that is no louder than ever before.
    penalty: f64,
}

impl Familiarity {
    pub fn new(survey: &Survey) -> Self {
        let mut loudest = vec![0.0_f32; survey.access_points.len()];
        for reading in survey.records.iter().flat_map(|record| record.scan.readings()) {
            loudest[reading.ap as usize] = loudest[reading.ap as usize].max(reading.strength());
        }
        Self { loudest, absent: 0.5, penalty: 2.0 }
    }

    pub fn is_sound(&self) -> bool {
        (0.0..=1.0).contains(&self.absent) && (0.0..=100.0).contains(&self.penalty)
    }

    pub fn compare(&self, scan: &Scan, closest: &Scan) -> Resemblance {
        // Squared, so that strong readings count most.
        let value = |reading: &Reading| f64::from(reading.strength()).powi(2);
        let (mut own, mut shared, mut heard, mut too_loud) = (f64::MIN_POSITIVE, 0.0, 0.0, 0.0);
        let theirs = closest.readings();
        for reading in scan.readings() {
            let Some(&loudest) = self.loudest.get(reading.ap as usize).filter(|&&db| db > 0.0)
            else {
                continue;
            };
            let other = theirs
                .binary_search_by_key(&reading.ap, |r| r.ap)
                .map_or(0.0, |i| value(&theirs[i]));
            own += value(reading);
            shared += value(reading).min(other);
            heard += other;
            too_loud += (value(reading) - f64::from(loudest).powi(2)).max(0.0);
        }
        let absent = theirs.iter().map(value).sum::<f64>() - heard;
        let similarity = (2.0 * shared / (own + heard + self.absent * absent)).clamp(0.0, 1.0);
        Resemblance {
            mismatch: 1.0 - 2.0 * shared / (own + heard),
            familiarity: similarity * (1.0 - too_loud / own).powf(self.penalty),
        }
    }
}
