//! Delimited text. polars takes a short row for empty cells and gives no line numbers, so each row
//! is checked here before its cells are kept for it.

use super::dialect::split;
use super::headers::are_units;
use super::sparse_text::SparseText;
use super::{Assembler, Dialect, Plan, Wanted};
use crate::lines::{Line, Lines};
use crate::{Error, Options, Table, limits};

pub(super) fn read(mut lines: Lines, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    let dialect = Dialect::detect(&mut lines, options)?;
    let plan = match &dialect.headers {
        Some(headers) => Plan::named(headers, options, wanted),
        None => {
            Plan::numbered(dialect.width, options.columns.as_deref().unwrap_or_default(), wanted)
        }
    };
    let plan = plan.map_err(|error| error.at(dialect.line))?;
    let mut rows = Rows {
        dialect: &dialect,
        kept: SparseText::new(&plan),
        keep_empty: plan.roles.is_empty(),
        empty: Vec::new(),
        skipped: 0,
    };
    let mut assembler = Assembler::new(plan, wanted, options);
    while rows.refill(&mut lines)? {
        let block = rows.kept.parse()?;
        assembler.add(&block.ok_or_else(|| {
            Error::new("the rows cannot be told apart", "Export the file again.")
        })?)?;
    }

    let mut table = assembler.finish(dialect.separator == ',', &rows.empty)?;
    let header = if dialect.headers.is_some() {
        format!("the header on line {}", dialect.line)
    } else {
        "no header".into()
    };
    table.understood.insert(
        0,
        ("format", format!("text separated by {}, with {header}", dialect.separator_name())),
    );
    for (count, what) in [
        (dialect.skipped, "above the table"),
        (rows.skipped, "that are comments, units or the header again"),
    ] {
        table.notes.extend((count > 0).then(|| format!("lines {what}, not read: {count}")));
    }
    Ok(table)
}

/// The rows of one block, each with the right number of cells.
struct Rows<'a> {
    dialect: &'a Dialect,
    kept: SparseText,
    /// Whether a row of empty cells may be a scan, and the lines of such rows.
    keep_empty: bool,
    empty: Vec<u64>,
    skipped: usize,
}

impl Rows<'_> {
    /// Reads the next block, and tells whether there was one.
    fn refill(&mut self, lines: &mut Lines) -> Result<bool, Error> {
        self.kept.clear();
        let mut without_data = 0;
        while !self.kept.is_full() {
            let Some(line) = lines.next()? else { break };
            let number = line.number;
            if self.push(line, lines).map_err(|error| error.at(number))? {
                without_data = 0;
            } else if without_data < limits::EMPTY_LINES {
                without_data += 1;
            } else {
                return Err(Error::over(limits::EMPTY_LINES, "lines without data").at(number));
            }
        }
        Ok(!self.kept.is_empty())
    }

    /// Gathers a line's cells, if it is a row.
    fn push(&mut self, Line { number, mut text }: Line, lines: &mut Lines) -> Result<bool, Error> {
        let Dialect { separator, width, ref headers, .. } = *self.dialect;
        let separators = || {
            text.as_bytes()
                .chunks(255)
                .map(|bytes| bytes.iter().fold(0_u8, |n, &b| n + u8::from(b == separator as u8)))
        };
        let like_header = headers.as_ref().is_some_and(|headers| {
            text.starts_with(&headers[0]) && text.contains(&headers[width / 2])
        });
        let plain = separator != ' '
            && !like_header
            && !text.contains('"')
            && text.contains(|c: char| c.is_ascii_digit());
        if plain && separators().map(usize::from).sum::<usize>() + 1 == width {
            self.kept.push_line(number, &text, separator as u8);
            return Ok(true);
        }

        let is_whole_row =
            |text: &str| separator != ' ' && text.matches(separator).count() + 1 >= width;
        let mut cells = loop {
            if let Some(cells) = split(&text, separator) {
                break cells;
            }
            // A quoted cell goes on, over as many lines as come before the next quote.
            loop {
                let more = lines
                    .next()?
                    .filter(|more| more.number - number < 1000 && text.len() < limits::LINE);
                let more = more
                    .ok_or_else(|| Error::new("a quote is never closed", "Close or remove it."))?;
                // Both lines are whole rows, so the quote is a stray one: a ditto mark, or inches.
                if is_whole_row(&more.text) && text.lines().next().is_some_and(is_whole_row) {
                    return Err(Error::new(
                        "a quote is never closed in its row, and would take in the rows below",
                        "Close or remove it.",
                    ));
                }
                text = text + "\n" + &more.text;
                if more.text.contains('"') {
                    break;
                }
            }
        };
        let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let is_header =
            headers.as_ref().is_some_and(|headers| *headers == cells || are_units(&cells));
        if is_header || text.starts_with('#') && cells.len() != width {
            self.skipped += 1;
            return Ok(false);
        }
        if filled == 0 && !(self.keep_empty && cells.len() >= width) {
            return Ok(false);
        }
        // Columns without a name at the end of the header come from a trailing separator.
        let named = headers.as_ref().map_or(width, |headers| {
            headers.iter().rposition(|h| !h.is_empty()).map_or(0, |last| last + 1)
        });
        if cells.len() < named || filled > width {
            let (count, first) =
                (cells.len(), if headers.is_some() { "the header" } else { "the first row" });
            let remedy = if count < width {
                "The file may have been cut short. Remove the line or export the file again."
            } else {
                "A cell that holds the separator must stand in quotes."
            };
            return Err(Error::new(
                format!("{count} values, but {first} has {named} columns"),
                remedy,
            ));
        }
        self.empty.extend((filled == 0).then_some(number));
        cells.resize(width, String::new());
        self.kept.push_cells(number, &cells);
        Ok(true)
    }
}
