use polars::prelude::{Column, DataType, PolarsError, StringChunked};

use super::{headers, numbers};
use crate::Error;
use crate::error::quoted;

/// Some rows of a table, parsed.
#[derive(Default)]
pub(super) struct Block {
    /// Each row's line in the file.
    pub lines: Vec<u64>,
    /// What polars parsed, each with its place among the table's columns.
    pub columns: Vec<(usize, Column)>,
    /// Readings that were picked out before: the row, the column and the value.
    pub picked: Vec<(u32, u32, f32)>,
    /// How many cells beside those held 100, and how many were empty.
    pub hundreds: u64,
    pub empty: u64,
}

impl From<PolarsError> for Error {
    fn from(error: PolarsError) -> Self {
        let message = error.to_string();
        Self::new(format!("cannot be parsed: {}", message.lines().next().unwrap_or_default()), "")
    }
}

/// A column as text.
pub(super) fn text(column: &Column) -> Result<StringChunked, Error> {
    if let DataType::Datetime(unit, Some(_)) = column.dtype() {
        // The time in its own zone would need the table of zones; it is stored in UTC.
        let utc = text(&column.to_physical_repr().cast(&DataType::Datetime(*unit, None))?)?;
        return Ok(utc.iter().map(|time| Some(format!("{}Z", time?))).collect());
    }
    Ok(column.cast(&DataType::String)?.str()?.rechunk().into_owned())
}

/// The strength in a cell. NaN is an empty one, or one with the file's `word` for "not heard".
pub(super) fn value(cell: &str, word: Option<&str>, headers: &[String]) -> Result<f32, Error> {
    let remedy = "Correct the cell.\nIf it means \"not heard\", pass it to `--missing`.\nIf the column holds no readings, choose those that do with `--aps`.";
    match numbers::parse_reading(cell, word) {
        Ok(number) => Ok(number.map_or(f32::NAN, |number| number as f32)),
        Err(_) if headers.iter().any(|header| header.eq_ignore_ascii_case(cell)) => {
            Err(headers::second_header())
        }
        Err(_) => Err(Error::new(format!("{} is not a number", quoted(cell)), remedy)),
    }
}

/// The `error` of a cell under `header`.
pub(super) fn under(header: &str, error: Error) -> Error {
    Error { cause: format!("under {}, {}", quoted(header), error.cause), ..error }
}
