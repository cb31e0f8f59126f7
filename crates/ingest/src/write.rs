use std::io::{self, Write};

use store::spreadsheet_text;
use survey::{Record, Survey, Tags, Time};

/// Writes a survey in plane coordinates as CSV with a reading in each row, which stays small
/// however many access points there are.
pub fn write_survey(survey: &Survey, output: impl Write) -> io::Result<()> {
    // The csv crate's own conversion would hide that it was a closed pipe, or a full disk.
    write_rows(survey, output).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

fn write_rows(survey: &Survey, output: impl Write) -> csv::Result<()> {
    let mut csv = csv::Writer::from_writer(output);
    // Columns for walks and times only where there are any.
    let is_timed =
        survey.records.iter().any(|r| r.scan.tags.walk.is_some() || r.scan.tags.time.is_some());
    let count = if is_timed { 6 } else { 4 };
    let headers = ["floor", "building", "room", "device", "walk", "time"];
    csv.write_record([&["scan", "x", "y"], &headers[..count], &["ap", "rssi"]].concat())?;
    let has_ids = survey.names_each_scan();
    for (number, Record { scan, position, level, room, .. }) in (1_usize..).zip(&survey.records) {
        let Tags { id, device, walk, time, .. } = &scan.tags;
        let id =
            id.as_deref().filter(|_| has_ids).map_or(number.to_string().into(), spreadsheet_text);
        let numbers = [id.into(), position.x.to_string(), position.y.to_string()];
        let labels = [&level.floor, &level.building, room, device, walk].map(Option::as_deref);
        let labels = labels.into_iter().chain([time.as_ref().map(Time::text)]).take(count);
        let labels: Vec<String> =
            labels.map(|text| spreadsheet_text(text.unwrap_or_default()).into()).collect();
        let mut row = |ap: &str, rssi: &str| {
            csv.write_record(
                numbers
                    .iter()
                    .chain(&labels)
                    .map(String::as_str)
                    .chain([&*spreadsheet_text(ap), rssi]),
            )
        };
        if scan.is_empty() {
            row("", "")?;
        }
        survey.access_points.named(scan).try_for_each(|(ap, dbm)| row(ap, &dbm.to_string()))?;
    }
    Ok(csv.flush()?)
}
