//! Which lines of a text are rows. polars would take a short row for empty cells, and gives no line numbers,
//! so each is counted here first. Nearly all go on to it as they stand.

use super::dialect::split;
use super::headers::are_units;
use super::{Dialect, Plan, Wanted, check_unfinished, summaries};
use crate::lines::{Line, Lines};
use crate::{Error, Role, limits};

/// Bytes of text in a block.
const BLOCK: usize = 1 << 20;

pub(super) struct Rows<'a> {
    dialect: &'a Dialect,
    /// Whether `record` could have written to this table.
    is_recorded: bool,
    /// Whether a word in the first cell cannot be the name of a network.
    has_plain_start: bool,
    begins_with_a_number: bool,
    has_readings: bool,
    /// Whether a row of empty cells may be a scan, and the lines of such rows.
    keep_empty: bool,
    /// Whether the last row was a summary.
    is_summing_up: bool,
    /// The first cell of the last row that could have been one.
    above: String,
    pub empty: Vec<u64>,
    pub skipped: usize,
    pub unfinished: usize,
}

impl<'a> Rows<'a> {
    pub fn new(dialect: &'a Dialect, plan: &Plan, wanted: Wanted) -> Self {
        let keep_empty = plan.roles.is_empty() || matches!(wanted, Wanted::Predictions { .. });
        let is_recorded = plan.has(Role::Scan) && plan.is_long();
        let numbers = [Role::X, Role::Lat, Role::Lon, Role::Time];
        // pandas numbers its rows in a column without a header.
        let begins_with_a_number = plan.headers[0].is_empty()
            || numbers.iter().any(|role| plan.roles.get(role) == Some(&0));
        Self {
            dialect,
            is_recorded,
            has_readings: wanted.has_readings(),
            has_plain_start: !plan.is_long() || begins_with_a_number,
            begins_with_a_number,
            keep_empty,
            is_summing_up: false,
            above: String::new(),
            empty: Vec::new(),
            skipped: 0,
            unfinished: 0,
        }
    }

    /// The next rows, each with a cell for every column. There are none at the end.
    pub fn next_block(&mut self, lines: &mut Lines) -> Result<Vec<Line>, Error> {
        let mut rows = Vec::new();
        let mut bytes = 0;
        let mut without_data = 0;
        while bytes < BLOCK
            && let Some(line) = lines.next()?
        {
            let number = line.number;
            if let Some(text) = self.row(line, lines).map_err(|error| error.at(number))? {
                (bytes, without_data) = (bytes + text.len() + 1, 0);
                rows.push(Line { number, text });
            } else if without_data < limits::EMPTY_LINES {
                without_data += 1;
            } else {
                return Err(Error::over(limits::EMPTY_LINES, "lines without data").at(number));
            }
        }
        Ok(rows)
    }

