use nn::Backend;
use serde::{Deserialize, Serialize};
use survey::setting::{Invalid, within};

/// The method's settings. One set of defaults serves every survey; `docs/zoom.md` says what they
/// were chosen on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many networks search, each trained by itself. With none, the matcher works from the radio map alone.
    pub networks: usize,
    /// Units in each hidden layer.
    pub hidden: Vec<usize>,
    /// Values in a scan's code.
    pub code: usize,
    /// Updates of each network. Without it, they grow with the survey.
    pub steps: Option<usize>,
    /// Examples in an update.
    pub batch: usize,
    /// Adam's largest step size.
    pub learning_rate: f64,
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
    /// An access point counts fully once it was heard at this many places.
    pub trusted_at: usize,
    /// Windows that each network follows at each depth. With 1, the search is greedy.
    pub beam: usize,
    /// The share of the belief that is the matcher's. The rest is the networks' own.
    pub map_share: f64,
    /// Whether devices may stand at surveyed places. Without it, the matcher expects them between places.
    pub snap: bool,
    /// Scores all the finest windows in one softmax, in place of the top-down search.
    pub flat: bool,
    /// What does the arithmetic of training.
    pub backend: Backend,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            networks: 1,
            hidden: vec![256, 256],
            code: 64,
            steps: None,
            batch: 256,
            learning_rate: 0.004,
            blend: 0.8,
            drop: 0.4,
            fading: 3.0,
            stray: 0.2,
            offset: 5.0,
            trusted_at: 10,
            beam: 24,
            map_share: 1.0,
            snap: true,
            flat: false,
            backend: Backend::Tuned,
        }
    }
}

impl Settings {
    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("networks", self.networks, 0..=32)?;
        within("hidden (the number of layers)", self.hidden.len(), 0..=16)?;
        self.hidden.iter().try_for_each(|&units| within("hidden", units, 1..=4096))?;
        within("code", self.code, 1..=1024)?;
        within("steps", self.steps.unwrap_or(1), 1..=100_000_000)?;
        within("batch", self.batch, 1..=16_384)?;
        within("learning_rate", self.learning_rate, 1e-9..=1.0)?;
        self.augmentation().validate()?;
        within("trusted_at", self.trusted_at, 1..=10_000)?;
        within("beam", self.beam, 1..=1000)?;
        within("map_share", self.map_share, 0.0..=1.0)
    }

    pub(crate) fn augmentation(&self) -> augment::Settings {
        let Self { blend, drop, fading, stray, offset, .. } = *self;
        augment::Settings { blend, drop, fading, stray, offset }
    }
}
