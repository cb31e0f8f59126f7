use std::collections::HashMap;

use polars::prelude::StringChunked;
use survey::{Label, Level, Point, Record, Spellings, Tags};

use super::block::{Block, text};
use super::numbers::{self, Marks};
use super::{Markers, Plan, Wanted, coordinates};
use crate::error::{listed, quoted};
use crate::{Error, Role, Table, limits};

/// Far beyond any map's coordinates in millimetres, and far from overflow.
const FARTHEST: f64 = 1e12;

/// Turns blocks of rows into scans.
pub(super) struct Assembler {
    pub plan: Plan,
    wanted: Wanted,
    markers: Markers,
    marks: Marks,
    /// For each scan: all but its readings, its first line, and its readings.
    records: Vec<Record>,
    lines: Vec<u64>,
    heard: Vec<Vec<(u32, f32)>>,
    readings: usize,
    /// A long table's scans, by what their rows have in common.
    scans: HashMap<String, usize>,
    /// The labels of each role.
    spellings: [Spellings; Role::ALL.len()],
}

/// The cells of one row that have a role, by role.
type Cells<'a> = [Option<&'a str>; Role::ALL.len()];

impl Assembler {
    pub fn new(plan: Plan, wanted: Wanted, missing: Option<f32>) -> Self {
        Self {
            plan,
            wanted,
            markers: Markers::new(missing),
            marks: Marks::default(),
            records: Vec::new(),
            lines: Vec::new(),
            heard: Vec::new(),
            readings: 0,
            scans: HashMap::new(),
            spellings: Default::default(),
        }
    }

    pub fn add(&mut self, block: &Block) -> Result<(), Error> {
        let texts = block.labels.iter().map(|(role, column)| Ok((*role, text(column)?)));
        let texts: Vec<(Role, StringChunked)> = texts.collect::<Result<_, Error>>()?;
        // The scan of each row, and in a long table its access point.
        let mut targets: Vec<(usize, Option<u32>)> = Vec::with_capacity(block.lines.len());
        let mut previous = None;
        for (row, &line) in block.lines.iter().enumerate() {
            let mut cells = Cells::default();
            texts
                .iter()
                .for_each(|(role, text)| cells[*role as usize] = text.get(row).map(str::trim));
            let ap = cells[Role::Ap as usize].take().filter(|name| !name.is_empty());
            let scan = match previous {
                Some((scan, same)) if self.plan.is_long() && same == cells => scan,
                _ => self.scan_of(&cells, line).map_err(|error| error.at(line))?,
            };
            previous = Some((scan, cells));
            targets.push((scan, ap.map(|name| self.plan.access_points.add(unguarded(name)))));
        }

        let Self { plan, markers, heard, readings, .. } = self;
        let mut nameless = None;
        block.readings(&plan.headers, markers, |row, column, dbm| {
            let (scan, named) = targets[row];
            match plan.readings.binary_search(&column).ok().map(|ap| ap as u32).or(named) {
                Some(ap) => heard[scan].push((ap, dbm)),
                None => nameless = nameless.or(Some(block.lines[row])),
            }
            *readings += 1;
        })?;
        markers.settle(heard);
        match nameless {
            Some(line) => Err(Error::new(
                "a reading without an access point",
                "Fill in the address, or remove the line.",
            )
            .at(line)),
            None if *readings > limits::READINGS => Err(Error::over(limits::READINGS, "readings")),
            None if plan.access_points.len() > limits::COLUMNS => {
                Err(Error::over(limits::COLUMNS, "access points"))
            }
            None => Ok(()),
        }
    }

    /// The scan that a row belongs to, which in a wide table is always a new one.
    fn scan_of(&mut self, cells: &Cells, line: u64) -> Result<usize, Error> {
        let record = Record {
            position: self.position(cells, line)?,
            tags: self.tags(cells)?,
            ..Record::default()
        };
        let mut scan = self.records.len();
        if self.plan.is_long() {
            let Record { position, tags, .. } = &record;
            let key = match &tags.scan {
                Some(id) => id.to_string(),
                None if self.plan.roles.contains_key(&Role::Scan) => {
                    return Err(Error::new("the row names no scan", "Fill in the scan's id."));
                }
                None => format!("{:?}", (position, &tags.level, &tags.device, &tags.time)),
            };
            scan = *self.scans.entry(key).or_insert(scan);
        }
        match self.records.get(scan) {
            Some(first)
                if (first.place(), &first.tags.device) != (record.place(), &record.tags.device) =>
            {
                let id = quoted(record.tags.scan.as_deref().unwrap_or_default());
                let cause = format!(
                    "scan {id} has another place or device here than on line {}",
                    self.lines[scan]
                );
                return Err(Error::new(
                    cause,
                    "Give each scan an id of its own, or remove the column of ids.",
                ));
            }
            Some(_) => {}
            None if scan >= limits::SCANS => return Err(Error::over(limits::SCANS, "scans")),
            None => {
                self.records.push(record);
                self.lines.push(line);
                self.heard.push(Vec::new());
            }
        }
        Ok(scan)
    }

