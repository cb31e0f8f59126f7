use serde::{Deserialize, Serialize};
use survey::setting::{Invalid, within};

use crate::{Outcome, Region};

/// What a move did.
pub struct Change {
    /// The window before it.
    pub before: Region,
    /// The window after it.
    pub after: Region,
    /// The window around the true position.
    pub target: Region,
}

impl Change {
    /// How much nearer the window's centre has come to the target's, in radii of the window before.
    fn approach(&self) -> f64 {
        let distance = |region: Region| {
            let along = |axis: usize| {
                (region.centre[axis] - self.target.centre[axis]) / self.before.radii[axis]
            };
            (0..3).map(|axis| along(axis).powi(2)).sum::<f64>().sqrt()
        };
        distance(self.before) - distance(self.after)
    }
}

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
    /// How much nearer the centre comes, in radii. Not in the paper. Unlike the IoW, it tells one move from
    /// another where the window has lost the target.
    Approach {
        /// For coming one radius nearer.
        amount: f32,
    },
}

impl Reward {
    /// The paper's amounts.
    pub(crate) const PAPER: Self = Self::Outcome { found: 3.0, closer: 1.0, lost: -3.0 };

    /// The reward for a move.
    pub fn pay(&self, outcome: Outcome, change: &Change) -> f32 {
        match (*self, outcome) {
            (Self::Outcome { found, .. }, Outcome::Found) => found,
            (Self::Outcome { closer, .. }, Outcome::Closer) => closer,
            (Self::Outcome { lost, .. } | Self::Growth { lost }, Outcome::Lost) => lost,
            (Self::Growth { .. }, _) => {
                let before = change.before.iow(&change.target);
                let after = change.after.iow(&change.target);
                // Above α = 0.5, a move can gain a target that the window did not touch.
                (after / before.max(after / 100.0)).ln() as f32
            }
            (Self::Approach { amount }, _) => amount * change.approach() as f32,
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
            Self::Approach { amount } => bounded("reward.amount", amount),
        }
    }
}
