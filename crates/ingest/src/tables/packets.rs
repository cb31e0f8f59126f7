//! Makes scans of a table of packets.

use std::collections::HashMap;

use survey::packets::{Hearing, bridging_window};
use survey::{AccessPoints, Liveness, Observation, Reading, Scan, Tags, Time, Truth};

use super::{Plan, Wanted, grouping, window};
use crate::error::quoted;
use crate::{Error, Options, Table, limits};

/// Times have been rounded if they are this many seconds apart, and each has so many of one receiver's packets.
const COARSE: f64 = 30.0;
const ALIKE: usize = 3;
/// No device sends more packets than this in a second.
const MOST_IN_A_SECOND: usize = 50;
/// Times from power-on that need a longer window than this are milliseconds.
const LONGEST_UNDATED: f64 = 90.0;

/// A reading of a row.
struct Packet<'a> {
    seconds: f64,
    /// The number of its device and walk.
    sequence: usize,
    reading: Reading,
    row: &'a Observation,
    line: u64,
}

/// Replaces the `table`'s rows by their scans, and their `lines` by that of each scan's latest packet.
pub(super) fn into_scans(
    table: &mut Table,
    lines: &mut Vec<u64>,
    plan: &Plan,
    wanted: Wanted,
    options: &Options,
) -> Result<(), Error> {
    let rows = std::mem::take(&mut table.recording.observations);
    let mut sequences = HashMap::new();
    let mut packets = Vec::with_capacity(rows.len());
    for (row, &line) in rows.iter().zip(&*lines) {
        let Tags { device, walk, time, .. } = &row.scan.tags;
        let untimed = || {
            let given =
                time.as_ref().map_or(String::new(), |time| format!(": {}", quoted(time.text())));
            Error::new(
                format!("the packet has no time that can be read{given}"),
                "Give each its `time`, in seconds or as a date.",
            )
            .at(line)
        };
        // Receivers send 0 for a strength that they do not have.
        for &reading in row.scan.readings().iter().filter(|reading| reading.dbm < 0.0) {
            let next = sequences.len();
            let sequence = *sequences.entry((device, walk)).or_insert(next);
            let seconds = row.scan.seconds().ok_or_else(untimed)?;
            packets.push(Packet { seconds, sequence, reading, row, line });
        }
    }
    packets.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));

    // Where some devices have labels, the table is about those. The others still show which receivers are alive.
    let is_labelled = |truth: &Truth| truth.position.is_some() || truth.room.is_some();
    let has_labels = rows.iter().any(|row| is_labelled(&row.truth));
    let mut is_wanted = vec![!has_labels; sequences.len()];
    packets.iter().for_each(|packet| is_wanted[packet.sequence] |= is_labelled(&packet.row.truth));
    let scans = |window: f64| scans(&packets, &is_wanted, window, &plan.access_points);
    let least = options.window.map_or_else(|| least_window(&packets, &is_wanted), Ok)?;
    let window = match options.markers().window {
        Some(window) => window,
        None if options.is_for_model => least,
        None => window::choose(least, |window| {
            Ok(scans(window)?.into_iter().map(|scan| scan.0).collect())
        })?,
    };
    let mut scans = scans(window)?;
    if wanted == Wanted::Survey && scans.iter().any(|(scan, _)| scan.truth.position.is_some()) {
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
    let wide_rows = if plan.is_long() { 0 } else { rows.len() };
    table.note("rows that are taken for packets, and made into a scan a second", wide_rows);
    table.understood.push((
        "window",
        format!("a scan a second, from the last {window} s of {} packets", packets.len()),
    ));
    table.recording.window = Some(window);
    (table.recording.observations, *lines) = scans.into_iter().unzip();
    Ok(())
}

fn least_window(packets: &[Packet], is_wanted: &[bool]) -> Result<f64, Error> {
    let mut latest = HashMap::new();
    let gap = |packet: &Packet| {
        let second = packet.seconds.ceil();
        let before = latest.insert((packet.sequence, packet.reading.ap), second)?;
        (second > before).then_some(second - before)
    };
    let wanted = packets.iter().filter(|packet| is_wanted[packet.sequence]);
    let gaps: Vec<f64> = wanted.clone().filter_map(gap).collect();
    let window = bridging_window(gaps.iter().copied()).unwrap_or(1.0);
    let is_dated = packets.first().is_some_and(|first| grouping::is_dated(&first.row.scan));
    if window >= LONGEST_UNDATED && !is_dated {
        let cause = format!(
            "the packets seem to be {window} s apart or more, so their times may not be seconds"
        );
        return Err(Error::new(
            cause,
            "Name the unit in the header, as in `time (ms)`, or give `--window`.",
        ));
    }
    if gaps.is_empty() && wanted.clone().count() > MOST_IN_A_SECOND * latest.len() {
        let remedy =
            "Save their times as seconds, with all digits. A spreadsheet may have rounded them.";
        return Err(Error::new("all packets have the same second", remedy));
    }
    if window >= COARSE && wanted.count() > ALIKE * (gaps.len() + latest.len()) {
        let cause = format!(
            "the packets' times go in steps of about {window} s, which is too coarse to follow a device"
        );
        return Err(Error::new(cause, "Save them with their seconds, or give `--window`."));
    }
    Ok(window)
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
                scan.tags = Tags { time: Some(Time::at(seconds)), alive, ..row.scan.tags.clone() };
                all.push((Observation { scan, truth: row.truth.clone() }, line));
            }
            limits::check(all.len(), 0, 0)
        };
    for packet in packets {
        let reading = packet.reading;
        if is_wanted[packet.sequence] {
            let device = &mut heard[packet.sequence];
            take(device, packet.seconds, &liveness)?;
            device.0.add(packet.seconds, reading.ap, reading.dbm);
            device.1 = Some(packet);
        }
        liveness.heard(packet.seconds, reading.ap, packet.sequence as u64);
    }
    for device in &mut heard {
        let end = device.1.map_or(0.0, |latest| latest.seconds.ceil() + 1.0);
        take(device, end, &liveness)?;
    }
    let seconds = |scan: &Scan| scan.seconds().unwrap_or_default();
    all.sort_by(|a, b| seconds(&a.0.scan).total_cmp(&seconds(&b.0.scan)));
    Ok(all)
}
