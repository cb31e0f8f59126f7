//! `iw dev wlan0 scan`, `iwlist wlan0 scan` and OpenWrt's `iwinfo wlan0 scan`, which give each access point
//! a line with its address and then some lines about it. None of them is translated.

use regex::{Captures, Regex};
use survey::stale;

use crate::Error;
use crate::sighting::Sighting;
use crate::text::pattern;

fn opening(line: &str) -> Option<Captures<'_>> {
    pattern!(r"^\s*(?:BSS |Cell \d+ - Address: )(?<address>ADDRESS)(?: ?\(on (?<adapter>[^)]*))?")
        .captures(line)
}

pub(crate) fn recognise(start: &[&str]) -> bool {
    start.iter().any(|line| opening(line).is_some())
}

pub(crate) fn parse(lines: &[&str]) -> Result<Vec<Sighting>, Error> {
    let mut sightings = Vec::<Sighting>::new();
    let mut adapter = None;
    for line in lines {
        let number = |pattern: &Regex| pattern.captures(line)?[1].parse::<f64>().ok();
        if let Some(found) = opening(line) {
            let adapter =
                found.name("adapter").map(|name| name.as_str()).or(adapter).map(Into::into);
            sightings.push(Sighting {
                address: found["address"].into(),
                adapter,
                ..Sighting::default()
            });
        } else if let Some(found) = pattern!(r"^(\S+)\s+Scan completed").captures(line) {
            adapter = found.get(1).map(|name| name.as_str());
        } else if let Some(sighting) = sightings.last_mut() {
            // A network's name comes first, since it may hold any of the other words.
            if let Some(found) = pattern!(r#"^\s*E?SSID: ?"?(.*?)"?\s*$"#).captures(line) {
                sighting.network += &found[1];
                continue;
            }
            // Some drivers write dBm as `-57/100`. A positive `60/100` is on a scale of their own.
            let dbm = number(pattern!(r"[Ss]ignal(?: level)?[:=] ?(-?[\d.]+)"));
            let age = number(pattern!(r"(?:last seen|Last beacon): (\d+) ?ms ago"));
            let mhz = number(pattern!(r"^\s*freq: ([\d.]+)"))
                .or(number(pattern!(r"Frequency: ?([\d.]+) GHz")).map(|ghz| 1e3 * ghz));
            sighting.dbm = sighting.dbm.or(dbm.map(|dbm| dbm as f32));
            sighting.age_seconds = sighting.age_seconds.or(age.map(|ms| ms / 1e3));
            sighting.band = sighting.band.or(mhz.map(stale::band));
        }
    }
    Ok(sightings)
}
