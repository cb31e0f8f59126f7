use std::{fmt, io};

/// Why there is no scan, and what to do about it.
#[derive(Debug, thiserror::Error)]
#[error("{cause}{}", remedy.lines().map(|line| format!("\n  {line}")).collect::<String>())]
pub struct Error {
    /// What is wrong.
    pub cause: String,
    /// What to do.
    pub remedy: String,
    /// Whether the scanner is not installed.
    pub(crate) is_missing: bool,
    /// Whether it works, but could not scan just now.
    pub(crate) is_busy: bool,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display, remedy: impl fmt::Display) -> Self {
        Self {
            cause: cause.to_string(),
            remedy: remedy.to_string(),
            is_missing: false,
            is_busy: false,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self { is_missing: error.kind() == io::ErrorKind::NotFound, ..Self::new(error, "") }
    }
}
