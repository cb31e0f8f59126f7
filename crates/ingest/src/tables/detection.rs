//! Finds a text's table: its separator, its header and its first row.

use super::Dialect;
use super::dialect::{SEPARATORS, split};
use super::headers::{self, ANY_CASE};
use crate::json::in_text;
use crate::lines::{Line, Lines};
use crate::{Error, Options, Role, limits};

/// So many rows show what a table's cells hold.
pub(super) const FIRST_ROWS: usize = 10;

fn is_number(cell: &str) -> bool {
    // Twelve digits are an address without separators.
    super::numbers::parse(cell).is_ok_and(|number| number.is_some())
        && survey::address(cell).is_none()
}

/// Whether a `line` begins with the name that R gives its `row`, and no header: a quoted one, or its number.
fn has_row_name(line: &Line, row: usize, separator: char, width: usize) -> bool {
    split(&line.text, separator).is_some_and(|cells| {
        let is_named = line.text.starts_with('"') || cells[0] == row.to_string();
        is_named && cells.len() == width && !cells[width - 1].is_empty()
    })
}

impl Dialect {
    /// Finds the table, and leaves `lines` at its first row.
    pub fn detect(lines: &mut Lines, options: &Options) -> Result<Self, Error> {
        lines.check_text()?;
        let sample = lines.peek(limits::TITLE)?;
        let named =
            if options.columns.is_none() { Self::with_header(sample, options) } else { None };
        let Some(mut dialect) = named.or_else(|| Self::without_header(sample, options)) else {
            return Err(match sample.first() {
                None => Error::new("there is nothing to read", ""),
                Some(line) => Error::new(
                    "no header was recognised, and this is no scanner's output",
                    "Name the columns with `--map` and `--aps`, or with `--columns` if there is no header.",
                )
                .at(line.number),
            });
        };
        for _ in 0..dialect.skipped + usize::from(dialect.headers.is_some()) {
            lines.next()?;
        }
        if lines.peek(1)?.first().is_some_and(|line| dialect.take_index(line)) {
            lines.next()?;
        }
        let rows = lines.peek(FIRST_ROWS)?.iter().filter_map(|line| dialect.split(&line.text));
        dialect.first_rows = rows.filter(|cells| cells.len() == dialect.width).collect();
        Ok(dialect)
    }

    /// pandas names the first columns of a pivot table on a `line` below the others. Tells whether this is one.
    fn take_index(&mut self, line: &Line) -> bool {
        let cells = self.split(&line.text).unwrap_or_default();
        let Some(headers) = self.headers.as_mut().filter(|headers| headers.len() == cells.len())
        else {
            return false;
        };
        let (names, rest) = cells.split_at(cells.iter().position(String::is_empty).unwrap_or(0));
        // Above the first, it writes what the other headers are. One word alone may as well head a section.
        let is_free = |(column, header): (usize, &String)| {
            header.is_empty()
                || column == 0 && (names.len() > 1 || headers::rank(header, Role::Ap).is_some())
        };
        let is_index = names.iter().any(|name| headers::is_role(name))
            && headers[..names.len()].iter().enumerate().all(is_free)
            && rest.iter().all(String::is_empty);
        if is_index {
            headers[..names.len()].clone_from_slice(names);
        }
        is_index
    }