    fn position(&mut self, cells: &Cells, line: u64) -> Result<Point, Error> {
        let Some(axes) = self.plan.axes() else { return Ok(Point::default()) };
        let [x, y] = axes.map(|role| {
            let cell = cells[role as usize].unwrap_or_default();
            self.marks.watch(cell, line);
            match numbers::parse(cell) {
                Ok(Some(number)) if number.abs() < FARTHEST => Ok(number),
                _ if self.wanted == Wanted::Scans => Ok(0.0),
                _ => {
                    let (cell, header) =
                        (quoted(cell), quoted(&self.plan.headers[self.plan.roles[&role]]));
                    Err(Error::new(
                        format!("the position {cell} under {header} is not a number"),
                        "Correct the cell, or remove the line.",
                    ))
                }
            }
        });
        Ok(Point::new(x?, y?))
    }

    fn tags(&mut self, cells: &Cells) -> Result<Tags, Error> {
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
        Ok(Tags {
            level: Level { building: label(Role::Building)?, floor: label(Role::Floor)? },
            room: label(Role::Room)?,
            device: label(Role::Device)?,
            time: text(Role::Time).map(Into::into),
            scan: text(Role::Scan).map(Into::into),
        })
    }

    /// `empty_rows` are the lines that held separators only.
    pub fn finish(
        mut self,
        commas_separate_cells: bool,
        empty_rows: &[u64],
    ) -> Result<Table, Error> {
        let mut table = Table {
            has_positions: self.wanted != Wanted::Scans && self.plan.axes().is_some(),
            ..Table::default()
        };
        let Self { ref plan, ref mut markers, ref mut records, ref mut heard, .. } = self;
        if self.wanted != Wanted::Positions {
            let layout = match plan
                .readings
                .iter()
                .map(|&column| &plan.headers[column])
                .collect::<Vec<_>>()[..]
            {
                [] if plan.roles.contains_key(&Role::Scan) => {
                    "one in each row; a scan is the rows with one id".into()
                }
                [] => "one in each row; a scan is the rows with one device, time and place".into(),
                [only] => format!("the column {}", quoted(only)),
                [first, .., last] => format!(
                    "{} columns, {} to {}",
                    plan.readings.len(),
                    quoted(first),
                    quoted(last)
                ),
            };
            table.understood.extend([("readings", layout), ("not heard", markers.finish(heard)?)]);
        }
        // A time that differs from reading to reading would make a scan of each.
        let guessed = plan.is_long() && !plan.roles.contains_key(&Role::Scan);
        if guessed
            && records.len() > 2
            && plan.access_points.len() > 2
            && heard.iter().all(|readings| readings.len() <= 1)
        {
            return Err(Error::new(
                "no two rows belong to one scan",
                "Name the column that the readings of a scan share with --map scan=HEADER.",
            ));
        }
        let mut repeats = 0;
        for (record, heard) in records.iter_mut().zip(heard) {
            repeats += heard.len();
            record.scan = std::mem::take(heard).into_iter().collect();
            repeats -= record.scan.readings().len();
        }
        if repeats > 0 {
            table.notes.push(format!("{repeats} readings repeat an address within a scan, and the strongest counts. If they are separate scans, name the column that tells them apart with --map scan=HEADER"));
        }
        table.understood.extend(
            plan.roles.iter().map(|(role, &column)| (role.name(), quoted(&plan.headers[column]))),
        );
        if let Some(axes) = plan.axes().filter(|_| table.has_positions) {
            self.marks.finish(commas_separate_cells)?;
            let (frame, finding) = coordinates::settle(axes, records, &self.lines)?;
            table.survey.frame = frame;
            table.understood.push(("positions", finding));
        }
        // In a table of readings alone, an empty row is a scan that heard nothing, unless the file
        // has its own way of saying so.
        if markers.marked > 0 && markers.empty == (empty_rows.len() * plan.readings.len()) as u64 {
            let mut lines = self.lines.iter();
            records.retain(|_| {
                lines.next().is_some_and(|line| empty_rows.binary_search(line).is_err())
            });
            table.notes.extend((!empty_rows.is_empty()).then(|| {
                format!(
                    "empty rows, not taken for scans: {}, from line {}",
                    empty_rows.len(),
                    empty_rows[0]
                )
            }));
        }
        table.missing = markers.missing;
        if !plan.ignored.is_empty() {
            table.notes.push(format!("columns that are not read: {}", listed(&plan.ignored)));
        }
        table.survey.access_points = self.plan.access_points;
        table.survey.records = self.records;
        Ok(table)
    }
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
