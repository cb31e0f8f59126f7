//! Delimited text. We find the header and the dialect, and polars parses the rows.

use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use polars::prelude::{CsvReadOptions, DataFrame, DataType, Field, PolarsResult, SerReader};

use super::block::{self, Block};
use super::rows::Rows;
use super::{Assembler, Dialect, Plan, Wanted, in_a_cell};
use crate::lines::{Line, Lines};
use crate::{Error, Options, Table};

/// From this many columns of readings, nearly all their cells say "not heard".
const SPARSE: usize = 100;

pub(super) fn read(mut lines: Lines, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    let dialect = Dialect::detect(&mut lines, options)?;
    let plan = dialect.plan(options, wanted);
    let has_columns = plan
        .as_ref()
        .is_ok_and(|plan| plan.is_long() || plan.readings.len() + plan.slots.len() > 1);
    if wanted.has_readings()
        && !has_columns
        && let Some(column) = in_a_cell::column(&dialect, &mut lines)?
    {
        return in_a_cell::read(&dialect, column, lines, options, wanted);
    }
    let plan = plan?;
    let mut rows = Rows::new(&dialect, &plan, wanted);
    let mut assembler = Assembler::new(plan, wanted, options);
    while let rows @ [_, ..] = &rows.next_block(&mut lines)?[..] {
        assembler.add(&parse(rows, dialect.delimiter(), &assembler)?)?;
    }
    let mut table = assembler.finish(dialect.separator == ',', &rows.empty)?;
    table.understood.insert(0, ("format", dialect.to_string()));
    table.note("lines above the table, not read", dialect.skipped);
    table.note(
        "lines that are comments, units, summaries or the header again, not read",
        rows.skipped,
    );
    table.note("lines of a scan that `zoomloc record` did not finish, not read", rows.unfinished);
    Ok(table)
}

fn parse(
    rows: &[Line],
    separator: u8,
    Assembler { plan, word, .. }: &Assembler,
) -> Result<Block, Error> {
    let mut block =
        Block { lines: rows.iter().map(|row| row.number).collect(), ..Block::default() };
    let sparse = sparse_columns(plan);
    let mut text = Vec::new();
    for (row, Line { number, text: line }) in (0..).zip(rows) {
        let mut pick = |column: usize, cell: &str| {
            let value = block::value(cell, word.as_deref(), &plan.headers);
            let value =
                value.map_err(|error| block::under(&plan.headers[column], error).at(*number))?;
            block.picked.push((row, column as u32, value));
            Ok(())
        };
        let (bytes, [hundreds, empty]) = pick_readings(line, separator, &sparse, &mut pick)?;
        (block.hundreds, block.empty) = (block.hundreds + hundreds, block.empty + empty);
        // A last cell keeps a row from being a blank line, which polars would pass over.
        text.extend_from_slice(&line.as_bytes()[..bytes.start]);
        text.extend_from_slice(line.as_bytes().get(bytes.end..).unwrap_or_default());
        text.extend_from_slice(&[separator, b'\n'][usize::from(bytes.end > line.len())..]);
    }
    let left: Vec<usize> =
        (0..plan.headers.len()).filter(|column| !sparse.contains(column)).collect();
    let used = plan.used();
    let wanted: Vec<usize> =
        (0..left.len()).filter(|&i| used.binary_search(&left[i]).is_ok()).collect();
    if wanted.is_empty() {
        return Ok(block);
    }
    let parse = |values: DataType| {
        let kind = |&column: &usize| {
            if plan.holds_values(column) { values.clone() } else { DataType::String }
        };
        parse_with(&text, separator, left.iter().map(kind).chain([DataType::String]), &wanted)
    };
    // NA, decimal commas and mistakes are not floats to polars, and are looked at one by one.
    let frame = parse(DataType::Float32).or_else(|_| parse(DataType::String))?;
    if frame.height() != rows.len() {
        return Err(Error::new("the rows cannot be told apart", "Export the file again.")
            .at(rows[0].number));
    }
    block.columns = wanted.iter().map(|&i| left[i]).zip(frame.columns().iter().cloned()).collect();
    Ok(block)
}

fn parse_with(
    text: &[u8],
    separator: u8,
    types: impl Iterator<Item = DataType>,
    wanted: &[usize],
) -> PolarsResult<DataFrame> {
    let schema = (1..).zip(types).map(|(i, dtype)| Field::new(format!("column_{i}").into(), dtype));
    CsvReadOptions::default()
        .with_has_header(false)
        .with_schema(Some(Arc::new(schema.collect())))
        .with_projection(Some(Arc::new(wanted.into())))
        .map_parse_options(|options| options.with_separator(separator))
        .into_reader_with_file_handle(Cursor::new(text))
        .finish()
}

/// The columns to keep from polars. It takes as long over a cell that says "not heard" as over a reading,
/// which makes it no faster than pandas on a wide survey. Skipping those cells is several times as fast.
fn sparse_columns(plan: &Plan) -> Range<usize> {
    let first = plan.readings.keys().next().copied().unwrap_or(0);
    let run =
        plan.readings.keys().zip(first..).take_while(|&(&column, next)| column == next).count();
    if run >= SPARSE { first..first + run } else { 0..0 }
}

/// Hands `pick` each cell of the `columns` that holds neither 100 nor nothing, and counts those that do.
/// Returns the bytes of those cells too, each with the separator after it.
fn pick_readings(
    line: &str,
    separator: u8,
    columns: &Range<usize>,
    pick: &mut impl FnMut(usize, &str) -> Result<(), Error>,
) -> Result<(Range<usize>, [u64; 2]), Error> {
    let bytes = line.as_bytes();
    let end_of = |start: usize| {
        let mut is_quoted = false;
        let ends = |&byte: &u8| {
            is_quoted ^= byte == b'"';
            byte == separator && !is_quoted
        };
        bytes[start..].iter().position(ends).map_or(bytes.len(), |length| start + length)
    };
    let hundred = [b'1', b'0', b'0', separator];
    let first = (0..columns.start).fold(0, |start, _| end_of(start) + 1);
    let mut start = first;
    let mut column = columns.start;
    let mut hundreds = 0;
    let mut empty = 0;
    while column < columns.end {
        let cells = bytes[start..].as_chunks().0.iter().take(columns.end - column - 1);
        let run = cells.take_while(|&&cell| cell == hundred).count();
        (start, column, hundreds) =
            (start + run * hundred.len(), column + run, hundreds + run as u64);
        let end = end_of(start);
        let cell = &line[start..end];
        match if cell.starts_with('"') { cell.trim_matches('"') } else { cell } {
            "100" => hundreds += 1,
            "" => empty += 1,
            cell => pick(column, cell)?,
        }
        (start, column) = (end + 1, column + 1);
    }
    Ok((first..start, [hundreds, empty]))
}
