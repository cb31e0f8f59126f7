//! Whether a row is a scan. A wide table may give each packet a row too, as a pivot table does.

use std::collections::HashMap;

use survey::{Observation, mean, quantile};

use super::{Plan, grouping};
use crate::{Options, Role};

/// Rows that are usually more seconds apart than this are no packets.
const SLOWEST: f64 = 30.0;
/// A scanner's sweeps are at least so many seconds apart.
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
        let readings: usize = rows.iter().map(|row| row.scan.readings().len()).sum();
        if readings >= 2 * rows.len() || plan.access_points.len() <= 2 || plan.has(Role::Scan) {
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
        // A clock without a date may count in something finer than seconds.
        let is_dated = rows
            .iter()
            .any(|row| row.scan.tags.time.as_ref().and_then(|time| time.date()).is_some());
        let Some(gap) = gap.filter(|&gap| !is_dated || gap < SLOWEST) else { return Self::Scan };
        let are_sweeps = period.is_none_or(|period| {
            period >= SHORTEST_SWEEP && mean(gaps.iter().copied()) > Some(BURSTING * gap)
        });
        match options.markers().window {
            // One scan hears much of what the last did, however little that was.
            _ if 2 * repeats >= gaps.len() => Self::Scan,
            None if are_sweeps => Self::Part,
            _ => Self::Packet,
        }
    }
}
