use serde::Deserialize;
use survey::setting::{Invalid, positive, require, within};

/// The values at which trained models are measured.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Measure {
    /// `neighbours`: the largest k, and the two errors above which an estimate is an outlier.
    pub k: usize,
    pub outliers: [f64; 2],
    /// `robustness`: dB of noise, and shares of access points switched off.
    pub noise: Vec<f32>,
    pub switched_off: Vec<f64>,
    /// `search`: how many scans to draw.
    pub scans: usize,
}

impl Default for Measure {
    fn default() -> Self {
        Self {
            k: 20,
            outliers: [20.0, 30.0],
            noise: vec![0.0, 2.5, 5.0, 10.0, 15.0, 20.0],
            switched_off: vec![0.0, 0.1, 0.2, 0.3, 0.4, 0.5],
            scans: 3,
        }
    }
}

impl Measure {
    pub fn validate(&self) -> Result<(), Invalid> {
        within("measure.k", self.k, 1..=1000)?;
        within("measure.scans", self.scans, 1..=24)?;
        self.outliers.iter().try_for_each(|&limit| positive("measure.outliers", limit))?;
        require(!self.noise.is_empty(), "measure.noise", "empty", "a list of dB")?;
        require(
            !self.switched_off.is_empty(),
            "measure.switched_off",
            "empty",
            "a list of shares",
        )?;
        self.noise.iter().try_for_each(|&db| within("measure.noise", db, 0.0..=100.0))?;
        self.switched_off
            .iter()
            .try_for_each(|&share| within("measure.switched_off", share, 0.0..=0.95))
    }
}
