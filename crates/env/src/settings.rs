use serde::{Deserialize, Serialize};
use survey::setting::{Invalid, positive, within};
use survey::{Bounds, Window};

use crate::{Moves, Reward, Scaling};

/// The rules of the game. The defaults are the paper's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The moves to choose from.
    pub moves: Moves,
    /// How fast the window shrinks.
    pub scaling: Scaling,
    /// What a move earns.
    pub reward: Reward,
    /// δ: the IoW at which the target counts as found.
    pub threshold: f64,
    /// The radius of the target around the true position.
    pub target_radius: f64,
    /// An episode is cut off once its radius is below this share of the target's.
    pub truncate_below: f64,
    /// How many past actions the state holds.
    pub history: usize,
    /// Whether an episode goes on after a wrong move, as a real search must. Not in the paper.
    pub goes_on: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            moves: Moves::Five,
            scaling: Scaling::HARD,
            reward: Reward::PAPER,
            threshold: 0.5,
            target_radius: 0.5,
            truncate_below: 0.25,
            history: 10,
            goes_on: false,
        }
    }
}

impl Settings {
    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.scaling.validate()?;
        self.reward.validate()?;
        within("threshold", self.threshold, 0.01..=1.0)?;
        positive("target_radius", self.target_radius)?;
        within("truncate_below", self.truncate_below, 0.001..=1.0)?;
        within("history", self.history, 0..=100)
    }

    /// General initialisation: the window that holds every target of a site.
    pub fn general_window(&self, site: Bounds) -> Window {
        site.window(self.target_radius)
    }
}
