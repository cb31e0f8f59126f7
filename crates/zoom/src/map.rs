//! What is taken from a survey without training: how readings enter, and the radio map.

use std::collections::BTreeMap;

use runtime::zoom::{Input, MappedPlace, RadioMap, Row};
use survey::{Scan, Survey, mean};

use crate::places::Places;

/// The power is 2 for scans of up to this many readings, and 3 from four times as many. Hundreds of
/// weak readings would drown the few strong ones, which say most about the place.
const FEW_READINGS: f64 = 50.0;
/// A place's scans are averaged into at most this many fingerprints, which keeps apart the devices
/// and directions that it was surveyed with.
const PLACE_FINGERPRINTS: usize = 4;
/// A large survey gets fewer, so as to stay near this many in all.
const TOTAL_FINGERPRINTS: usize = 16_000;

/// An access point counts fully once it was heard at `trusted_at` of the survey's `places`.
pub(crate) fn input(survey: &Survey, places: usize, trusted_at: usize) -> Input {
    // On a small survey every access point is heard at few places.
    let enough = (trusted_at as f32).min(places as f32 / 20.0).max(1.0);
    let trust = |hearing: usize| (hearing as f32 / enough).min(1.0).powi(2);
    let readings = mean(survey.records.iter().map(|r| r.scan.readings().len() as f64));
    let power =
        2.0 + ((readings.unwrap_or(1.0) / FEW_READINGS).log2() / 2.0).clamp(0.0, 1.0) as f32;
    Input {
        loudest: 80.0,
        typical: 25.0 + 5.0 * power,
        power,
        trust: survey.places_hearing().into_iter().map(trust).collect(),
    }
}

pub(crate) fn radio_map(places: &Places, input: &Input) -> RadioMap {
    let most = (TOTAL_FINGERPRINTS / places.all.len()).clamp(1, PLACE_FINGERPRINTS);
    let mut rows = Vec::new();
    let mut owners = Vec::new();
    for (number, place) in (0..).zip(&places.all) {
        for scans in place.scans.chunks(place.scans.len().div_ceil(most)) {
            rows.push(fingerprint(scans, input));
            owners.push(number);
        }
    }
    let mapped = places.all.iter().map(|place| MappedPlace {
        position: place.position,
        level: place.level,
        scans: place.scans.len() as u32,
    });
    RadioMap::new(mapped.collect(), rows, owners)
}

/// The mean of some `scans`.
fn fingerprint(scans: &[&Scan], input: &Input) -> Row {
    let mut mean = BTreeMap::<u32, f32>::new();
    for (ap, value) in scans.iter().flat_map(|scan| input.values(scan.readings())) {
        *mean.entry(ap).or_default() += value / scans.len() as f32;
    }
    mean.into_iter().map(|(ap, value)| (ap, f64::from(value))).collect()
}
