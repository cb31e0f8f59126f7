//! Range checks for settings, with errors that name the setting.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// A setting whose value is out of range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is {value}, but must be {expected}")]
pub struct Invalid {
    /// The setting's key.
    pub name: &'static str,
    /// What it was.
    pub value: String,
    /// What it may be.
    pub expected: String,
}

/// Fails, naming the setting, unless `holds`.
pub fn require(
    holds: bool,
    name: &'static str,
    value: impl Display,
    expected: impl Display,
) -> Result<(), Invalid> {
    let invalid = || Invalid { name, value: value.to_string(), expected: expected.to_string() };
    holds.then_some(()).ok_or_else(invalid)
}

/// Fails unless `value` lies in `range`. NaN lies in none.
pub fn within<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Invalid> {
    let low = range.start();
    let high = range.end();
    require(range.contains(&value), name, value, format_args!("from {low} to {high}"))
}

/// Fails unless `value` is a finite number above zero.
pub fn positive(name: &'static str, value: f64) -> Result<(), Invalid> {
    require(value > 0.0 && value.is_finite(), name, value, "above 0")
}
