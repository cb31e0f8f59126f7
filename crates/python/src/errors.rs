//! The crates' errors as ordinary Python exceptions, with the same messages.

use std::io;

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pub fn value(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// `FileNotFoundError` or another `OSError` where the system refused, and `ValueError` otherwise.
fn of_kind(kind: Option<io::ErrorKind>, error: impl ToString) -> PyErr {
    match kind {
        Some(kind) => io::Error::new(kind, error.to_string()).into(),
        None => value(error),
    }
}

pub fn reading(error: ingest::Error) -> PyErr {
    let kind = error.io.or(error.unavailable.then_some(io::ErrorKind::NotFound));
    of_kind(kind, error.to(ingest::Audience::ALL_KEYWORDS))
}

pub fn locating(error: impl Into<locator::Error>) -> PyErr {
    let error = error.into();
    of_kind(
        if let locator::Error::Io { error, .. } = &error { Some(error.kind()) } else { None },
        error,
    )
}
