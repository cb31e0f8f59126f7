use polars::prelude::{Column, DataType, PolarsError, StringChunked};

use super::numbers;
use crate::error::quoted;
use crate::{Error, Role};

/// Some rows of a table, parsed.
pub(super) struct Block<'a> {
    /// Each row's line in the file.
    pub lines: &'a [u64],
    /// The columns that have a role, other than the strength.
    pub labels: Vec<(Role, Column)>,
    /// The cells that may be readings.
    pub values: Vec<(Column, Origin<'a>)>,
    /// How many more such cells held 100, and how many were empty.
    pub hundreds: u64,
    pub empty: u64,
}

/// Where in the table a column of values comes from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// It is this column of the table.
    Column(usize),
    /// Each value has a row and a column of its own.
    Cells(&'a [(u32, u32)]),
}

impl From<PolarsError> for Error {
    fn from(error: PolarsError) -> Self {
        Self::new(
            format!("cannot be parsed: {}", error.to_string().lines().next().unwrap_or_default()),
            "",
        )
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

impl Block<'_> {
    /// Calls `add` with the row, column and value of each cell that may be a reading. NaN is an empty
    /// cell, or one with the file's `word` for "not heard".
    pub fn readings(
        &self,
        headers: &[String],
        word: Option<&str>,
        mut add: impl FnMut(usize, usize, f32) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for (values, origin) in &self.values {
            let mut read = |index: usize, value: Result<f32, &str>| {
                let (row, column) = match *origin {
                    Origin::Column(column) => (index, column),
                    Origin::Cells(cells) => (cells[index].0 as usize, cells[index].1 as usize),
                };
                let remedy = "Correct the cell, or pass it to --missing if it means \"not heard\".\nIf the column holds no readings, choose those that do with --aps.";
                let value = value.map_err(|cell| {
                    super::headers::again(headers, cell).unwrap_or_else(|| {
                        Error::new(format!("{} is not a number", quoted(cell)), remedy)
                    })
                });
                value.and_then(|value| add(row, column, value)).map_err(|error| Error {
                    cause: format!("under {}, {}", quoted(&headers[column]), error.cause),
                    ..error.at(self.lines[row])
                })
            };
            if values.dtype().is_primitive_numeric() {
                let values = values.cast(&DataType::Float32)?;
                values
                    .f32()?
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, value)| read(index, Ok(value.unwrap_or(f32::NAN))))?;
            } else {
                let number = |cell| {
                    numbers::parse_reading(cell, word)
                        .map(|number| number.map_or(f32::NAN, |n| n as f32))
                        .map_err(|_| cell)
                };
                text(values)?
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, cell)| read(index, number(cell.unwrap_or_default())))?;
            }
        }
        Ok(())
    }
}
