//! The rows under a spreadsheet's table that sum up its columns.

use survey::{Observation, mean};

use super::headers::{AVERAGES, squeezed};

/// No room has such a name. A room may be `Max`, so that counts only after one of these.
const SURE: &str = "averages means total totals sum grandtotal std stdev stddev standarddeviation variance minimum maximum";
const AFTER_ANOTHER: &str = "min max count n sd";
/// With fewer scans or access points, a scan may be the mean of the others by chance.
const FEWEST: usize = 4;

/// Whether a row that begins with this `cell` is one.
pub(super) fn is_named(cell: &str, is_after_another: bool) -> bool {
    let word = squeezed(cell);
    let lists = [AVERAGES, SURE, if is_after_another { AFTER_ANOTHER } else { SURE }];
    word.len() > 2
        && word != "med"
        && word.chars().all(char::is_alphabetic)
        && lists.iter().any(|list| list.split(' ').any(|known| known == word))
}

/// Whether it sums up one room, as `Hall Average` does. Other rooms may follow.
pub(super) fn is_subtotal(cell: &str) -> bool {
    cell.trim_end_matches('"')
        .rsplit_once(' ')
        .is_some_and(|(_, last)| ["Average", "Total"].contains(&last))
}

/// Whether the last of some `rows` is their mean, whatever it is called.
pub(super) fn ends_with_the_mean(rows: &[Observation]) -> bool {
    let Some((last, rest)) = rows.split_last().filter(|(_, rest)| rest.len() >= FEWEST) else {
        return false;
    };
    let has_fractions =
        |row: &Observation| row.scan.readings().iter().any(|reading| reading.dbm.fract() != 0.0);
    let is_mean = |&survey::Reading { ap, dbm }: &survey::Reading| {
        let heard = rest.iter().filter_map(|row| Some(f64::from(row.scan.reading(ap)?.dbm)));
        mean(heard).is_some_and(|mean| {
            (mean - f64::from(dbm)).abs() <= if has_fractions(last) { 0.051 } else { 0.5 }
        })
    };
    (has_fractions(last) && last.scan.readings().len() > 1 || last.scan.readings().len() >= FEWEST)
        && rest.iter().all(|row| row.truth != last.truth)
        && last.scan.readings().iter().all(is_mean)
}
