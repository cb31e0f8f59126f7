use std::fmt;

use super::{Plan, Wanted};
use crate::{Error, Options, limits};

/// A comma comes late because it may be a decimal mark; a space stands for any run of blanks.
pub(super) const SEPARATORS: [char; 5] = ['\t', ';', '|', ',', ' '];

/// How a text file is cut into cells, and where its rows begin.
#[derive(Debug, Default)]
pub(crate) struct Dialect {
    pub separator: char,
    /// The header, if there is one.
    pub headers: Option<Vec<String>>,
    /// Cells in a row.
    pub width: usize,
    /// Lines of title above the table.
    pub skipped: usize,
    /// The header's line, or else the first row's.
    pub line: u64,
    /// The cells of the first few rows.
    pub first_rows: Vec<Vec<String>>,
}

/// The cells of a row, trimmed and unquoted. `None` if a quote is still open.
pub(super) fn split(text: &str, separator: char) -> Option<Vec<String>> {
    let blank = |c: char| c.is_whitespace() && (separator == ' ' || c != separator);
    let ends_cell = |c: char| c == separator || separator == ' ' && c == '\t';
    let mut cells = Vec::new();
    let mut rest = text.trim_end_matches(blank);
    loop {
        rest = rest.trim_start_matches(blank);
        let mut cell = String::new();
        while let Some(inside) = rest.strip_prefix('"') {
            let (quoted, after) = inside.split_once('"')?;
            cell.push_str(quoted);
            cell.extend(after.starts_with('"').then_some('"'));
            rest = after;
        }
        let (bare, after) =
            rest.split_once(ends_cell).map_or((rest, None), |(bare, after)| (bare, Some(after)));
        // Over several lines, text after the closing quote shows that it closed something else.
        if cell.contains('\n') && !bare.trim().is_empty() {
            return None;
        }
        cell.push_str(bare);
        cells.push(if cell.trim().len() == cell.len() { cell } else { cell.trim().to_owned() });
        match after {
            Some(after) if cells.len() <= limits::COLUMNS => rest = after,
            _ => return Some(cells),
        }
    }
}

impl Dialect {
    /// What each column is.
    pub fn plan(&self, options: &Options, wanted: Wanted) -> Result<Plan, Error> {
        match &self.headers {
            Some(headers) => Plan::named(headers, &self.first_rows, options, wanted),
            None => {
                Plan::numbered(self.width, options.columns.as_deref().unwrap_or_default(), wanted)
            }
        }
        .map_err(|error| error.at(self.line))
    }

    /// The one byte between cells. Rows that have runs of blanks there are given to polars with tabs.
    pub fn delimiter(&self) -> u8 {
        if self.separator == ' ' { b'\t' } else { self.separator as u8 }
    }

    /// The cells of a row. `None` if a quote is still open.
    pub fn split(&self, text: &str) -> Option<Vec<String>> {
        split(text, self.separator)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["tabs", "semicolons", "bars", "commas", "spaces"];
        let name = names[SEPARATORS.iter().position(|&known| known == self.separator).unwrap_or(0)];
        match self.headers {
            Some(_) => write!(f, "text separated by {name}, with the header on line {}", self.line),
            None => write!(f, "text separated by {name}, with no header"),
        }
    }
}
