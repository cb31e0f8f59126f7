//! The cells of a block of text that are worth parsing. Most cells of a wide table hold 100 or
//! nothing; they are only counted, so that time follows the readings and not rows × columns.

use std::io::Cursor;
use std::sync::Arc;

use polars::prelude::{Column, CsvReadOptions, DataType, Field, PolarsResult, Schema, SerReader};

use super::Plan;
use super::block::{Block, Origin};
use crate::Role;

/// Bytes of kept text in a block.
const BLOCK: usize = 4 << 20;

#[derive(Default)]
pub(super) struct SparseText {
    roles: Vec<Option<Role>>,
    /// Whether a column and the next both hold readings.
    paired: Vec<bool>,
    lines: Vec<u64>,
    /// CSV with a row of labels for each row of the table, and CSV with one value in each row.
    labels: String,
    values: String,
    cells: Vec<(u32, u32)>,
    hundreds: u64,
    empty: u64,
}

impl SparseText {
    pub fn new(plan: &Plan) -> Self {
        let roles: Vec<_> = (0..plan.headers.len()).map(|column| plan.role_of(column)).collect();
        let paired =
            roles.windows(2).map(|pair| pair == [Some(Role::Rssi); 2]).chain([false]).collect();
        Self { roles, paired, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.labels.len() + self.values.len() >= BLOCK
    }

    pub fn clear(&mut self) {
        *self = Self {
            roles: std::mem::take(&mut self.roles),
            paired: std::mem::take(&mut self.paired),
            ..Self::default()
        };
    }

    /// Adds a row from its cells, one for each column.
    pub fn push_cells(&mut self, line: u64, cells: &[String]) {
        cells.iter().enumerate().for_each(|(column, cell)| self.push_cell(column, cell));
        self.end_row(line);
    }

    /// Adds a row from a line that has no quotes, and a cell for each column.
    pub fn push_line(&mut self, line: u64, text: &str, separator: u8) {
        let two_hundreds = [b'1', b'0', b'0', separator, b'1', b'0', b'0', separator];
        let (bytes, mut start, mut column) = (text.as_bytes(), 0, 0);
        while column < self.roles.len() {
            if self.paired[column] && bytes[start..].starts_with(&two_hundreds) {
                (start, column, self.hundreds) =
                    (start + two_hundreds.len(), column + 2, self.hundreds + 2);
                continue;
            }
            let end = bytes[start..]
                .iter()
                .position(|&byte| byte == separator)
                .map_or(bytes.len(), |length| start + length);
            self.push_cell(column, text[start..end].trim_ascii());
            (start, column) = (end + 1, column + 1);
        }
        self.end_row(line);
    }

    fn push_cell(&mut self, column: usize, cell: &str) {
        match (self.roles[column], cell) {
            (None, _) => {}
            (Some(Role::Rssi), "100") => self.hundreds += 1,
            (Some(Role::Rssi), "") => self.empty += 1,
            (Some(Role::Rssi), _) => {
                self.cells.push((self.lines.len() as u32, column as u32));
                write_cell(&mut self.values, cell, '\n');
            }
            (Some(_), _) => write_cell(&mut self.labels, cell, ','),
        }
    }

    fn end_row(&mut self, line: u64) {
        // A last column keeps a row without labels from being a blank line.
        self.labels.push_str("0\n");
        self.lines.push(line);
    }

    /// `None` if polars finds other rows than were written.
    pub fn parse(&self) -> PolarsResult<Option<Block<'_>>> {
        let roles: Vec<Role> =
            self.roles.iter().flatten().copied().filter(|&role| role != Role::Rssi).collect();
        let labels = parse(&self.labels, vec![DataType::String; roles.len() + 1])?;
        // NA, decimal commas and mistakes are not floats to polars, and are looked at one by one.
        let values = parse(&self.values, vec![DataType::Float32])
            .or_else(|_| parse(&self.values, vec![DataType::String]))?;
        let whole = labels.iter().all(|column| column.len() == self.lines.len())
            && values.iter().all(|column| column.len() == self.cells.len());
        Ok(whole.then(|| Block {
            lines: &self.lines,
            labels: roles.into_iter().zip(labels).collect(),
            values: values.into_iter().map(|values| (values, Origin::Cells(&self.cells))).collect(),
            hundreds: self.hundreds,
            empty: self.empty,
        }))
    }
}

fn write_cell(csv: &mut String, cell: &str, end: char) {
    if cell.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n')) {
        csv.extend(["\"", &cell.replace('"', "\"\""), "\""]);
    } else {
        csv.push_str(cell);
    }
    csv.push(end);
}

fn parse(csv: &str, types: Vec<DataType>) -> PolarsResult<Vec<Column>> {
    if csv.is_empty() {
        return Ok(Vec::new());
    }
    let schema: Schema = (1..)
        .zip(types)
        .map(|(i, dtype)| Field::new(format!("column_{i}").into(), dtype))
        .collect();
    let options =
        CsvReadOptions::default().with_has_header(false).with_schema(Some(Arc::new(schema)));
    Ok(options
        .into_reader_with_file_handle(Cursor::new(csv.as_bytes()))
        .finish()?
        .columns()
        .to_vec())
}
