//! Whether a row is a scan. A wide table may give each packet a row too, as a pivot table does.

use std::collections::HashMap;

use survey::{Observation, mean, quantile};

use super::{Plan, grouping};
use crate::{Options, Role};

/// Only a scan can have heard nothing. A few rows of packets may have no strength.
const MOST_EMPTY: f64 = 0.1;
/// A scanner's sweeps are at least so many seconds apart, and packets are closer.
const SHORTEST_SWEEP: f64 = 2.0;
/// Rows come in bursts if the mean gap between them is this many times the usual one.
const BURSTING: f64 = 3.0;

pub(super) enum RowKind {
    Scan,
    /// Some readings of a scan.
    Part,
    /// What a fixed receiver heard, at a pace of its own.
    Packet,
}

impl RowKind {
    pub fn of(rows: &[Observation], plan: &Plan, options: &Options) -> Self {
        if plan.is_long() {
            return if plan.has_packets() { Self::Packet } else { Self::Part };
        }
        let sizes = || rows.iter().map(|row| row.scan.readings().len());
        if sizes().sum::<usize>() >= 2 * rows.len()
            || sizes().filter(|&size| size == 0).count() as f64 > MOST_EMPTY * rows.len() as f64
            || plan.access_points.len() <= 2
            || plan.has(Role::Scan)
        {
            return Self::Scan;
        }
        let mut latest = HashMap::new();
        let mut last_heard = HashMap::new();
        let mut gaps = Vec::new();
        let mut periods = Vec::new();
        let mut repeats = 0;
        for Observation { scan, .. } in rows {
            let Some(seconds) = scan.seconds() else { return Self::Scan };
            let since = |then: f64| Some((seconds - then).abs()).filter(|&gap| gap > 0.0);
            let source = (&scan.tags.device, &scan.tags.walk);
            if let Some((then, before)) = latest.insert(source, (seconds, scan)) {
                gaps.extend(since(then));
                repeats += usize::from(then != seconds && grouping::overlap(before, scan));
            }
            for reading in scan.readings() {
                periods.extend(last_heard.insert((source, reading.ap), seconds).and_then(since));
            }
        }
        let [gap, period] = [&gaps, &periods].map(|all| quantile(all.iter().copied(), 0.5));
        // One scan hears much of what the last did, however little that was.
        let Some(gap) = gap.filter(|_| 2 * repeats < gaps.len()) else { return Self::Scan };
        // Bursts show on any clock.
        let are_sweeps = (gap < SHORTEST_SWEEP || !grouping::is_dated(&rows[0].scan))
            && period.is_none_or(|period| period >= SHORTEST_SWEEP)
            && mean(gaps) > Some(BURSTING * gap);
        match options.markers().window {
            None if are_sweeps => Self::Part,
            None if gap >= SHORTEST_SWEEP || gap >= 1.0 && sizes().any(|size| size != 1) => {
                Self::Scan
            }
            _ => Self::Packet,
        }
    }
}
