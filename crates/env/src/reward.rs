use serde::{Deserialize, Serialize};
use survey::setting::{Invalid, within};

use crate::Outcome;

/// What a move earns. A new rule is a variant here and an arm in each `match` below.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Reward {
    /// A fixed amount for each outcome (Eq. 4).
    Outcome {
        /// For reaching the target.
        found: f32,
        /// For raising the IoW.
        closer: f32,
        /// For anything else.
        lost: f32,
    },
    /// The logarithm of the IoW's growth. Not in the paper.
    Growth {
        /// For a move that does not raise the IoW.
        lost: f32,
    },
}

impl Reward {
    /// The paper's amounts.
    pub(crate) const PAPER: Self = Self::Outcome { found: 3.0, closer: 1.0, lost: -3.0 };

    /// The reward for a move that took the IoW from `before` to `after`.
    pub fn pay(&self, outcome: Outcome, before: f64, after: f64) -> f32 {
        match (*self, outcome) {
            (Self::Outcome { found, .. }, Outcome::Found) => found,
            (Self::Outcome { closer, .. }, Outcome::Closer) => closer,
            (Self::Outcome { lost, .. } | Self::Growth { lost }, Outcome::Lost) => lost,
            // Above α = 0.5, a move can gain a target that the window did not touch.
            (Self::Growth { .. }, _) => (after / before.max(after / 100.0)).ln() as f32,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        let bounded = |name, amount| within(name, amount, -1e3..=1e3);
        match *self {
            Self::Outcome { found, closer, lost } => {
                bounded("reward.found", found)?;
                bounded("reward.closer", closer)?;
                bounded("reward.lost", lost)
            }
            Self::Growth { lost } => bounded("reward.lost", lost),
        }
    }
}
