use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::{Record, Survey, random};

/// What happens to a building, or to a receiver, after the survey.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Damage {
    /// Each reading gets Gaussian noise with this deviation, in dB.
    Noise(f32),
    /// Each reading is off by this many dB.
    Offset(f32),
    /// This share of the access points is switched off.
    SwitchedOff(f64),
    /// This share of the access points has changed places.
    Moved(f64),
    /// This share of the access points, the most rarely heard, is now heard wherever a common one is.
    SwitchedOn(f64),
}

impl Damage {
    /// The scans of `survey` as they would be after the damage.
    pub fn apply(self, survey: &Survey, seed: u64) -> Survey {
        let mut random = random::stream(seed, "damage", 0);
        let counts = survey.places_hearing();
        let mut heard: Vec<usize> = (0..counts.len()).filter(|&ap| counts[ap] > 0).collect();
        heard.shuffle(&mut random);
        let some = |share: f64| &heard[..(share.min(1.0) * heard.len() as f64).round() as usize];
        let mut becomes: Vec<Option<u32>> = (0..counts.len() as u32).map(Some).collect();
        let mut twins = vec![None; counts.len()];
        let mut noise = 0.0;
        let mut offset = 0.0;
        match self {
            Self::Noise(db) => noise = db,
            Self::Offset(db) => offset = db,
            Self::SwitchedOff(share) => some(share).iter().for_each(|&ap| becomes[ap] = None),
            Self::SwitchedOn(share) => {
                let mut by_count = heard.clone();
                by_count.sort_by_key(|&ap| counts[ap]);
                let (rare, common) = by_count.split_at(some(share).len());
                for (&rare, &common) in rare.iter().zip(common.iter().rev()) {
                    twins[common] = Some(rare as u32);
                }
            }
            Self::Moved(share) => {
                for (&ap, &next) in some(share).iter().zip(some(share).iter().cycle().skip(1)) {
                    becomes[ap] = Some(next as u32);
                }
            }
        }
        survey.with(survey.records.iter().map(|record| {
            let readings = record.scan.readings().iter().flat_map(|r| {
                let dbm = r.dbm + offset + noise * random::normal(&mut random);
                let names = [becomes[r.ap as usize], twins[r.ap as usize]];
                names.into_iter().flatten().map(move |ap| (ap, dbm.min(0.0)))
            });
            // What has sunk below the floor is no longer heard.
            Record { scan: record.scan.with(readings).lifted(0.0), ..record.clone() }
        }))
    }
}
