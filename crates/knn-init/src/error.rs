/// Why a model cannot be fitted, or a scan not located.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Setting(#[from] crate::Invalid),
    /// No training row has a reading.
    #[error("no training scan heard any access point")]
    Empty,
    /// Rows and positions differ in number.
    #[error("{scans} scans, but {positions} positions")]
    Lengths {
        /// Rows of readings.
        scans: usize,
        /// Positions.
        positions: usize,
    },
    /// A row is not as wide as the training rows.
    #[error("a scan has {found} values, but the training scans have {expected}")]
    Width {
        /// Values in the first training row.
        expected: usize,
        /// Values in this row.
        found: usize,
    },
    /// A value cannot be a signal strength.
    #[error("access point {ap} has the value {value}, which is not dBm; use NaN for \"not heard\"")]
    NotDbm {
        /// The column, from 0.
        ap: u32,
        /// The value.
        value: f32,
    },
    /// A position is NaN or infinite.
    #[error("position {0} is not a pair of finite numbers")]
    Position(usize),
}
