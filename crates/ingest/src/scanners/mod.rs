//! The output of Wi-Fi scanners. Each is one scan.

mod iw;
mod netsh;
mod nmcli;
mod termux;

use survey::{Markers, Observation, ScanBuilder};

use crate::lines::{Line, Lines};
use crate::{Error, Table};

/// Scanners list what earlier scans heard too. A scan takes a few seconds, and in ten the device
/// may be in another room.
const STALE_SECONDS: f64 = 10.0;

/// One access point in a scanner's list.
#[derive(Default)]
struct Sighting {
    line: u64,
    address: String,
    network: String,
    dbm: Option<f32>,
    age_seconds: f64,
}

type Scanner = (&'static str, fn(&[Line]) -> bool, fn(&[Line]) -> Result<Vec<Sighting>, Error>);

/// The scan in `lines`, if a scanner wrote them.
pub(crate) fn read(lines: &mut Lines) -> Result<Option<Table>, Error> {
    let scanners: [Scanner; 4] = [
        ("iw", iw::recognise, iw::parse),
        ("netsh", netsh::recognise, netsh::parse),
        ("nmcli", nmcli::recognise, nmcli::parse),
        ("termux-wifi-scaninfo", termux::recognise, termux::parse),
    ];
    let start = lines.peek(40)?;
    let Some((name, _, parse)) =
        scanners.iter().find(|scanner| !start.is_empty() && scanner.1(start))
    else {
        return Ok(None);
    };
    let mut table =
        Table { understood: vec![("format", format!("the output of {name}"))], ..Table::default() };
    // A scanner lists only what it heard, so however weak a value is, it is no marker.
    let mut builder = ScanBuilder::new(Markers { weak_radio: true, ..Markers::NONE });
    let (scan, mut listed, mut opted_out, mut stale, mut unmeasured) =
        (builder.begin_scan(), 0, 0, 0, 0);
    for Sighting { line, address, network, dbm, age_seconds } in parse(&lines.rest()?)? {
        let mut add = |dbm| {
            let ap = table.recording.access_points.add(&address);
            builder.add(scan, Some(ap), dbm).map_err(|error| Error::new(error, "").at(line))
        };
        match dbm {
            _ if survey::opts_out(&network) => opted_out += 1,
            _ if age_seconds > STALE_SECONDS => stale += 1,
            Some(dbm) if add(dbm)? => listed += 1,
            _ => unmeasured += 1,
        }
    }
    let mut built = builder.finish();
    let (scan, repeats) = (built.scans.swap_remove(scan), built.repeats);
    // iw lists one adapter, and so each address about once. The others may list several adapters.
    if *name == "iw" && repeats > 1 && 3 * repeats >= listed {
        return Err(Error::new(
            format!("{repeats} of {listed} addresses stand again, so this is several scans"),
            "Pass one scan at a time.",
        ));
    }
    for (count, why) in [
        (repeats, "their addresses stand again with a stronger one"),
        (opted_out, "their networks opt out with _nomap"),
        (stale, "they are over 10 seconds old"),
        (unmeasured, "they have no strength in dBm"),
    ] {
        table
            .notes
            .extend((count > 0).then(|| format!("readings left out because {why}: {count}")));
    }
    table.recording.observations.push(Observation { scan, ..Observation::default() });
    Ok(Some(table))
}

/// A line such as `signal: -57 dBm`, cut at its first colon.
fn field(line: &Line) -> Option<(&str, &str)> {
    line.text.split_once([':', '：']).map(|(key, value)| (key.trim(), value.trim()))
}

fn percent(text: &str) -> Option<f32> {
    text.trim().parse::<u8>().ok().filter(|&percent| percent <= 100).map(f32::from)
}
