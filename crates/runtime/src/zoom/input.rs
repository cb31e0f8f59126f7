use serde::{Deserialize, Serialize};
use survey::Reading;

/// How readings become the values that the network takes: each one's strength,
/// raised to a power so that strong ones count most, times the trust in its access point.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// The dB above the noise floor near which receivers saturate.
    pub loudest: f32,
    /// Those that have the value 1.
    pub typical: f32,
    /// What a strength is raised to.
    pub power: f32,
    /// How much each access point counts, from 0 to 1. One that was heard at few places is often a
    /// hotspot or was hardly switched on, and would pull every later scan that hears it to them.
    pub trust: Vec<f32>,
}

impl Input {
    /// Whether values that were read from a file can be used.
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
}
