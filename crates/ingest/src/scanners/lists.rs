//! Scanners that give each access point one line, with its strength in dBm.

use regex::Regex;

use super::{Sighting, pattern};
use crate::Error;
use crate::lines::Line;

fn any(start: &[Line], pattern: &Regex) -> bool {
    start.iter().any(|line| pattern.is_match(&line.text))
}

/// The lines that match a `pattern` with the groups `address`, `dbm` and perhaps `network`.
fn sightings(lines: &[Line], pattern: &Regex) -> Vec<Sighting> {
    let sighting = |line: &Line| {
        let found = pattern.captures(&line.text)?;
        let network = found.name("network").map_or("", |name| name.as_str()).into();
        Some(Sighting {
            address: found["address"].into(),
            network,
            dbm: found["dbm"].parse().ok(),
            ..Sighting::default()
        })
    };
    lines.iter().filter_map(sighting).collect()
}

/// `wpa_cli scan_results`.
pub(super) fn is_wpa_cli(start: &[Line]) -> bool {
    any(start, pattern!("bssid / frequency / signal level"))
}

pub(super) fn wpa_cli(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    Ok(sightings(lines, pattern!(r"^\s*(?<address>ADDRESS)\s+\d+\s+(?<dbm>-?\d+)(?<network>.*)")))
}

/// The answer of Espressif's firmware to `AT+CWLAP`.
pub(super) fn is_esp(start: &[Line]) -> bool {
    any(start, pattern!(r"\+CWLAP: ?\("))
}

pub(super) fn esp(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    let row = pattern!(
        r#"\+CWLAP: ?\((?:\d+,)?(?:"(?<network>.*)",)?(?<dbm>-?\d+),"(?<address>ADDRESS)""#
    );
    let found = sightings(lines, row)
        .into_iter()
        .map(|one| Sighting { adapter: Some(String::new()), ..one });
    let lacking = || {
        Error::new(
            "the +CWLAP lines have no strength or no address",
            "Send AT+CWLAPOPT=0,31 first.",
        )
    };
    Some(found.collect::<Vec<_>>()).filter(|found| !found.is_empty()).ok_or_else(lacking)
}

/// macOS's `airport -s`, and the tools that replaced it.
pub(super) fn is_airport(start: &[Line]) -> bool {
    any(
        start,
        pattern!(
            r"^\s*SSID +BSSID +RSSI +CHANNEL|airport command line tool|SSID *: *<redacted>|^\s+<redacted>:"
        ),
    )
}

pub(super) fn airport(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    let found = sightings(lines, pattern!(r"^(?<network>.*) (?<address>ADDRESS) +(?<dbm>-\d+) "));
    let withheld = || {
        Error::new(
            "macOS withholds the addresses from programs without location permission",
            "Only an app can be given it, under Privacy & Security, Location Services. Scan with another device.",
        )
    };
    Some(found).filter(|found| !found.is_empty()).ok_or_else(withheld)
}
