use serde::{Deserialize, Serialize};
use survey::setting::{Invalid, within};

/// How surveyed scans are altered. By default they are not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The share of examples that lie between two nearby places.
    pub blend: f64,
    /// The largest share of an example's radios that is switched off.
    pub drop: f32,
    /// The deviation of each radio's strength in an example, in dB.
    pub fading: f32,
    /// The most readings from access points out of place, as a share of an example's own.
    pub stray: f32,
    /// The deviation of the gain on a whole example, in dB.
    pub offset: f32,
}

impl Settings {
    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("blend", self.blend, 0.0..=1.0)?;
        within("drop", self.drop, 0.0..=1.0)?;
        within("fading", self.fading, 0.0..=50.0)?;
        within("stray", self.stray, 0.0..=1.0)?;
        within("offset", self.offset, 0.0..=50.0)
    }
}
