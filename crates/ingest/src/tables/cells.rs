//! From the cells of one row to its position and labels.

use survey::{Label, Level, Observation, Point, Scan, Spellings, Tags, Time, Truth};

use super::numbers::{self, Marks};
use super::{Plan, Wanted, headers};
use crate::error::quoted;
use crate::{Error, Role};

/// Far beyond any map's coordinates in millimetres, and far from overflow.
const FARTHEST: f64 = 1e12;

/// The cells of one row that have a role, by role.
pub(super) type Cells<'a> = [Option<&'a str>; Role::ALL.len()];

/// Remembers how earlier rows spelled their numbers and labels.
#[derive(Default)]
pub(super) struct CellReader {
    pub marks: Marks,
    spellings: [Spellings; Role::ALL.len()],
}

impl CellReader {
    /// All of a row but its readings.
    pub fn observation(
        &mut self,
        plan: &Plan,
        wanted: Wanted,
        cells: &Cells,
        line: u64,
    ) -> Result<Observation, Error> {
        let mut coordinate = |role: Role| {
            let cell = cells[role as usize].unwrap_or_default();
            self.marks.watch(cell, line);
            match numbers::parse(cell) {
                Ok(Some(number)) if number.abs() < FARTHEST => Ok(number),
                _ if wanted == Wanted::Scans => Ok(0.0),
                _ if let Some(error) = headers::again(&plan.headers, cell) => Err(error),
                _ => {
                    let (cell, header) = (quoted(cell), quoted(&plan.headers[plan.roles[&role]]));
                    Err(Error::new(
                        format!("the position {cell} under {header} is not a number"),
                        "Correct the cell, or remove the line.",
                    ))
                }
            }
        };
        let position = match plan.axes() {
            Some([x, y]) => Some(Point::new(coordinate(x)?, coordinate(y)?)),
            None => None,
        };
        let text = |role: Role| cells[role as usize].map(unguarded).filter(|text| !text.is_empty());
        let mut label = |role: Role| match text(role) {
            None => Ok(None),
            Some(text) if matches!(numbers::parse(text), Ok(None)) => Ok(None),
            Some(text) if text.contains(char::REPLACEMENT_CHARACTER) => Err(Error::new(
                format!("the {} {} is not UTF-8", role.name(), quoted(text)),
                "Save the file as UTF-8.",
            )),
            Some(text) => Ok(self.spellings[role as usize].first(spelled(text))),
        };
        let level = Level { building: label(Role::Building)?, floor: label(Role::Floor)? };
        let truth = Truth { position, level, room: label(Role::Room)? };
        let mut scan = Scan::default();
        scan.tags = Tags {
            id: text(Role::Scan).map(Into::into),
            device: label(Role::Device)?,
            walk: label(Role::Walk)?,
            time: time(text(Role::Date), text(Role::Time)),
            file: None,
        };
        Ok(Observation { scan, truth })
    }
}

/// Text without the apostrophe that keeps a spreadsheet from running it.
pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
}

/// A label in its one spelling, which for a number has no decimal comma.
fn spelled(text: &str) -> Label {
    let pointed = text.replace('\u{2212}', "-").replacen(',', ".", 1);
    survey::label(if pointed.parse::<f64>().is_ok() { &pointed } else { text })
}

/// A time of day comes round again, so it tells scans apart only with its date.
fn time(date: Option<&str>, time: Option<&str>) -> Option<Time> {
    // Unix time, or a date of its own, takes ten characters before any colon.
    let is_of_day = |time: &str| time.find(':').unwrap_or(time.len()) < 10;
    match (date, time) {
        (Some(date), Some(time)) if is_of_day(time) => Some(Time::new(&format!("{date} {time}"))),
        _ => time.or(date).map(Time::new),
    }
}
