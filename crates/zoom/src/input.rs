use serde::{Deserialize, Serialize};
use survey::{FLOOR_DBM, Reading, Scan, Survey, mean};

/// The power is 2 for scans of up to this many readings, and 3 from four times as many. Hundreds of
/// weak readings would drown the few strong ones, which say most about the place.
const FEW_READINGS: f64 = 50.0;

/// How readings become the values that the network and the map compare: each one's strength,
/// raised to a power so that strong ones count most, times the trust in its access point.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Input {
    /// In dB above the noise floor. Receivers saturate near the first; the second has the value 1.
    pub loudest: f32,
    pub typical: f32,
    pub power: f32,
    /// How much each access point counts, from 0 to 1. One that was heard at few places is often a
    /// hotspot or was hardly switched on, and would pull every later scan that hears it to them.
    pub trust: Vec<f32>,
}

impl Input {
    /// An access point counts fully once it was heard at `trusted_at` of the survey's `places`.
    pub fn new(survey: &Survey, places: usize, trusted_at: usize) -> Self {
        // On a small survey every access point is heard at few places.
        let enough = (trusted_at as f32).min(places as f32 / 20.0).max(1.0);
        let trust = |hearing: usize| (hearing as f32 / enough).min(1.0).powi(2);
        let readings = mean(survey.records.iter().map(|r| r.scan.readings().len() as f64));
        let power =
            2.0 + ((readings.unwrap_or(1.0) / FEW_READINGS).log2() / 2.0).clamp(0.0, 1.0) as f32;
        Self {
            loudest: 80.0,
            typical: 25.0 + 5.0 * power,
            power,
            trust: survey.places_hearing().into_iter().map(trust).collect(),
        }
    }

    pub fn is_sound(&self) -> bool {
        [self.loudest, self.typical].iter().all(|db| (1.0..=200.0).contains(db))
            && (0.5..=5.0).contains(&self.power)
            && self.trust.iter().all(|trust| (0.0..=1.0).contains(trust))
    }

    /// The value of each reading. Unknown access points are left out.
    pub fn values(&self, readings: &[Reading]) -> impl Iterator<Item = (u32, f32)> {
        let value = |reading: &Reading| {
            let strength = reading.strength().min(self.loudest) / self.typical;
            let raised =
                if self.power == 2.0 { strength * strength } else { strength.powf(self.power) };
            Some((reading.ap, raised * self.trust.get(reading.ap as usize)?))
        };
        readings.iter().filter_map(value).filter(|entry| entry.1 > 0.0)
    }

    /// The scan that has these `values`.
    pub fn scan(&self, values: &[(u32, f64)]) -> Scan {
        let strength =
            |ap: u32, value: f64| (value as f32 / self.trust[ap as usize]).powf(self.power.recip());
        values
            .iter()
            .map(|&(ap, value)| (ap, (FLOOR_DBM + self.typical * strength(ap, value)).min(0.0)))
            .collect()
    }
}