    fn row(&mut self, line: Line, lines: &mut Lines) -> Result<Option<String>, Error> {
        let Dialect { width, ref headers, .. } = *self.dialect;
        if self.is_recorded && line.text.contains(store::Log::UNFINISHED) {
            let rest: Vec<String> =
                [line].into_iter().chain(lines.rest()?).map(|line| line.text).collect();
            check_unfinished(&rest, self.dialect)?;
            self.unfinished = rest.len();
            return Ok(None);
        }
        let separator = self.dialect.separator;
        let first = line
            .text
            .trim_start_matches([separator, '"'])
            .split(separator)
            .next()
            .unwrap_or_default();
        // In a long table the first cell may be a network's name, so there it takes empty cells before it.
        let may_sum_up = headers.is_some()
            && (first.starts_with(char::is_alphabetic) || self.is_summing_up)
            && self.has_readings
            && (self.has_plain_start || line.text.starts_with(separator));
        self.is_summing_up = may_sum_up
            && summaries::is_named(first, self.is_summing_up || self.begins_with_a_number);
        if self.is_summing_up || may_sum_up && summaries::is_subtotal(first, &self.above) {
            self.skipped += 1;
            return Ok(None);
        }
        if may_sum_up {
            first.clone_into(&mut self.above);
        }
        if self.is_regular(&line.text) {
            return Ok(Some(line.text));
        }
        let number = line.number;
        // SQL clients end with a count such as `(72 rows)`.
        let is_comment = line.text.starts_with('#')
            || line.text.starts_with('(') && line.text.trim_end().ends_with(')');
        let mut cells = self.cells(line, lines)?;
        let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let is_header = |headers: &Vec<String>| {
            headers.ends_with(&cells) && cells.len() + 1 >= width || are_units(&cells)
        };
        if headers.as_ref().is_some_and(is_header) || is_comment && cells.len() != width {
            self.skipped += 1;
            return Ok(None);
        }
        // A rule of dashes, as under a header, is an empty row too.
        if cells.iter().all(|cell| cell.trim_matches(['-', '+', '=']).is_empty())
            && !(self.keep_empty && cells.len() >= width)
        {
            return Ok(None);
        }
        // Columns without a name at the end of the header come from a trailing separator.
        let last_named =
            |headers: &Vec<String>| headers.iter().rposition(|header| !header.is_empty());
        let named = headers
            .as_ref()
            .map_or(width, |headers| last_named(headers).map_or(0, |last| last + 1));
        if cells.len() < named || filled > width {
            let first = if headers.is_some() { "the header" } else { "the first row" };
            let remedy = match cells.len() < width {
                true => {
                    "The file may have been cut short. Remove the line or export the file again."
                }
                false => "A cell that holds the separator must stand in quotes.",
            };
            return Err(Error::new(
                format!("{} values, but {first} has {named} columns", cells.len()),
                remedy,
            ));
        }
        self.empty.extend((filled == 0).then_some(number));
        cells.resize(width, String::new());
        let delimiter = char::from(self.dialect.delimiter());
        for cell in cells.iter_mut().filter(|cell| cell.contains([delimiter, '"', '\n'])) {
            *cell = format!("\"{}\"", cell.replace('"', "\"\""));
        }
        Ok(Some(cells.join(&delimiter.to_string())))
    }

    /// Whether a line is a row of data that polars reads as it stands.
    fn is_regular(&self, text: &str) -> bool {
        let Dialect { separator, width, ref headers, .. } = *self.dialect;
        // In bytes, so that the compiler counts many at a time.
        let count =
            |bytes: &[u8]| bytes.iter().fold(0_u8, |n, &b| n + u8::from(b == separator as u8));
        let is_whole = |cell: &str| {
            let inside = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
            !inside.unwrap_or(cell).contains('"')
        };
        let is_like = |headers: &Vec<String>| {
            text.trim_start_matches('"').starts_with(&headers[0])
                && text.contains(&headers[width / 2])
        };
        separator != ' '
            && text.as_bytes().chunks(255).map(count).map(usize::from).sum::<usize>() + 1 == width
            && (memchr::memchr(b'"', text.as_bytes()).is_none()
                || text.split(separator).all(is_whole))
            && text.contains(|c: char| c.is_ascii_digit())
            && !headers.as_ref().is_some_and(is_like)
    }

    /// The cells of a row. A quoted one goes on over as many lines as come before the next quote.
    fn cells(
        &self,
        Line { number, mut text }: Line,
        lines: &mut Lines,
    ) -> Result<Vec<String>, Error> {
        let Dialect { separator, width, .. } = *self.dialect;
        let is_whole_row =
            |text: &str| separator != ' ' && text.matches(separator).count() + 1 >= width;
        let began_whole = is_whole_row(&text);
        let mut may_end = true;
        loop {
            if let Some(cells) = may_end.then(|| split(&text, separator)).flatten() {
                return Ok(cells);
            }
            // If both lines are whole rows, the quote is a stray one: a ditto mark, or inches.
            let goes_on = |more: &Line| {
                more.number - number < 1000
                    && text.len() < limits::LINE
                    && !(began_whole && is_whole_row(&more.text))
            };
            let open = || Error::new("a quote is never closed in its row", "Close or remove it.");
            let more = lines.next()?.filter(goes_on).ok_or_else(open)?;
            (may_end, text) = (more.text.contains('"'), text + "\n" + &more.text);
        }
    }
}
