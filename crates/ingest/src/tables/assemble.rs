use std::collections::HashMap;

use polars::prelude::StringChunked;
use survey::{Observation, ScanBuilder, Time};

use super::block::{Block, text};
use super::cells::{CellReader, Cells, unguarded};
use super::{Plan, Wanted, coordinates};
use crate::error::quoted;
use crate::{Error, Options, Role, Table, limits};

/// Turns blocks of rows into scans.
pub(super) struct Assembler {
    pub plan: Plan,
    wanted: Wanted,
    builder: ScanBuilder,
    /// The file's word for "not heard".
    word: Option<String>,
    cells: CellReader,
    /// For each scan: all but its readings, and its first line.
    observations: Vec<Observation>,
    lines: Vec<u64>,
    readings: usize,
    /// A long table's scans, by what their rows have in common.
    scans: HashMap<String, usize>,
}

impl Assembler {
    pub fn new(plan: Plan, wanted: Wanted, options: &Options) -> Self {
        Self {
            plan,
            wanted,
            builder: ScanBuilder::new(options.markers()),
            word: options.missing_word.clone(),
            cells: CellReader::default(),
            observations: Vec::new(),
            lines: Vec::new(),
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

        let Self { plan, builder, word, readings, .. } = self;
        let mut nameless = None;
        builder.skip(block.hundreds, block.empty);
        block.readings(&plan.headers, word.as_deref(), |row, column, value| {
            let (scan, named) = targets[row];
            let ap = plan.readings.binary_search(&column).ok().map(|ap| ap as u32).or(named);
            if builder.add(scan, ap, value)? && ap.is_none() {
                nameless = nameless.or(Some(block.lines[row]));
            }
            Ok(())
        })?;
        *readings = if plan.is_long() { *readings + targets.len() } else { builder.readings() };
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
        let new = self.cells.observation(&self.plan, self.wanted, cells, line)?;
        let (mut scan, Observation { scan: survey::Scan { tags, .. }, truth }) =
            (self.observations.len(), &new);
        if self.plan.is_long() {
            let time = tags.time.as_ref().map(Time::text);
            let key = match &tags.id {
                Some(id) => id.to_string(),
                None if self.plan.roles.contains_key(&Role::Scan) => {
                    return Err(Error::new("the row names no scan", "Fill in the scan's id."));
                }
                None => {
                    format!("{:?}", (truth.position, &truth.level, &tags.device, &tags.walk, time))
                }
            };
            scan = *self.scans.entry(key).or_insert(scan);
        }
        match self.observations.get(scan) {
            Some(first)
                if (first.truth.position, &first.truth.level, &first.scan.tags.device)
                    != (truth.position, &truth.level, &tags.device) =>
            {
                let id = quoted(tags.id.as_deref().unwrap_or_default());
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
                self.observations.push(new);
                self.lines.push(line);
                self.builder.begin_scan();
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
        let (mut table, built) = (Table::default(), self.builder.finish());
        let (plan, observations) = (&self.plan, &mut self.observations);
        if self.wanted != Wanted::Positions {
            built.doubt.map_or(Ok(()), Err)?;
            table.understood.push(("readings", plan.describe_readings()));
            table.understood.push(("not heard", built.description));
        }
        // A time that differs from reading to reading would make a scan of each.
        let guessed = plan.is_long() && !plan.roles.contains_key(&Role::Scan);
        if guessed
            && observations.len() > 2
            && plan.access_points.len() > 2
            && built.repeats == 0
            && built.scans.iter().all(|scan| scan.readings().len() <= 1)
        {
            return Err(Error::new(
                "no two rows belong to one scan: each has a time or a place of its own",
                "Name the column that the readings of a scan share with --map scan=HEADER, or add one called `scan`.",
            ));
        }
        for (observation, mut scan) in observations.iter_mut().zip(built.scans) {
            scan.tags = std::mem::take(&mut observation.scan.tags);
            observation.scan = scan;
            // Scans to locate may have positions only to tell them apart.
            observation.truth.position.take_if(|_| self.wanted == Wanted::Scans);
        }
        if let repeats @ 1.. = built.repeats {
            table.notes.push(format!("{repeats} readings repeat an address within a scan, and the strongest counts. If they are separate scans, name the column that tells them apart with --map scan=HEADER"));
        }
        table.understood.extend(
            plan.roles.iter().map(|(role, &column)| (role.name(), quoted(&plan.headers[column]))),
        );
        if let Some(axes) = plan.axes().filter(|_| self.wanted != Wanted::Scans) {
            table.decimal_mark = self.cells.marks.finish(commas_separate_cells)?;
            let mut positions: Vec<_> =
                observations.iter_mut().filter_map(|o| o.truth.position.as_mut()).collect();
            let (frame, finding) = coordinates::settle(axes, &mut positions, &self.lines)?;
            (table.recording.frame, table.unit) = (frame, plan.unit(axes)?);
            table.understood.push(("positions", finding));
        }
        // In a table of readings alone, an empty row is a scan that heard nothing, unless the file
        // has its own way of saying so.
        let (empty, marked) = built.unheard;
        if marked > 0 && empty == (empty_rows.len() * plan.readings.len()) as u64 {
            let mut lines = self.lines.iter();
            observations.retain(|_| {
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
        table.missing = built.marker;
        table.notes.extend(plan.note());
        table.recording.access_points = self.plan.access_points;
        table.recording.observations = self.observations;
        table.settle_times();
        Ok(table)
    }
}
