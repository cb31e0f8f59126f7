use std::collections::HashMap;

use polars::prelude::{Column, DataType, StringChunked};
use survey::{Observation, ScanBuilder};

use super::block::{self, Block};
use super::cells::{CellReader, Cells, take_access_point, time};
use super::numbers::Marks;
use super::row_kind::RowKind;
use super::{Plan, Wanted, headers, joining, packets, summaries, wigle};
use crate::error::quoted;
use crate::table::{SENSED, STATED, Sensed};
use crate::{Error, Options, Role, Table, limits};

/// A long table may have this many parts for each scan that it may have.
const PARTS_PER_SCAN: usize = 10;

/// The part of a scan that a row adds to, and in a long table its access point.
type Target = Option<(usize, Option<u32>)>;

/// Turns blocks of rows into scans.
pub(super) struct Assembler {
    pub plan: Plan,
    /// The file's word for "not heard".
    pub word: Option<String>,
    wanted: Wanted,
    options: Options,
    builder: ScanBuilder,
    cells: CellReader,
    marks: Marks,
    /// Each row of a wide table, or the rows of a long one that have all but their readings in common.
    parts: Vec<Observation>,
    /// Each part's first line.
    lines: Vec<u64>,
    /// The latest part with each text in its cells, and the part of the row before.
    by_text: HashMap<String, usize>,
    previous: usize,
    /// For each access point, the last part that heard it.
    last_heard: HashMap<u32, usize>,
    rows: usize,
    unwanted: usize,
    table: Table,
}

impl Assembler {
    pub fn new(plan: Plan, wanted: Wanted, options: &Options) -> Self {
        let (cells, marks, parts, lines, by_text, previous, last_heard, rows, unwanted, table) =
            Default::default();
        let word = options.missing_word.clone();
        let builder = ScanBuilder::new(options.markers());
        Self {
            plan,
            word,
            wanted,
            options: options.clone(),
            builder,
            cells,
            marks,
            parts,
            lines,
            by_text,
            previous,
            last_heard,
            rows,
            unwanted,
            table,
        }
    }

    pub fn add(&mut self, block: &Block) -> Result<(), Error> {
        let (values, labels): (Vec<_>, Vec<_>) =
            block.columns.iter().partition(|(column, _)| self.plan.holds_values(*column));
        let targets = self.targets(&labels, &block.lines)?;
        let slots = self.plan.slot_access_points(&labels)?;
        let Self { plan, builder, word, .. } = self;
        builder.skip(block.hundreds, block.empty);
        for cells in block.picked.chunk_by(|a, b| a.0 == b.0) {
            targets[cells[0].0 as usize].inspect(|&(part, _)| builder.reserve(part, cells.len()));
        }
        let mut add =
            |row: usize, column: usize, column_ap: Option<u32>, value: Result<f32, Error>| {
                let Some((part, named)) = targets[row] else { return Ok(()) };
                let ap = column_ap.or(named);
                match value.and_then(|value| Ok(builder.add(part, ap, value)?)) {
                    Ok(true) if ap.is_none() => Err(Error::new(
                        "a reading without an access point",
                        "Fill in the address, or remove the line.",
                    )),
                    added => {
                        added.map(drop).map_err(|error| block::under(&plan.headers[column], error))
                    }
                }
                .map_err(|error| error.at(block.lines[row]))
            };
        let aps: Vec<_> =
            (0..plan.headers.len()).map(|column| plan.readings.get(&column).copied()).collect();
        for &(row, column, value) in &block.picked {
            add(row as usize, column as usize, aps[column as usize], Ok(value))?;
        }
        for (column, values) in values {
            let slot = slots.get(column);
            let ap = |row: usize| slot.map_or(aps[*column], |named| named[row]);
            if values.dtype().is_primitive_numeric() {
                for (row, value) in values.cast(&DataType::Float32)?.f32()?.iter().enumerate() {
                    add(row, *column, ap(row), Ok(value.unwrap_or(f32::NAN)))?;
                }
            } else {
                for (row, cell) in block::text(values)?.iter().enumerate() {
                    add(
                        row,
                        *column,
                        ap(row),
                        block::value(cell.unwrap_or_default(), word.as_deref(), &plan.headers),
                    )?;
                }
            }
        }
        self.rows += targets.len();
        let (scans, readings) = match self.plan.is_long() || self.wanted == Wanted::Motion {
            true => (self.parts.len().max(self.table.sensed.len()) / PARTS_PER_SCAN, self.rows),
            false => (self.parts.len(), self.builder.readings()),
        };
        limits::check(scans, self.plan.access_points.len(), readings)
    }

