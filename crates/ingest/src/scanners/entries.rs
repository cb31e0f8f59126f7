//! `iw dev wlan0 scan`.

use super::{Sighting, field};
use crate::Error;
use crate::lines::Line;

fn address(line: &Line) -> Option<String> {
    survey::address(line.text.strip_prefix("BSS ")?.get(..17)?)
}

pub(super) fn recognise(start: &[Line]) -> bool {
    start.iter().take(5).any(|line| address(line).is_some())
}

pub(super) fn parse(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    let mut sightings: Vec<Sighting> = Vec::new();
    for line in lines {
        if let Some(address) = address(line) {
            sightings.push(Sighting { line: line.number, address, ..Sighting::default() });
        }
        let (Some(sighting), Some((key, value))) = (sightings.last_mut(), field(line)) else {
            continue;
        };
        let number = |unit: &str| value.strip_suffix(unit)?.trim().parse::<f64>().ok();
        match key {
            // Some drivers give `60/100`, on a scale of their own.
            "signal" => sighting.dbm = number("dBm").map(|dbm| dbm as f32),
            "last seen" => {
                sighting.age_seconds = number("ms ago").map_or(sighting.age_seconds, |ms| ms / 1e3)
            }
            "SSID" if !value.is_empty() && !value.starts_with("\\x00") => {
                sighting.network = value.into()
            }
            _ => {}
        }
    }
    Ok(sightings)
}
