//! Numbers as people and spreadsheets spell them.

use crate::Error;
use crate::error::quoted;

/// A cell that is neither a number nor a way of saying that there is none.
#[derive(Debug)]
pub(crate) struct NotANumber;

/// The number in a cell, or `None` if the cell says that there is none. A lone comma is a decimal
/// mark; [`Marks`] finds the files in which it might not be.
pub(crate) fn parse(cell: &str) -> Result<Option<f64>, NotANumber> {
    // Nearly every reading is a whole number, which is much quicker to parse.
    if let Ok(whole) = cell.parse::<i16>() {
        return Ok(Some(whole.into()));
    }
    let cell = cell.trim();
    if let Ok(number) = cell.parse::<f64>() {
        return Ok((!number.is_nan()).then_some(number));
    }
    if survey::is_absent(cell) {
        return Ok(None);
    }
    let lower = cell.trim_start_matches('\'').to_lowercase().replace(['\u{2212}', '\u{2013}'], "-");
    let bare = lower.trim_end_matches("dbm").trim_end();
    let mut marks = bare.chars().rev().filter(|c| matches!(c, '.' | ','));
    let decimal = marks.next().filter(|last| !marks.any(|mark| mark == *last));
    let (whole, fraction) = decimal.and_then(|mark| bare.rsplit_once(mark)).unwrap_or((bare, "0"));
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    if groups[1..].iter().any(|group| group.len() != 3) {
        return Err(NotANumber);
    }
    format!("{}.{fraction}", groups.concat()).parse().map(Some).map_err(|_| NotANumber)
}

/// As [`parse`], in a file that may have a `word` of its own for "not heard".
pub(super) fn parse_reading(cell: &str, word: Option<&str>) -> Result<Option<f64>, NotANumber> {
    if word.is_some_and(|word| word.eq_ignore_ascii_case(cell.trim())) {
        Ok(None)
    } else {
        parse(cell)
    }
}

/// Watches a file's coordinates for a mark that could be decimal or could group thousands.
#[derive(Default)]
pub(super) struct Marks {
    /// For a point and for a comma: whether it was surely decimal somewhere, and a case in doubt.
    sure: [bool; 2],
    doubtful: [Option<(u64, String)>; 2],
    /// The digits of the longest number without a mark.
    longest_bare: usize,
}

impl Marks {
    pub fn watch(&mut self, cell: &str, line: u64) {
        let Some(at) = cell.rfind(['.', ',']) else {
            self.longest_bare = self.longest_bare.max(cell.matches(char::is_numeric).count());
            return;
        };
        let mark = usize::from(cell[at..].starts_with(','));
        let whole = cell[..at].trim().trim_start_matches(['-', '+']);
        if cell[at + 1..].trim().len() != 3 || whole.len() > 3 || whole.starts_with('0') {
            self.sure[mark] = true;
        } else if self.doubtful[mark].is_none() {
            self.doubtful[mark] = Some((line, cell.to_owned()));
        }
    }

    /// The decimal mark, if any coordinate has one.
    pub fn finish(&self, commas_separate_cells: bool) -> Result<Option<char>, Error> {
        let [point, comma] = &self.doubtful;
        // Whole hundreds beside numbers that all have three digits after the mark: 500 and 4,500.
        let like_groups = self.longest_bare == 3 && self.sure == [false; 2];
        let comma_unlikely = like_groups
            || self.sure[0]
            || point.is_some()
            || commas_separate_cells && !self.sure[1];
        let point_unlikely = self.sure[1] || like_groups && !commas_separate_cells;
        match comma
            .as_ref()
            .filter(|_| comma_unlikely)
            .or(point.as_ref().filter(|_| point_unlikely))
        {
            Some((line, cell)) => {
                let cause = format!(
                    "the mark in {} could be decimal, or could group thousands",
                    quoted(cell)
                );
                Err(Error::new(cause, "Save the positions with one decimal mark and no grouping.")
                    .at(*line))
            }
            None if self.sure[1] || comma.is_some() => Ok(Some(',')),
            None => Ok((self.sure[0] || point.is_some()).then_some('.')),
        }
    }
}