    fn targets(
        &mut self,
        labels: &[&(usize, Column)],
        lines: &[u64],
    ) -> Result<Vec<Target>, Error> {
        let texts = labels.iter().map(|(column, cells)| Ok((*column, block::text(cells)?)));
        let texts: HashMap<usize, StringChunked> = texts.collect::<Result<_, Error>>()?;
        let roles: Vec<_> = self
            .plan
            .roles
            .iter()
            .filter_map(|(&role, column)| Some((role, texts.get(column)?)))
            .collect();
        let mut targets = Vec::with_capacity(lines.len());
        let mut before = None;
        for (row, &line) in lines.iter().enumerate() {
            let mut cells = Cells::default();
            for (role, text) in &roles {
                cells[*role as usize] = text.get(row).map(str::trim);
                if cells[*role as usize].is_some_and(|cell| cell.len() > limits::CELL) {
                    let what = format!("bytes in the `{}` of a row", role.name());
                    return Err(Error::over(limits::CELL, &what).at(line));
                }
            }
            let other =
                |name: &str| texts.get(self.plan.others.get(name)?)?.get(row).map(str::trim);
            if let Wanted::Predictions { .. } = self.wanted {
                self.table.stated.push(STATED.map(|name| other(name).map(Into::into)));
            } else if self.wanted == Wanted::Motion {
                let mut values = [f32::NAN; SENSED.len()];
                for (value, name) in values.iter_mut().zip(SENSED) {
                    *value =
                        block::value(other(name).unwrap_or_default(), None, &self.plan.headers)
                            .map_err(|error| block::under(name, error).at(line))?;
                }
                // Rows are many and their labels seldom change, so a scan for each would be most of the memory.
                let [date, clock] = [Role::Date, Role::Time]
                    .map(|role| cells[role as usize].take().filter(|cell| !cell.is_empty()));
                if before.replace(cells) != Some(cells) {
                    self.previous =
                        self.part_of(&cells, line, true).map_err(|error| error.at(line))?;
                }
                self.table.sensed.push(Sensed {
                    line,
                    labels: self.previous,
                    time: time(date, clock),
                    values,
                });
                targets.push(None);
                continue;
            } else if wigle::is_unwanted(other) {
                self.unwanted += 1;
                targets.push(None);
                continue;
            }
            let ap = take_access_point(&mut cells).map(|name| self.plan.access_points.add(&name));
            if self.plan.has_packets() || !(self.plan.is_long() && before == Some(cells)) {
                self.previous =
                    self.part_of(&cells, line, false).map_err(|error| error.at(line))?;
            }
            // Without ids, a scan may end when an address comes again.
            if let Some(ap) = ap.filter(|_| !self.plan.has(Role::Scan) && !self.plan.has_packets())
            {
                if self.last_heard.get(&ap) == Some(&self.previous) {
                    self.previous = self.part_of(&cells, line, true)?;
                }
                self.last_heard.insert(ap, self.previous);
            }
            before = Some(cells);
            targets.push(Some((self.previous, ap)));
        }
        Ok(targets)
    }

