//! Excel's workbooks. A sheet is read as the CSV file that Excel would save, so the same rules apply.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::{Dialect, Wanted, delimited};
use crate::error::{listed, quoted};
use crate::lines::Lines;
use crate::{Error, Options, Table, limits};

/// A row, a column and a text.
type Cell = ((u32, u32), String);
type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], options: &Options, wanted: Wanted) -> Result<Table, Error> {
    check_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let shown = workbook.sheets_metadata().iter();
    let shown = shown.filter(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    // Each sheet with anything on it, and how much it looks like a survey. One with a mistake further down
    // still does, so that another is never read in its place.
    let mut sheets = Vec::new();
    for name in &names {
        let text = as_csv(&mut workbook, name)?;
        let likeness = Dialect::detect(&mut lines(&text), options).ok().and_then(|dialect| {
            Some((dialect.headers.is_some(), dialect.plan(options, wanted).ok()?))
                .map(|found| found.0)
        });
        sheets.extend((!text.is_empty()).then_some((likeness, name, text)));
    }
    let best = sheets.iter().map(|sheet| sheet.0).max().flatten();
    sheets.retain(|sheet| sheet.0 == best);
    let [(_, name, text)] = &sheets[..] else {
        let (cause, remedy) = match best {
            None => (
                format!("none of the sheets {} holds a survey", listed(&names)),
                "Give its columns a header.",
            ),
            Some(_) => (
                format!(
                    "each of the sheets {} holds a survey",
                    listed(sheets.iter().map(|sheet| sheet.1))
                ),
                "Save each as a file of its own; `zoomloc train` takes several.",
            ),
        };
        return Err(Error::new(cause, remedy));
    };
    let sheet = format!("the sheet {}", quoted(name));
    let mut table = delimited::read(lines(text), options, wanted)
        .map_err(|error| Error { cause: format!("in {sheet}, {}", error.cause), ..error })?;
    table.understood[0].1 = format!("{sheet} of a workbook");
    table.notes.extend(
        (names.len() > 1)
            .then(|| format!("of the sheets {}, only {} is read", listed(&names), quoted(name))),
    );
    Ok(table)
}

fn lines(text: &str) -> Lines<'_> {
    Lines::new(Box::new(text.as_bytes()))
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    let cause = format!("this is a zip archive, but no .xlsx workbook that can be read ({error})");
    Error::new(cause, "Save the sheet as .xlsx or CSV, or unpack the archive.")
}

/// calamine unpacks whatever it is given, and an archive may understate its size.
fn check_size(bytes: &[u8]) -> Result<(), Error> {
    let most = (limits::GZIP_RATIO * bytes.len() as u64).clamp(64 << 20, limits::PACKED);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut size = 0;
    for number in 0..archive.len() {
        let mut file = archive.by_index(number).map_err(unreadable)?.take(most + 1 - size);
        size += io::copy(&mut file, &mut io::sink()).map_err(unreadable)?;
        if size > most {
            return Err(Error::over(most, "bytes once it is unpacked"));
        }
    }
    Ok(())
}

/// A line for each row, so that messages give the sheet's own row numbers, and a cell for each column that
/// has anything in it.
fn as_csv(workbook: &mut Workbook, name: &str) -> Result<String, Error> {
    let mut cells = cells(workbook, name)?;
    cells.sort_by_key(|cell| cell.0);
    cells.dedup_by_key(|cell| cell.0);
    let columns = || cells.iter().map(|((_, column), _)| *column as usize);
    let first = columns().min().unwrap_or(0);
    let last = columns().max().unwrap_or(0);
    let rows = || cells.chunk_by(|a, b| a.0.0 == b.0.0);
    let height = cells.last().map_or(0, |((row, _), _)| u64::from(*row));
    if height + rows().count() as u64 * (last - first) as u64 > limits::PACKED {
        return Err(Error::over(limits::PACKED, "cells"));
    }
    let mut csv = String::new();
    let mut line = 0;
    for row in rows() {
        csv += &"\n".repeat((row[0].0.0 - std::mem::replace(&mut line, row[0].0.0)) as usize);
        let mut at = first;
        for ((_, column), text) in row {
            csv += &",".repeat(*column as usize - std::mem::replace(&mut at, *column as usize));
            csv += text;
        }
        csv += &",".repeat(last - at);
    }
    Ok(csv)
}

/// Each cell that has any text. One that is merged down a column stands in
/// each of its rows.
fn cells(workbook: &mut Workbook, name: &str) -> Result<Vec<Cell>, Error> {
    let merged = workbook.merge_cells_by_sheet_name(name).map_err(unreadable)?;
    let tall = merged.iter().filter(|range| range.start.1 == range.end.1);
    let last_rows: HashMap<_, _> = tall.map(|range| (range.start, range.end.0)).collect();
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut cells = Vec::new();
    let mut bytes = 0;
    while let Some(cell) = reader.next_cell_with_formula().map_err(unreadable)? {
        let (row, column) = cell.pos;
        let Some(text) = text(&cell.value) else {
            let cause = format!(
                "a formula in row {} of the sheet {} has no value yet",
                row + 1,
                quoted(name)
            );
            cell.formula.map_or(Ok(()), |_| {
                Err(Error::new(cause, "Open the workbook in a spreadsheet, and save it."))
            })?;
            continue;
        };
        for row in row..=last_rows.get(&cell.pos).map_or(row, |&last| last.max(row)) {
            bytes += text.len() as u64 + 1;
            if bytes > limits::PACKED {
                return Err(Error::over(limits::PACKED, "bytes of text"));
            }
            cells.push(((row, column), text.clone()));
        }
    }
    Ok(cells)
}

fn text(value: &DataRef) -> Option<String> {
    let in_quotes =
        |text: &str| format!("\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "));
    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(time) => moment(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => in_quotes(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            in_quotes(text)
        }
    })
}

fn moment(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
    let date = format!("{year}-{month:02}-{day:02}");
    let clock = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
    match time.as_f64() {
        ..1.0 => clock,
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {clock}"),
    }
}
