use std::collections::HashMap;

use polars::prelude::StringChunked;
use survey::Record;

use super::block::{Block, text};
use super::cells::{CellReader, Cells, unguarded};
use super::{Markers, Plan, Wanted, coordinates};
use crate::error::quoted;
use crate::{Error, Options, Role, Table, limits};

/// Turns blocks of rows into scans.
pub(super) struct Assembler {
    pub plan: Plan,
    wanted: Wanted,
    markers: Markers,
    cells: CellReader,
    /// For each scan: all but its readings, its first line, and its readings.
    records: Vec<Record>,
    lines: Vec<u64>,
    heard: Vec<Vec<(u32, f32)>>,
    readings: usize,
    /// A long table's scans, by what their rows have in common.
    scans: HashMap<String, usize>,
}

impl Assembler {
    pub fn new(plan: Plan, wanted: Wanted, options: &Options) -> Self {
        Self {
            plan,
            wanted,
            markers: Markers::new(options),
            cells: CellReader::default(),
            records: Vec::new(),
            lines: Vec::new(),
            heard: Vec::new(),
            readings: 0,
            scans: HashMap::new(),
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
            for (role, text) in &texts {
                let cell = text.get(row);
                if cell.is_some_and(|cell| cell.len() > limits::CELL) {
                    let what = format!("bytes in the `{}` of a row", role.name());
                    return Err(Error::over(limits::CELL, &what).at(line));
                }
                cells[*role as usize] = cell.map(str::trim);
            }
            let ap = cells[Role::Ap as usize].take().filter(|name| !name.is_empty());
            let scan = match previous {
                Some((scan, same)) if self.plan.is_long() && same == cells => scan,
                _ => self.scan_of(&cells, line).map_err(|error| error.at(line))?,
            };
            previous = Some((scan, cells));
            targets.push((scan, ap.map(|name| self.plan.access_points.add(unguarded(name)))));
        }

        let Self { plan, markers, heard, readings, .. } = self;
        let (mut nameless, mut count) = (None, 0);
        block.readings(&plan.headers, markers, |row, column, dbm| {
            let (scan, named) = targets[row];
            match plan.readings.binary_search(&column).ok().map(|ap| ap as u32).or(named) {
                Some(ap) => heard[scan].push((ap, dbm)),
                None => nameless = nameless.or(Some(block.lines[row])),
            }
            count += 1;
        })?;
        *readings += if plan.is_long() { targets.len() } else { count };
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
        let record = self.cells.record(&self.plan, self.wanted, cells, line)?;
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
            table.understood.push(("readings", plan.describe_readings()));
            table.understood.push(("not heard", markers.finish(heard)?));
        }
        // A time that differs from reading to reading would make a scan of each.
        let guessed = plan.is_long() && !plan.roles.contains_key(&Role::Scan);
        if guessed
            && records.len() > 2
            && plan.access_points.len() > 2
            && heard.iter().all(|readings| readings.len() <= 1)
        {
            return Err(Error::new(
                "no two rows belong to one scan: each has a time or a place of its own",
                "Name the column that the readings of a scan share with --map scan=HEADER, or add one called `scan`.",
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
            table.decimal_mark = self.cells.marks.finish(commas_separate_cells)?;
            let (frame, finding) = coordinates::settle(axes, records, &self.lines)?;
            (table.survey.frame, table.unit) = (frame, plan.unit(axes)?);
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
        table.notes.extend(plan.note());
        table.survey.access_points = self.plan.access_points;
        table.survey.records = self.records;
        Ok(table)
    }
}