    fn part_of(&mut self, cells: &Cells, line: u64, is_new: bool) -> Result<usize, Error> {
        let new = self.parts.len();
        if self.plan.is_long() && !self.plan.has_packets() {
            let id = cells[Role::Scan as usize].filter(|id| !id.is_empty());
            if self.plan.has(Role::Scan) && id.is_none() {
                return Err(Error::new("the row names no scan", "Fill in the scan's id."));
            }
            // An id without a time that comes again after others may be another visit's, so it begins a part.
            let is_open =
                |&part: &usize| part == self.previous || id.is_none() || self.plan.has(Role::Time);
            let text = cells.map(Option::unwrap_or_default).join("\n");
            if let Some(part) =
                self.by_text.get(&text).copied().filter(|part| !is_new && is_open(part))
            {
                return Ok(part);
            }
            self.by_text.insert(text, new);
        }
        let axes = self.plan.axes();
        for role in axes.into_iter().flatten() {
            self.marks.watch(cells[role as usize].unwrap_or_default(), line);
        }
        // Receivers hear other devices too, and nobody knows where those are.
        let is_mixed = self.plan.has_packets() && self.wanted == Wanted::Survey;
        let wanted = if is_mixed { Wanted::Mixed } else { self.wanted };
        self.parts.push(self.cells.observation(cells, axes, wanted)?);
        self.lines.push(line);
        Ok(self.builder.begin_scan())
    }

    /// `empty_rows` are the lines that held separators only.
    pub fn finish(self, commas_separate_cells: bool, empty_rows: &[u64]) -> Result<Table, Error> {
        let Self { plan, wanted, options, mut parts, mut lines, mut table, .. } = self;
        let mut built = self.builder.finish();
        if wanted.has_readings() {
            built.doubt.map_or(Ok(()), Err)?;
            table
                .understood
                .extend([("readings", plan.describe_readings()), ("not heard", built.description)]);
        }
        table.understood.extend(
            plan.roles.iter().map(|(role, &column)| (role.name(), quoted(&plan.headers[column]))),
        );
        for (part, mut scan) in parts.iter_mut().zip(built.scans) {
            scan.tags = std::mem::take(&mut part.scan.tags);
            part.scan = scan;
        }
        // In a table of readings alone, an empty row is a scan that heard nothing, unless the file
        // has its own way of saying so.
        let (empty, marked) = built.unheard;
        if marked > 0 && empty == (empty_rows.len() * plan.readings.len()) as u64 {
            let mut is_empty = lines.iter().map(|line| empty_rows.binary_search(line).is_ok());
            parts.retain(|_| is_empty.next() == Some(false));
            table.note("empty rows, not taken for scans", empty_rows.len());
        }
        table.recording.observations = parts;
        let time = plan.roles.get(&Role::Time);
        table.settle_times(time.and_then(|&column| headers::per_second(&plan.headers[column])));
        match RowKind::of(&table.recording.observations, &plan, &options) {
            RowKind::Packet => {
                packets::into_scans(&mut table, &mut lines, &plan, wanted, &options)?
            }
            RowKind::Part => built.repeats += joining::join(&mut table, &mut lines, &plan)?,
            RowKind::Scan => {
                plan.check_joined(&table.recording, built.repeats)?;
                let dropped = summaries::drop_last(&mut table.recording.observations);
                table.note(
                    "last rows that are the mean, the least or the most of the others, not read",
                    dropped,
                );
            }
        }
        if let (Wanted::Survey | Wanted::Mixed | Wanted::Positions, Some(axes)) =
            (wanted, plan.axes())
        {
            table.decimal_mark = self.marks.finish(commas_separate_cells)?;
            table.unit = plan.unit(axes)?;
            table.settle_positions(axes, &lines, wanted)?;
        } else if wanted == Wanted::Scans {
            // Scans to locate have their positions read only to tell them apart.
            table.recording.observations.iter_mut().for_each(|scan| scan.truth.position = None);
        } else {
            self.marks.finish(commas_separate_cells)?;
            table.unit = plan.axes().map(|axes| plan.unit(axes)).transpose()?.flatten();
        }
        table.note(
            "readings left out because their address stands again in the scan with a stronger one",
            built.repeats,
        );
        table.note(
            "columns joined to another of the same address",
            plan.readings.len().saturating_sub(plan.access_points.len()),
        );
        table.note(
            "rows left out because they are not Wi-Fi, or opt out with _nomap",
            self.unwanted,
        );
        table.notes.extend(plan.note());
        table.is_wide = !plan.readings.is_empty();
        table.recording.missing = built.marker;
        table.recording.access_points = plan.access_points;
        Ok(table)
    }
}
