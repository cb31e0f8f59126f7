//! Wide and long tables. A file is cut into blocks of rows, polars parses each block, and its cells
//! become sparse scans before the next is read.

mod assemble;
mod block;
mod cells;
mod coordinates;
mod delimited;
mod dialect;
mod gathered;
mod headers;
mod markers;
mod matrix;
mod numbers;
mod parquet;
mod plan;
mod readings;
mod roles;

use assemble::Assembler;
pub(crate) use dialect::Dialect;
pub(crate) use markers::{Markers, reading_of};
pub use matrix::{Columns, from_matrix};
pub(crate) use plan::{Plan, Wanted};

use crate::error::quoted;
use crate::source::Content;
use crate::{Error, Options, Source, Table};

pub(crate) fn read(content: Content, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    match content {
        Content::Text(lines) => delimited::read(lines, options, wanted),
        Content::Parquet(bytes) => parquet::read(&bytes, options, wanted),
    }
}

/// Readings in one file and positions in another, row by row.
pub(crate) fn read_pair(
    readings: &Source,
    positions: &Source,
    options: &Options,
) -> Result<Table, Error> {
    let of_readings = Options { columns: None, map: Vec::new(), ..options.clone() };
    let mut table = read(readings.open()?, &of_readings, Wanted::Scans)?;
    let places = positions.open().and_then(|content| read(content, options, Wanted::Positions));
    let places = places.map_err(|error| error.inside(positions))?;
    let (scans, rows) = (table.survey.records.len(), places.survey.records.len());
    if scans != rows {
        let cause = format!("{scans} scans, but {positions} has {rows} positions");
        return Err(Error::new(cause, "The two files must match row by row."));
    }
    for (record, place) in table.survey.records.iter_mut().zip(places.survey.records) {
        let (own, mut tags) = (std::mem::take(&mut record.tags), place.tags);
        if let Some((here, there)) = own
            .scan
            .as_ref()
            .zip(tags.scan.as_ref())
            .filter(|(a, b)| survey::label(a) != survey::label(b))
        {
            let cause = format!(
                "scan {} stands in the row where {positions} has scan {}",
                quoted(here),
                quoted(there)
            );
            return Err(Error::new(cause, "Sort both files by scan."));
        }
        tags.level.building = tags.level.building.or(own.level.building);
        tags.level.floor = tags.level.floor.or(own.level.floor);
        (tags.room, tags.device) = (tags.room.or(own.room), tags.device.or(own.device));
        (tags.time, tags.scan) = (tags.time.or(own.time), tags.scan.or(own.scan));
        (record.position, record.tags) = (place.position, tags);
    }
    (table.survey.frame, table.has_positions) = (places.survey.frame, true);
    table.understood.push(("positions file", positions.to_string()));
    table.understood.extend(places.understood);
    table.notes.extend(places.notes);
    Ok(table)
}
