//! Scanners that give each access point one line, with its strength in dBm.

use regex::Regex;

use crate::Error;
use crate::sighting::Sighting;
use crate::text::pattern;

fn any(start: &[&str], pattern: &Regex) -> bool {
    start.iter().any(|line| pattern.is_match(line))
}

/// The lines that match a `pattern` with the groups `address`, `dbm` and perhaps `network`.
fn sightings(lines: &[&str], pattern: &Regex) -> Vec<Sighting> {
    let sighting = |line: &&str| {
        let found = pattern.captures(line)?;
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
pub(crate) fn is_wpa_cli(start: &[&str]) -> bool {
    any(start, pattern!("bssid / frequency / signal level"))
}

pub(crate) fn wpa_cli(lines: &[&str]) -> Result<Vec<Sighting>, Error> {
    Ok(sightings(lines, pattern!(r"^\s*(?<address>ADDRESS)\s+\d+\s+(?<dbm>-?\d+)(?<network>.*)")))
}

/// The answer of Espressif's firmware to `AT+CWLAP`.
pub(crate) fn is_esp(start: &[&str]) -> bool {
    any(start, pattern!(r"\+CWLAP: ?\("))
}

pub(crate) fn esp(lines: &[&str]) -> Result<Vec<Sighting>, Error> {
    let row = pattern!(
        r#"\+CWLAP: ?\((?:\d+,)?(?:"(?<network>.*)",)?(?<dbm>-?\d+),"(?<address>ADDRESS)""#
    );
    let found = sightings(lines, row)
        .into_iter()
        .map(|sighting| Sighting { adapter: Some(String::new()), ..sighting });
    let lacking = || {
        Error::new(
            "the +CWLAP lines have no strength or no address",
            "Send AT+CWLAPOPT=0,31 first.",
        )
    };
    Some(found.collect::<Vec<_>>()).filter(|found| !found.is_empty()).ok_or_else(lacking)
}

/// The CSV file of airodump-ng.
pub(crate) fn is_airodump(start: &[&str]) -> bool {
    any(start, pattern!(r"^\W*BSSID\W+First time seen\W+Last time seen\W+channel"))
}

/// Its stations follow its access points, and are no readings.
pub(crate) fn airodump(lines: &[&str]) -> Result<Vec<Sighting>, Error> {
    let row = pattern!(
        r"^\W*(?<address>ADDRESS)(?:[^,;]*[,;]){8}\W*?(?<dbm>-?\d+)(?:[^,;]*[,;]){5}(?<network>[^,;]*)"
    );
    let mut is_station = false;
    let is_listed = |line: &&str| {
        is_station =
            line.contains("Station MAC") || is_station && !line.contains("First time seen");
        !is_station
    };
    Ok(sightings(&lines.iter().copied().filter(is_listed).collect::<Vec<_>>(), row))
}

/// macOS's `airport -s`, and the tools that replaced it.
pub(crate) fn is_airport(start: &[&str]) -> bool {
    any(
        start,
        pattern!(
            r"^\s*SSID +BSSID +RSSI +CHANNEL|airport command line tool|SSID *: *<redacted>|^\s+<redacted>:"
        ),
    )
}

pub(crate) fn airport(lines: &[&str]) -> Result<Vec<Sighting>, Error> {
    let found = sightings(lines, pattern!(r"^(?<network>.*) (?<address>ADDRESS) +(?<dbm>-\d+) "));
    let withheld = || {
        Error::new(
            "macOS withholds the addresses from programs without location permission",
            "Only an app can be given it, under Privacy & Security, Location Services. Scan with another device.",
        )
    };
    Some(found).filter(|found| !found.is_empty()).ok_or_else(withheld)
}
