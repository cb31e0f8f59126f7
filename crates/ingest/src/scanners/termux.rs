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
    frequency_mhz: Option<f64>,
    /// Microseconds since the phone started.
    timestamp: Option<f64>,
}

fn opens_list(line: &Line) -> bool {
    super::pattern!(r"^\s*\[\s*(?:[{\]]|$)").is_match(&line.text)
}

pub(super) fn recognise(start: &[Line]) -> bool {
    start.iter().take(4).any(opens_list)
}

pub(super) fn parse(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    let list = lines.iter().skip_while(|line| !opens_list(line));
    let text: String = list.flat_map(|line| [&line.text, "\n"]).collect();
    let mut lists = serde_json::Deserializer::from_str(&text).into_iter::<Vec<Entry>>();
    let entries = lists
        .next()
        .transpose()
        .map_err(|error| {
            let remedy =
                r#"Other scans go one to a line: {"readings": {"aa:bb:cc:dd:ee:ff": -61}}"#;
            Error::new(format!("this JSON is not termux-wifi-scaninfo's list: {error}"), remedy)
        })?
        .unwrap_or_default();
    // A shell's prompt may follow the list.
    if let Some(Ok(_)) = lists.next() {
        return Err(Error::new(
            "there is a second list, so this is several scans",
            "Pass one scan at a time.",
        ));
    }
    // The list does not say what time it is now, so ages count from its newest entry.
    let newest = entries.iter().filter_map(|entry| entry.timestamp).fold(0.0, f64::max);
    let sighting = |entry: Entry| {
        Ok(Sighting {
            address: survey::address(&entry.bssid).ok_or_else(|| {
                Error::new(format!("{} is not an address", quoted(&entry.bssid)), "")
            })?,
            network: entry.ssid.unwrap_or_default(),
            dbm: entry.rssi,
            age_seconds: entry.timestamp.map(|timestamp| (newest - timestamp) / 1e6),
            band: entry.frequency_mhz.map(survey::stale::band),
            adapter: None,
        })
    };
    entries.into_iter().map(sighting).collect()
}
