//! The output of Wi-Fi scanners. Each is one scan. A reader takes the lines that it knows and passes over
//! the others, so a shell's prompt or a second adapter's heading changes nothing.

mod entries;
mod lists;
mod netsh;
mod nmcli;
mod termux;

use std::collections::HashSet;

use survey::{Markers, Observation, ScanBuilder, stale};

use crate::lines::{Line, Lines};
use crate::{Error, Table};

/// One access point in a scanner's list.
#[derive(Default)]
struct Sighting {
    address: String,
    network: String,
    dbm: Option<f32>,
    age_seconds: Option<f64>,
    band: Option<u8>,
    /// The adapter, where the scanner lists an address once for each.
    adapter: Option<String>,
}

/// A scanner's name, whether some first lines are its, and its reader.
type Scanner = (&'static str, fn(&[Line]) -> bool, fn(&[Line]) -> Result<Vec<Sighting>, Error>);

const SCANNERS: [Scanner; 7] = [
    ("iw, iwlist or iwinfo", entries::recognise, entries::parse),
    ("netsh", netsh::recognise, netsh::parse),
    ("wpa_cli", lists::is_wpa_cli, lists::wpa_cli),
    ("an ESP32's AT+CWLAP", lists::is_esp, lists::esp),
    ("airport", lists::is_airport, lists::airport),
    ("nmcli", nmcli::recognise, nmcli::parse),
    ("termux-wifi-scaninfo", termux::recognise, termux::parse),
];

/// The scan in `lines`, if a scanner wrote them.
pub(crate) fn read(lines: &mut Lines) -> Result<Option<Table>, Error> {
    let start = lines.peek(40)?;
    let Some((name, _, parse)) = SCANNERS.iter().find(|scanner| scanner.1(start)) else {
        return Ok(None);
    };
    let sightings = parse(&lines.rest()?)?;
    check(&sightings)?;
    let mut table =
        Table { understood: vec![("format", format!("the output of {name}"))], ..Table::default() };
    let is_stale =
        stale::test(sightings.iter().filter_map(|s| Some(((&s.adapter, s.band), s.age_seconds?))));
    let (mut heard, mut opted_out, mut old, mut unmeasured) = (Vec::new(), 0, 0, 0);
    for Sighting { address, network, dbm, age_seconds, band, adapter } in &sightings {
        // Drivers give 0 for a strength that they never measured.
        match dbm.filter(|&dbm| dbm < 0.0) {
            _ if survey::opts_out(network) => opted_out += 1,
            _ if age_seconds.is_some_and(|age| is_stale(&(adapter, *band), age)) => old += 1,
            Some(dbm) => heard.push((table.recording.access_points.add(address), dbm)),
            None => unmeasured += 1,
        }
    }
    // A scanner lists only what it heard, so however weak a value is, it is no marker.
    let scan =
        ScanBuilder::single(Markers { weak_radio: true, ..Markers::NONE }, heard.iter().copied())?;
    for (count, why) in [
        (heard.len() - scan.readings().len(), "their addresses stand again with a stronger one"),
        (opted_out, "their networks opt out with _nomap"),
        (old, "an earlier sweep heard them"),
        (unmeasured, "they have no strength in dBm"),
    ] {
        table.note(&format!("readings left out because {why}"), count);
    }
    table.recording.observations.push(Observation { scan, ..Observation::default() });
    Ok(Some(table))
}

fn check(sightings: &[Sighting]) -> Result<(), Error> {
    let (listed, mut seen) = (sightings.len(), HashSet::new());
    if listed > 0 && sightings.iter().all(|sighting| sighting.dbm.is_none_or(|dbm| dbm >= 0.0)) {
        let cause = format!("none of the {listed} access points has a strength in dBm");
        return Err(Error::new(
            cause,
            "This driver may have a scale of its own. Try `zoomloc scan`, or nmcli.",
        ));
    }
    let again = sightings.iter().filter(|s| !seen.insert((&s.adapter, &s.address))).count();
    // A scanner that does not name its adapters may list two.
    let is_named = sightings.iter().any(|sighting| sighting.adapter.is_some());
    if again > 1 && if is_named { 3 * again >= listed } else { 2 * again > listed } {
        let cause = format!("{again} of {listed} addresses stand again, so this is several scans");
        return Err(Error::new(cause, "Pass one scan at a time."));
    }
    Ok(())
}

/// A line such as `signal: -57 dBm`, cut at its first colon.
fn field(line: &Line) -> Option<(&str, &str)> {
    line.text.split_once([':', '：']).map(|(key, value)| (key.trim(), value.trim()))
}

fn percent(text: &str) -> Option<f32> {
    text.trim().parse::<u8>().ok().filter(|&percent| percent <= 100).map(f32::from)
}

/// A regular expression that is compiled on its first use. `ADDRESS` in it stands for a MAC address.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            let text = $text.replace("ADDRESS", "[[:xdigit:]]{2}(?::[[:xdigit:]]{2}){5}");
            regex::Regex::new(&text).expect("a valid pattern")
        });
        &*PATTERN
    }};
}
use pattern;
