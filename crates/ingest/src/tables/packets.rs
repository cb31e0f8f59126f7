//! Makes scans of a table of packets.

use std::collections::HashMap;

use survey::packets::{Hearing, bridging_window};
use survey::{AccessPoints, Liveness, Observation, Scan, Tags, Time, Truth};

use super::{Plan, Wanted, window};
use crate::{Error, Table, limits};

/// A row with a reading.
struct Packet<'a> {
    seconds: f64,
    /// The number of its device and walk.
    sequence: usize,
    row: &'a Observation,
    line: u64,
}

/// Replaces the `table`'s rows by their scans, and their `lines` by that of each scan's latest packet.
pub(super) fn into_scans(
    table: &mut Table,
    lines: &mut Vec<u64>,
    plan: &Plan,
    wanted: Wanted,
    given: Option<f64>,
) -> Result<(), Error> {
    let rows = std::mem::take(&mut table.recording.observations);
    let mut sequences = HashMap::new();
    let mut packets = Vec::with_capacity(rows.len());
    for (row, &line) in rows.iter().zip(&*lines).filter(|(row, _)| !row.scan.is_empty()) {
        let Tags { device, walk, .. } = &row.scan.tags;
        let untimed = || {
            Error::new(
                "the packet has no time that can be read",
                "Give each its `time`, in seconds or as a date.",
            )
            .at(line)
        };
        let next = sequences.len();
        let sequence = *sequences.entry((device, walk)).or_insert(next);
        packets.push(Packet {
            seconds: row.scan.seconds().ok_or_else(untimed)?,
            sequence,
            row,
            line,
        });
    }
    packets.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));

    // A survey is of the devices that have labels. The others still show which receivers are alive.
    let is_labelled = |truth: &Truth| truth.position.is_some() || truth.room.is_some();
    let is_survey = wanted == Wanted::Survey && rows.iter().any(|row| is_labelled(&row.truth));
    let mut is_wanted = vec![!is_survey; sequences.len()];
    packets.iter().for_each(|packet| is_wanted[packet.sequence] |= is_labelled(&packet.row.truth));
    let scans = |window: f64| scans(&packets, &is_wanted, window, &plan.access_points);
    let window = match given {
        Some(window) => window,
        None => window::choose(least_window(&packets, &is_wanted), |window| {
            Ok(scans(window)?.into_iter().map(|scan| scan.0).collect())
        })?,
    };
    let mut scans = scans(window)?;
    if is_survey && scans.iter().any(|(scan, _)| scan.truth.position.is_some()) {
        let all = scans.len();
        scans.retain(|(scan, _)| scan.truth.position.is_some());
        table.note(
            "seconds left out because their latest packet has no position",
            all - scans.len(),
        );
    }
    table.note(
        "devices or walks left out because no packet of theirs has a label",
        is_wanted.iter().filter(|is| !**is).count(),
    );
    table.understood.push((
        "window",
        format!("a scan a second, from the last {window} s of {} packets", packets.len()),
    ));
    table.recording.window = Some(window);
    (table.recording.observations, *lines) = scans.into_iter().unzip();
    Ok(())
}

fn least_window(packets: &[Packet], is_wanted: &[bool]) -> f64 {
    let mut latest = HashMap::new();
    let gap = |packet: &Packet| {
        let second = packet.seconds.ceil();
        let before = latest.insert((packet.sequence, packet.row.scan.readings()[0].ap), second)?;
        (second > before).then_some(second - before)
    };
    let gaps: Vec<f64> =
        packets.iter().filter(|packet| is_wanted[packet.sequence]).filter_map(gap).collect();
    bridging_window(gaps.into_iter()).unwrap_or(1.0)
}

/// In the order of time, each with its line.
fn scans(
    packets: &[Packet],
    is_wanted: &[bool],
    window: f64,
    receivers: &AccessPoints,
) -> Result<Vec<(Observation, u64)>, Error> {
    let mut heard: Vec<(Hearing, Option<&Packet>)> = vec![Default::default(); is_wanted.len()];
    let mut liveness = Liveness::default();
    let mut all = Vec::new();
    let mut take =
        |(hearing, latest): &mut (Hearing, Option<&Packet>), now: f64, liveness: &Liveness| {
            let Some(&Packet { sequence, row, line, .. }) = *latest else { return Ok(()) };
            for (seconds, mut scan) in hearing.scans_before(now, window) {
                let alive = liveness.alive(sequence as u64, seconds, window, receivers);
                scan.tags = Tags {
                    time: Some(Time::new(&seconds.to_string())),
                    alive,
                    ..row.scan.tags.clone()
                };
                all.push((Observation { scan, truth: row.truth.clone() }, line));
            }
            limits::check(all.len(), 0, 0)
        };
    for packet in packets {
        let reading = packet.row.scan.readings()[0];
        if is_wanted[packet.sequence] {
            let own = &mut heard[packet.sequence];
            take(own, packet.seconds, &liveness)?;
            own.0.add(packet.seconds, reading.ap, reading.dbm);
            own.1 = Some(packet);
        }
        liveness.heard(packet.seconds, reading.ap, packet.sequence as u64);
    }
    for own in &mut heard {
        let end = own.1.map_or(0.0, |latest| latest.seconds.ceil() + 1.0);
        take(own, end, &liveness)?;
    }
    let seconds = |scan: &Scan| scan.seconds().unwrap_or_default();
    all.sort_by(|a, b| seconds(&a.0.scan).total_cmp(&seconds(&b.0.scan)));
    Ok(all)
}
