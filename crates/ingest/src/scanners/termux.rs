//! `termux-wifi-scaninfo`, on Android.

use serde::Deserialize;

use super::Sighting;
use crate::Error;
use crate::error::quoted;
use crate::lines::Line;

#[derive(Deserialize)]
struct Entry {
    bssid: String,
    rssi: Option<f32>,
    ssid: Option<String>,
    /// Microseconds since the phone started.
    timestamp: Option<f64>,
}

pub(super) fn recognise(start: &[Line]) -> bool {
    let first = start[0].text.trim();
    first
        .strip_prefix('[')
        .is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(['{', ']']))
}

pub(super) fn parse(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    let text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
    let entries: Vec<Entry> = serde_json::from_str(&text).map_err(|error| {
        let remedy = r#"Other scans go one to a line: {"readings": {"aa:bb:cc:dd:ee:ff": -61}}"#;
        Error::new(format!("this JSON is not termux-wifi-scaninfo's list: {error}"), remedy)
    })?;
    // The list does not say what time it is now, so ages count from its newest entry.
    let newest = entries.iter().filter_map(|entry| entry.timestamp).fold(0.0, f64::max);
    let sighting = |entry: Entry| {
        Ok(Sighting {
            line: lines[0].number,
            address: survey::address(&entry.bssid).ok_or_else(|| {
                Error::new(format!("{} is not an address", quoted(&entry.bssid)), "")
            })?,
            network: entry.ssid.unwrap_or_default(),
            dbm: entry.rssi,
            age_seconds: entry.timestamp.map_or(0.0, |timestamp| (newest - timestamp) / 1e6),
        })
    };
    entries.into_iter().map(sighting).collect()
}
