use survey::{Recording, Time};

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
    let scans = table.recording.scans().len();
    let rows = places.recording.scans().len();
    if scans != rows {
        let cause = format!("{scans} scans, but {positions} has {rows} positions");
        return Err(Error::new(cause, "The two files must match row by row."));
    }
    if is_reordered(&table.recording, &places.recording) {
        let cause = format!("{positions} has the same times, but in another order");
        return Err(Error::new(cause, "Sort both files by time."));
    }
    for (observation, place) in
        table.recording.observations.iter_mut().zip(places.recording.observations)
    {
        let given = std::mem::take(&mut observation.scan.tags);
        let mut tags = place.scan.tags;
        if let Some((here, there)) = given
            .id
            .as_ref()
            .zip(tags.id.as_ref())
            .filter(|(a, b)| survey::label(a) != survey::label(b))
        {
            let cause = format!(
                "scan {} stands in the row where {positions} has scan {}",
                quoted(here),
                quoted(there)
            );
            return Err(Error::new(cause, "Sort both files by scan."));
        }
        (tags.device, tags.walk) = (tags.device.or(given.device), tags.walk.or(given.walk));
        (tags.time, tags.id) = (tags.time.or(given.time), tags.id.or(given.id));
        let given = std::mem::take(&mut observation.truth);
        let mut truth = place.truth;
        truth.level.building = truth.level.building.or(given.level.building);
        truth.level.floor = truth.level.floor.or(given.level.floor);
        truth.room = truth.room.or(given.room);
        (observation.scan.tags, observation.truth) = (tags, truth);
    }
    (table.recording.frame, table.unit) = (places.recording.frame, places.unit);
    table.understood.push(("positions file", positions.to_string()));
    table.understood.extend(places.understood);
    table.notes.extend(places.notes.iter().map(|note| format!("in {positions}, {note}")));
    Ok(table)
}

/// Whether two files have the same times in another order. Times that merely differ may come from
/// two clocks.
fn is_reordered(scans: &Recording, places: &Recording) -> bool {
    let [mut ours, mut theirs] = [scans, places].map(|all| {
        all.scans().map(|scan| scan.tags.time.as_ref().map(Time::text)).collect::<Vec<_>>()
    });
    if ours == theirs {
        return false;
    }
    ours.sort_unstable();
    theirs.sort_unstable();
    ours == theirs
}
