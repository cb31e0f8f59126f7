use survey::Record;

use super::{Wanted, read};
use crate::error::quoted;
use crate::{Error, Options, Source, Table};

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
    if is_reordered(&table.survey.records, &places.survey.records) {
        let cause = format!("{positions} has the same times, but in another order");
        return Err(Error::new(cause, "Sort both files by time."));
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
    (table.survey.frame, table.unit, table.has_positions) =
        (places.survey.frame, places.unit, true);
    table.understood.push(("positions file", positions.to_string()));
    table.understood.extend(places.understood);
    table.notes.extend(places.notes.iter().map(|note| format!("in {positions}, {note}")));
    Ok(table)
}

/// Whether two files have the same times in another order. Times that merely differ may come from
/// two clocks.
fn is_reordered(scans: &[Record], places: &[Record]) -> bool {
    let [mut ours, mut theirs] =
        [scans, places].map(|all| all.iter().map(|r| r.tags.time.clone()).collect::<Vec<_>>());
    if ours == theirs {
        return false;
    }
    ours.sort_unstable();
    theirs.sort_unstable();
    ours == theirs
}
