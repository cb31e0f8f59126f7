use std::io::{self, Write};

use store::spreadsheet_text;
use survey::{Label, Record, Survey};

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
    csv.write_record(["scan", "x", "y", "floor", "building", "room", "device", "ap", "rssi"])?;
    let text = |label: &Label| spreadsheet_text(label.as_deref().unwrap_or_default()).into_owned();
    for (number, Record { scan, position, tags }) in (1..).zip(&survey.records) {
        let numbers = [f64::from(number), position.x, position.y].map(|number| number.to_string());
        let labels = [&tags.level.floor, &tags.level.building, &tags.room, &tags.device].map(text);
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
        survey.named(scan).try_for_each(|(ap, dbm)| row(ap, &dbm.to_string()))?;
    }
    Ok(csv.flush()?)
}
