//! `termux-wifi-scaninfo`, on Android.

use serde::Deserialize;

use crate::Error;
use crate::sighting::Sighting;

#[derive(Deserialize)]
struct Entry {
    bssid: String,
    rssi: Option<f32>,
    ssid: Option<String>,
    frequency_mhz: Option<f64>,
    /// Microseconds since the phone started.
    timestamp: Option<f64>,
}

fn opens_list(line: &str) -> bool {
    crate::text::pattern!(r"^\s*\[\s*(?:[{\]]|$)").is_match(line)
}

pub(crate) fn recognise(start: &[&str]) -> bool {
    start.iter().copied().take(4).any(opens_list)
}

pub(crate) fn parse(lines: &[&str]) -> Result<Vec<Sighting>, Error> {
    let list = lines.iter().skip_while(|line| !opens_list(line));
    let text: String = list.flat_map(|line| [line, "\n"]).collect();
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
                let start: String = entry.bssid.chars().take(40).collect();
                Error::new(format!("{start:?} is not an address"), "")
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
