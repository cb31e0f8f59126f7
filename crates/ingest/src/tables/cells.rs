//! From the cells of one row to its position and labels.

use std::borrow::Cow;

use survey::{Label, Level, Observation, Point, Scan, Spellings, Tags, Time, Truth};

use super::{Wanted, headers, numbers};
use crate::error::quoted;
use crate::{Error, Role};

/// Far beyond any map's coordinates in millimetres, and far from overflow.
const FARTHEST: f64 = 1e12;

/// The cells of one row that have a role, by role.
pub(crate) type Cells<'a> = [Option<&'a str>; Role::ALL.len()];

/// Remembers how earlier rows spelled their labels.
#[derive(Default)]
pub(crate) struct CellReader {
    spellings: [Spellings; Role::ALL.len()],
    /// The last cell of each role and its label. Most rows repeat it.
    last: [(String, Label); Role::ALL.len()],
}

impl CellReader {
    /// All of a row but its readings.
    pub fn observation(
        &mut self,
        cells: &Cells,
        axes: Option<[Role; 2]>,
        wanted: Wanted,
    ) -> Result<Observation, Error> {
        let coordinate = |role: Role| {
            let cell = cells[role as usize].unwrap_or_default();
            match (numbers::parse(cell), wanted) {
                (Ok(Some(number)), _) if number.abs() < FARTHEST => Ok(Some(number)),
                (Ok(None), Wanted::Mixed | Wanted::Predictions { .. }) | (_, Wanted::Scans) => {
                    Ok(None)
                }
                // GPS may have had no fix.
                (Ok(None), Wanted::Survey) if role >= Role::Lat => Ok(None),
                _ if headers::is_role(cell) => Err(headers::second_header()),
                _ => Err(Error::new(
                    format!(
                        "the position {} under `{}` is not a number",
                        quoted(cell),
                        role.name()
                    ),
                    "Correct the cell, or remove the line.",
                )),
            }
        };
        let position = match axes {
            Some([x, y]) => coordinate(x)?.zip(coordinate(y)?).map(Point::from),
            None => None,
        };
        let text = |role: Role| cells[role as usize].map(unguarded).filter(|text| !text.is_empty());
        let mut label = |role: Role| match text(role) {
            None => Ok(None),
            Some(text) if text == self.last[role as usize].0 => {
                Ok(self.last[role as usize].1.clone())
            }
            Some(text) if matches!(numbers::parse(text), Ok(None)) => Ok(None),
            Some(text) if text.contains(char::REPLACEMENT_CHARACTER) => Err(Error::new(
                format!("the {} {} is not UTF-8", role.name(), quoted(text)),
                "Save the file as UTF-8.",
            )),
            Some(text) => {
                let label = self.spellings[role as usize].first(spelled(text));
                self.last[role as usize] = (text.into(), label.clone());
                Ok(label)
            }
        };
        let level = Level { building: label(Role::Building)?, floor: label(Role::Floor)? };
        let truth = Truth { position, level, room: label(Role::Room)? };
        let mut scan = Scan::default();
        scan.tags = Tags {
            id: text(Role::Scan).map(Into::into),
            device: label(Role::Device)?.map(|name| match store::without_identity_key(&name) {
                Cow::Owned(masked) => masked.into(),
                Cow::Borrowed(_) => name,
            }),
            walk: label(Role::Walk)?,
            time: time(text(Role::Date), text(Role::Time)),
            ..Tags::default()
        };
        Ok(Observation { scan, truth })
    }
}

/// Takes the name of a long table's access point out of a row: its address, or else a beacon's UUID, major
/// and minor.
pub(super) fn take_access_point<'a>(cells: &mut Cells<'a>) -> Option<Cow<'a, str>> {
    let [address, uuid, major, minor] = [Role::Ap, Role::Uuid, Role::Major, Role::Minor]
        .map(|role| cells[role as usize].take().filter(|cell| !cell.is_empty()));
    if let Some(receiver) = cells[Role::Receiver as usize].take() {
        return survey::label(unguarded(receiver)).map(|name| name.to_string().into());
    }
    let is_uuid = |name: &&str| survey::beacon(name).is_some_and(|name| !name.contains(':'));
    if let Some(name) = address.filter(|name| minor.is_none() || !is_uuid(name)) {
        return Some(unguarded(name).into());
    }
    // A column of numbers with a gap in it is saved as 1.0, 2.0.
    let parts: Vec<_> =
        [address.or(uuid), major, minor].into_iter().flatten().filter_map(survey::label).collect();
    (!parts.is_empty()).then(|| parts.join(":").into())
}

/// Text without the apostrophe that keeps a spreadsheet from running it.
fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(text)
}

/// A label in its one spelling, which for a number has no decimal comma.
fn spelled(text: &str) -> Label {
    let pointed = text.replace('\u{2212}', "-").replacen(',', ".", 1);
    survey::label(if pointed.parse::<f64>().is_ok() { &pointed } else { text })
}

/// A time of day comes round again, so it tells scans apart only with its date.
pub(super) fn time(date: Option<&str>, time: Option<&str>) -> Option<Time> {
    // Unix time, or a date of its own, takes ten characters before any colon.
    let is_of_day = |time: &str| time.find(':').unwrap_or(time.len()) < 10;
    match (date, time) {
        (Some(date), Some(time)) if is_of_day(time) => Some(Time::new(&format!("{date} {time}"))),
        _ => time.or(date).map(Time::new),
    }
}
