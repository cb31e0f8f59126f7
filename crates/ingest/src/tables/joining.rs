//! Makes scans of rows that each hold a part of one.

use survey::{Observation, quantile};

use super::{Plan, grouping};
use crate::error::quoted;
use crate::{Error, Role, Table, limits};

/// Packets of one sweep are less than so many seconds apart.
const BURST: f64 = 1.0;

/// Whether a wide table gives each packet a row of its own.
pub(super) fn has_a_packet_a_row(rows: &[Observation], plan: &Plan) -> bool {
    let gap =
        |pair: &[Observation]| Some((pair[1].scan.seconds()? - pair[0].scan.seconds()?).abs());
    plan.access_points.len() > 2
        && !plan.has(Role::Scan)
        && rows.iter().all(|row| row.scan.readings().len() <= 1)
        && quantile(rows.windows(2).filter_map(gap), 0.5).is_some_and(|usual| usual < BURST)
}

/// Joins the `table`'s parts, and counts the readings that a stronger one displaced.
pub(super) fn join(table: &mut Table, lines: &mut Vec<u64>, plan: &Plan) -> Result<usize, Error> {
    let parts = &mut table.recording.observations;
    if let Some(part) = grouping::moving_scan(parts) {
        let id = quoted(parts[part].scan.tags.id.as_deref().unwrap_or_default());
        let error = Error::new(
            format!("the scan {id} has another position or label than in its first row"),
            "Give all rows of a scan the same.",
        );
        return Err(error.at(lines[part]));
    }
    let mut displaced = 0;
    if !plan.has(Role::Scan) {
        displaced += merge(grouping::moments(parts, plan.has(Role::Time)), parts, lines);
    }
    if plan.has(Role::Scan) || plan.has(Role::Time) {
        displaced += merge(grouping::scans(parts), parts, lines);
    }
    limits::check(parts.len(), 0, 0)?;
    // Sorted by address, a table without times falls into scans of one reading, and a few of two.
    let fewest = if plan.has(Role::Time) { 1 } else { 2 };
    let sizes = || parts.iter().map(|part| part.scan.readings().len());
    let is_unsorted = sizes().all(|size| size <= fewest) && sizes().any(|size| size == 1);
    if parts.len() > 2
        && plan.access_points.len() > 2
        && is_unsorted
        && plan.is_long()
        && !plan.has(Role::Scan)
    {
        return Err(Error::new(
            "no two rows belong to one scan: each has a time or a place of its own, or they are sorted by address",
            "Add a column called `scan` that the readings of a scan share.\nIf there is one, name it with `--map scan=HEADER`.",
        ));
    }
    Ok(displaced)
}

fn merge(groups: Vec<Vec<usize>>, parts: &mut Vec<Observation>, lines: &mut Vec<u64>) -> usize {
    let mut displaced = 0;
    *lines = groups.iter().map(|group| lines[group[0]]).collect();
    let joined = |group: Vec<usize>| {
        let mut joined = std::mem::take(&mut parts[group[0]]);
        if group.len() > 1 {
            let scans = [&joined].into_iter().chain(group[1..].iter().map(|&part| &parts[part]));
            let all: Vec<_> =
                scans.flat_map(|part| part.scan.readings()).map(|r| (r.ap, r.dbm)).collect();
            joined.scan = joined.scan.with(all.iter().copied());
            displaced += all.len() - joined.scan.readings().len();
        }
        joined
    };
    *parts = groups.into_iter().map(joined).collect();
    displaced
}
