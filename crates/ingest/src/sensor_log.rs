//! The log of the Android app GetSensorData. Its `POSI` lines mark where the walker was, and a scan lies between two
//! of them by its time.

use crate::lines::{Line, Lines};
use crate::source::Content;
use crate::tables::{self, Wanted, parse_number};
use crate::{Error, Options, Table, limits};

/// The lines of one scan are written within so many seconds.
const ONE_SCAN: f64 = 0.5;

struct Mark {
    seconds: f64,
    degrees: [f64; 2],
    floor_and_building: [String; 2],
}

pub(crate) fn recognise(lines: &mut Lines) -> Result<bool, Error> {
    let is_ours = |line: &Line| {
        let text = line.text.trim_start_matches(['%', ' ']);
        ["WIFI;", "POSI;", "ACCE;"].iter().any(|kind| text.starts_with(kind))
    };
    Ok(lines.peek(limits::TITLE)?.iter().filter(|line| is_ours(line)).count() > 1)
}

pub(crate) fn read(mut lines: Lines, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    let mut marks = Vec::new();
    let mut readings = Vec::new();
    let mut scanned = f64::NEG_INFINITY;
    while let Some(Line { number: line, text }) = lines.next()? {
        let broken = || Error::new("this line of the log cannot be read", "Remove it.").at(line);
        let number = |cell: &str| parse_number(cell).ok().flatten().ok_or_else(broken);
        match text.trim().split(';').collect::<Vec<_>>()[..] {
            ["POSI", seconds, _, lat, lon, floor, building] => marks.push(Mark {
                seconds: number(seconds)?,
                degrees: [number(lat)?, number(lon)?],
                floor_and_building: [floor.into(), building.into()],
            }),
            // Later versions write the frequency after the address.
            ["WIFI", seconds, _, network, ref between @ .., dbm] => {
                let address = between
                    .iter()
                    .rev()
                    .find_map(|cell| survey::address(cell))
                    .ok_or_else(broken)?;
                if (number(seconds)? - scanned).abs() > ONE_SCAN {
                    scanned = number(seconds)?;
                }
                readings.extend(
                    (!survey::opts_out(network)).then(|| (line, scanned, address, dbm.to_owned())),
                );
                limits::check(0, 0, readings.len())?;
            }
            ["POSI" | "WIFI", ..] => return Err(broken()),
            _ => {}
        }
    }
    marks.sort_by(|a: &Mark, b| a.seconds.total_cmp(&b.seconds));

    let is_placed = !marks.is_empty() && wanted != Wanted::Scans;
    let header = ["time", "ap", "rssi", "lat", "lon", "floor", "building"];
    let mut rows = vec![Line::of_cells(1, &header[..if is_placed { 7 } else { 3 }])];
    let all = readings.len();
    for (line, seconds, address, dbm) in readings {
        let place = if is_placed { place(&marks, seconds) } else { Some(Vec::new()) };
        let row =
            |place| Line::of_cells(line, [vec![seconds.to_string(), address, dbm], place].concat());
        rows.extend(place.map(row));
    }
    let left_out = all + 1 - rows.len();
    let mut table = tables::read(Content::Text(Lines::of(rows)), options, wanted)?;
    table.understood[0].1 = "a log of GetSensorData".into();
    table.note("readings left out because they are not between two marks of one floor", left_out);
    Ok(table)
}

fn place(marks: &[Mark], seconds: f64) -> Option<Vec<String>> {
    let next = marks.partition_point(|mark| mark.seconds < seconds);
    let to = marks.get(next)?;
    let from = if to.seconds == seconds { to } else { &marks[next.checked_sub(1)?] };
    let share = (seconds - from.seconds) / (to.seconds - from.seconds).max(f64::MIN_POSITIVE);
    let degrees =
        [0, 1].map(|axis| from.degrees[axis] + share * (to.degrees[axis] - from.degrees[axis]));
    let cells = [degrees.map(|degrees| format!("{degrees:.9}")), from.floor_and_building.clone()];
    (from.floor_and_building == to.floor_and_building).then(|| cells.concat())
}
