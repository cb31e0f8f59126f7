//! The rows under a spreadsheet's table that sum up its columns.

use survey::{Observation, Reading, mean};

use super::headers::{AVERAGES, squeezed};

/// No room has such a name.
const SURE: &str = "averages means total totals sum grandtotal std stdev stddev standarddeviation variance minimum maximum";
/// A room may be `Max`.
const UNLESS_ROOMS: &str = "count min max all n sd 25% 50% 75%";
/// With fewer scans or access points, a scan may be the mean of the others by chance.
const FEWEST: usize = 4;
/// The mean, the least and the most.
const MOST: usize = 3;

/// Whether a row that begins with this `cell` is one. It `is_no_room` after another, or in a column of numbers.
pub(super) fn is_named(cell: &str, is_no_room: bool) -> bool {
    let word = squeezed(cell);
    let is_in =
        |list: &str, word: &str| list.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let is_word = word.len() > 2 && word != "med" && word.chars().all(char::is_alphabetic);
    is_word && (is_in(AVERAGES, &word) || is_in(SURE, &word))
        || is_no_room && is_in(UNLESS_ROOMS, cell.trim_matches(['"', ' ', '.', ':']))
}

/// Whether it sums up one room, as `Hall Average` does, or `Avg Hall` under a row whose first cell is `above`. Other rooms
/// may follow.
pub(super) fn is_subtotal(cell: &str, above: &str) -> bool {
    let [cell, above] = [cell, above].map(|text| text.trim_matches('"'));
    cell.ends_with(" Average")
        || cell.ends_with(" Total")
        || cell.split_once(' ').is_some_and(|(word, room)| room == above && is_named(word, false))
}

/// Removes the last `rows` while they sum up the others, whatever they are called, and counts them.
pub(super) fn drop_last(rows: &mut Vec<Observation>) -> usize {
    let all = rows.len();
    while all - rows.len() < MOST && ends_with_a_summary(rows) {
        rows.pop();
    }
    all - rows.len()
}

fn ends_with_a_summary(rows: &[Observation]) -> bool {
    let Some((last, rest)) = rows.split_last().filter(|(_, rest)| rest.len() >= FEWEST) else {
        return false;
    };
    let has_fractions =
        |row: &Observation| row.scan.readings().iter().any(|reading| reading.dbm.fract() != 0.0);
    let heard = |ap: u32| rest.iter().filter_map(move |row| Some(row.scan.reading(ap)?.dbm));
    let is_mean = |&Reading { ap, dbm }: &Reading| {
        mean(heard(ap).map(f64::from)).is_some_and(|mean| {
            (mean - f64::from(dbm)).abs() <= if has_fractions(last) { 0.051 } else { 0.5 }
        })
    };
    let readings = last.scan.readings();
    let is_extreme = |extreme: fn(f32, f32) -> f32| {
        // A receiver that is at its limit gives one value for all.
        readings.iter().any(|reading| reading.dbm != readings[0].dbm)
            && last.truth.position.is_none()
            && readings.iter().all(|reading| heard(reading.ap).reduce(extreme) == Some(reading.dbm))
    };
    (has_fractions(last) && readings.len() > 1 || readings.len() >= FEWEST)
        && rest.iter().all(|row| row.truth != last.truth && row.scan.readings() != readings)
        && (readings.iter().all(is_mean) || is_extreme(f32::min) || is_extreme(f32::max))
}
