use runtime::calibration::Sharp;
use survey::Record;

use crate::holdout::HeldOutScan;

/// A held-out scan's belief before it is blurred, beside the truth.
pub(super) struct Outcome<'a> {
    pub answer: &'a HeldOutScan,
    pub truth: &'a Record,
    pub sharp: Sharp,
}

impl Outcome<'_> {
    /// The error of its position, if it has one.
    pub fn error(&self) -> Option<f64> {
        Some(self.sharp.belief.point()?.distance(self.truth.position))
    }
}
