use serde::{Deserialize, Serialize};
use survey::setting::{Invalid, within};

/// How fast the window shrinks. A new rule is a variant here and an arm in each `match` below.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "rule", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Scaling {
    /// The same α at every step.
    Fixed {
        /// The new radius over the old.
        alpha: f64,
    },
    /// αₜ₊₁ = e^(−λ)·αₜ + (1 − e^(−λ))·α_end.
    Adaptive {
        /// α₀.
        start: f64,
        /// α_end.
        end: f64,
        /// λ.
        rate: f64,
    },
}

impl Scaling {
    /// The paper's hard scaling.
    pub const HARD: Self = Self::Fixed { alpha: 0.5 };
    /// The paper's soft scaling.
    pub const SOFT: Self = Self::Fixed { alpha: 0.6 };
    /// The paper's adaptive scaling.
    pub const ADAPTIVE: Self = Self::Adaptive { start: 0.5, end: 0.6, rate: 0.2 };

    /// α for the move that follows `steps` earlier ones.
    pub fn alpha(&self, steps: usize) -> f64 {
        match *self {
            Self::Fixed { alpha } => alpha,
            Self::Adaptive { start, end, rate } => {
                end + (start - end) * (-rate * steps as f64).exp()
            }
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        // A search only ends because its window shrinks.
        let shrinks = |name, alpha| within(name, alpha, 0.05..=0.95);
        match *self {
            Self::Fixed { alpha } => shrinks("scaling.alpha", alpha),
            Self::Adaptive { start, end, rate } => {
                shrinks("scaling.start", start)?;
                shrinks("scaling.end", end)?;
                within("scaling.rate", rate, 0.0..=100.0)
            }
        }
    }
}