    /// The header is the line that splits into most of a survey's column names. A general sniffer
    /// knows no such names, and is misled by spaces in text and by decimal commas.
    fn with_header(sample: &[Line], options: &Options) -> Option<Self> {
        let known = |cell: &str| {
            !is_number(cell)
                && (headers::is_role(cell)
                    || headers::sensor(cell).is_some()
                    || cell.eq_ignore_ascii_case("readings")
                    || headers::hint(cell).is_some()
                    || options.map.iter().any(|(_, header)| header.eq_ignore_ascii_case(cell))
                    || options
                        .aps
                        .as_ref()
                        .is_some_and(|pattern| pattern.matches_with(cell, ANY_CASE)))
        };
        // What follows is the end of a scan that was being recorded.
        let sample = sample.split(|line| line.text.starts_with(store::Log::UNFINISHED)).next()?;
        let has_readings: Vec<bool> =
            sample.iter().map(|line| in_text(&line.text).is_some()).collect();
        let mut best: Option<(usize, Self)> = None;
        for (skipped, line) in sample.iter().enumerate() {
            // numpy writes its header as a comment.
            let text = line.text.strip_prefix("# ").unwrap_or(&line.text);
            let mut is_agreed = false;
            for separator in SEPARATORS {
                // Cells may hold spaces, so those separate them only where nothing else does.
                if separator == ' ' && is_agreed {
                    continue;
                }
                let Some(mut cells) = split(text, separator) else { continue };
                let filled = |line: &&Line| line.text.contains(char::is_alphanumeric);
                let mut below = sample[skipped + 1..].iter().filter(filled);
                let next = below.clone().next().and_then(|line| split(&line.text, separator));
                let width = cells.len() + 1;
                if next.as_ref().is_some_and(|next| next.len() == width)
                    && (1..)
                        .zip(&mut below)
                        .all(|(row, line)| has_row_name(line, row, separator, width))
                {
                    cells.insert(0, String::new());
                }
                // A last cell that holds a whole scan may hold the separator too.
                let holds_a_scan =
                    |rest: &[String]| in_text(&rest.join(" ")).is_some_and(|all| all.len() > 1);
                let fits = next.is_none_or(|next| {
                    next.len() == cells.len()
                        || cells.len() > 1 && next.get(cells.len() - 1..).is_some_and(holds_a_scan)
                });
                is_agreed |= fits && cells.len() > 1;
                let counted = headers::counting(&cells).len();
                let numbers = cells.iter().filter(|cell| is_number(cell)).count() - counted;
                let names = if 2 * numbers > cells.len() {
                    0
                } else {
                    counted + cells.iter().filter(|cell| known(cell)).count()
                };
                let whole_line = cells.len() == 1 && text.contains(SEPARATORS);
                // A row of a long table holds an address too, but beside a strength.
                let is_data = cells.iter().any(|cell| cell.starts_with('-') && is_number(cell))
                    || has_readings[skipped];
                let score = names * if fits { 4 } else { 1 };
                if !whole_line
                    && !is_data
                    && (names > 1 || fits && numbers == 0)
                    && score > best.as_ref().map_or(0, |best| best.0)
                {
                    let width = cells.len();
                    best = Some((
                        score,
                        Self {
                            separator,
                            headers: Some(cells),
                            width,
                            skipped,
                            line: line.number,
                            ..Self::default()
                        },
                    ));
                }
            }
            // Below the first rows of numbers there is no header to find.
            let is_row = |line: &Line| Self::of_row(line, options).is_some();
            if skipped > 0
                && sample[skipped - 1..=skipped].iter().all(is_row)
                && best.as_ref().is_some_and(|best| best.0 >= 8)
            {
                break;
            }
        }
        best.map(|best| best.1)
    }

    fn without_header(sample: &[Line], options: &Options) -> Option<Self> {
        let first = |(skipped, line)| Some((skipped, Self::of_row(line, options)?));
        let (clean, (separator, mut width)) = sample.iter().enumerate().find_map(first)?;
        // A first row with a mistake in it is still a row, not a title.
        let is_row = |line: &&Line| {
            split(&line.text, separator).is_some_and(|cells| {
                cells.len() == width && cells.iter().any(|cell| is_number(cell))
            })
        };
        let skipped = clean - sample[..clean].iter().rev().take_while(is_row).count();
        // A separator at the end of every line opens no column, unless empty cells are in use.
        let rows: Vec<_> =
            sample[skipped..].iter().filter_map(|line| split(&line.text, separator)).collect();
        if width > 1
            && rows.iter().all(|row| row.iter().position(String::is_empty) == Some(width - 1))
            && rows.len() > 1
        {
            width -= 1;
        }
        Some(Self {
            separator,
            headers: None,
            width,
            skipped,
            line: sample[skipped].number,
            ..Self::default()
        })
    }

    /// The separator and width of `line` if it is a row of data.
    fn of_row(line: &Line, options: &Options) -> Option<(char, usize)> {
        let word = options.missing_word.as_deref();
        let present = SEPARATORS
            .into_iter()
            .filter(|&separator| line.text.trim_matches(' ').contains(separator));
        present.chain([',']).find_map(|separator| {
            let cells = split(&line.text, separator)?;
            let numbers = cells.iter().filter(|cell| is_number(cell)).count();
            let words = cells
                .iter()
                .filter(|cell| super::numbers::parse_reading(cell, word).is_err())
                .count();
            let is_row = match options.columns.as_ref().map(Vec::len) {
                Some(columns) => {
                    cells.len() >= columns
                        && numbers >= 1
                        && (4 * numbers >= cells.len() || words < columns)
                }
                None => words == 0 || numbers > 20 * words,
            };
            is_row.then_some((separator, cells.len()))
        })
    }
}
