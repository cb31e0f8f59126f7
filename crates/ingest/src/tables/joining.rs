//! Makes scans of rows that each hold a part of one.

use survey::{Observation, Scan, quantile};

use super::{Plan, grouping};
use crate::error::quoted;
use crate::{Error, Role, Table, limits};

/// No scanner sweeps twice within so many seconds.
const FASTEST: f64 = 0.5;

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
    if plan.is_long() && !plan.has(Role::Scan) {
        check_not_fallen(parts, plan)?;
    }
    Ok(displaced)
}

/// Fails if a long table without ids has fallen into `scans` of one reading.
fn check_not_fallen(scans: &[Observation], plan: &Plan) -> Result<(), Error> {
    let sizes = || scans.iter().map(|scan| scan.scan.readings().len());
    let pairs = || scans.windows(2).map(|pair| [&pair[0].scan, &pair[1].scan]);
    // Sorted by address, a table without times also has larger ones, where one address follows another.
    let most = if plan.has(Role::Time) { 1 } else { 2 };
    let is_again = |[a, b]: &[&Scan; 2]| b.readings().len() == 1 && grouping::shared(a, b) == 1;
    let is_sorted = !plan.has(Role::Time)
        && 2 * pairs().filter(is_again).count() > scans.len()
        && pairs().all(|[a, b]| grouping::shared(a, b) <= 1);
    let has_fallen = is_sorted || sizes().all(|size| size <= most) && sizes().any(|size| size == 1);
    if !has_fallen {
        return Ok(());
    }
    // A tag or two are all the addresses in a table of packets whose receivers were not recognised.
    let gap = quantile(pairs().filter_map(|[a, b]| Some((b.seconds()? - a.seconds()?).abs())), 0.5);
    let may_be_packets = !plan.ignored.is_empty() && gap.is_some_and(|gap| gap < FASTEST);
    if scans.len() > 2 && plan.access_points.len() > 2 || may_be_packets {
        return Err(Error::new(
            "no two rows belong to one scan: each has a time or a place of its own, or they are sorted by address",
            "Add a column called `scan` that the readings of a scan share.\nIf there is one, name it with `--map scan=HEADER`.\nIf fixed receivers heard these, say `--map device=HEADER,receiver=HEADER`.",
        ));
    }
    Ok(())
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
