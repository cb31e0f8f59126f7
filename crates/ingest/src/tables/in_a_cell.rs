//! Tables in which one cell of each row holds all of a scan's readings. Such a row is what JSON has as an object.

use super::detection::FIRST_ROWS;
use super::{Dialect, Wanted};
use crate::json::{self, Object, in_text};
use crate::lines::{Line, Lines};
use crate::{Error, Options, Table};

/// The column that holds them, if one does in the first rows.
pub(super) fn column(dialect: &Dialect, lines: &mut Lines) -> Result<Option<usize>, Error> {
    let holds_some = |cell: &String| in_text(cell).is_some_and(|all| all.len() > 1);
    let column = |line: &Line| cells(dialect, line)?.iter().position(holds_some);
    Ok(lines.peek(FIRST_ROWS)?.iter().find_map(column).filter(|_| dialect.headers.is_some()))
}

/// People seldom quote such a cell, so the last one takes all that is left of its line.
fn cells(dialect: &Dialect, line: &Line) -> Option<Vec<String>> {
    let mut cells = dialect.split(&line.text)?;
    let rest = cells.split_off((dialect.width - 1).min(cells.len())).join(" ");
    cells.push(rest);
    Some(cells)
}

pub(super) fn read(
    dialect: &Dialect,
    column: usize,
    mut lines: Lines,
    options: &Options,
    wanted: Wanted,
) -> Result<Table, Error> {
    let mut headers = dialect.headers.clone().unwrap_or_default();
    headers[column] = "readings".into();
    let object = |line: &Line| -> Result<Object, Error> {
        let cells = cells(dialect, line).filter(|cells| cells.len() == headers.len());
        let cells = cells.ok_or_else(|| {
            Error::new("the row does not fit the header", "Correct or remove it.").at(line.number)
        })?;
        Ok(headers.iter().cloned().zip(cells.into_iter().map(Into::into)).collect())
    };
    let lines = std::iter::from_fn(|| lines.next().transpose());
    let filled = lines.filter(|line| {
        line.as_ref().map_or(true, |line| line.text.contains(char::is_alphanumeric))
    });
    let objects = filled
        .map(|line| line.map_or_else(|error| (0, Err(error)), |line| (line.number, object(&line))));
    let mut table = json::read_scans(objects, options, wanted)?;
    table.understood[0].1 = format!("{dialect}, and a scan's readings in one cell");
    Ok(table)
}
