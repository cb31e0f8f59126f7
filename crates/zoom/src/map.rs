//! What is taken from a survey without training: how readings enter, and the radio map.

use augment::{Places, ReferencePoint};
use runtime::zoom::{Fingerprint, Input, MappedPlace, RadioMap};
use survey::{Scan, Survey, mean};

/// The power is 2 for scans of up to this many readings, and 3 from four times as many. Hundreds of
/// weak readings would drown the few strong ones, which say most about the place.
const FEW_READINGS: f64 = 50.0;
/// A place's scans are averaged into at most this many fingerprints, which keeps apart the devices
/// and directions that it was surveyed with.
const PLACE_FINGERPRINTS: usize = 8;
/// Each is of this many scans at least, where the place has them.
const FINGERPRINT_SCANS: usize = 2;
/// A large survey gets fewer, so as to stay near this many in all.
const TOTAL_FINGERPRINTS: usize = 16_000;

/// An access point counts fully once it was heard at `trusted_at` of the survey's places.
pub(crate) fn input(survey: &Survey, trusted_at: usize) -> Input {
    // On a small survey every access point is heard at few places.
    let enough = (trusted_at as f32).min(survey.places().len() as f32 / 20.0).max(1.0);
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
    let mapped = |place: &ReferencePoint| {
        let scans: Vec<&Scan> = places.scans(place).collect();
        let count = (scans.len() / FINGERPRINT_SCANS).clamp(1, most);
        MappedPlace {
            position: place.position,
            cell: place.cell,
            scans: scans.len() as u32,
            fingerprints: fingerprints(scans, count),
        }
    };
    let mut mapped: Vec<MappedPlace> = places.all.iter().map(mapped).collect();
    // In the survey's order they would retrace its walks.
    mapped.sort_by_key(|place| (place.cell, place.position.key()));
    RadioMap::new(mapped, places.units.clone(), &input.trust)
}

/// So many fingerprints, each of equally many `scans` that are alike. The scans are lined up between the two that
/// differ most, and that line is cut in two again and again.
fn fingerprints(mut scans: Vec<&Scan>, count: usize) -> Vec<Fingerprint> {
    if count == 1 {
        return vec![Fingerprint::of(scans.into_iter())];
    }
    let farthest = |from: &Scan| scans.iter().copied().max_by_key(|scan| difference(from, scan));
    let first = farthest(scans[0]).unwrap_or(scans[0]);
    let last = farthest(first).unwrap_or(first);
    scans.sort_by_cached_key(|scan| difference(first, scan) - difference(last, scan));
    let rest = scans.split_off(scans.len() * (count / 2) / count);
    let mut all = fingerprints(scans, count / 2);
    all.extend(fingerprints(rest, count - count / 2));
    all
}

/// The sum of the differences between two scans' squared strengths.
fn difference(a: &Scan, b: &Scan) -> i64 {
    let signal = |strength: f32| (strength * strength) as i64;
    let total = |scan: &Scan| scan.readings().iter().map(|r| signal(r.strength())).sum::<i64>();
    let shared = a.readings().iter().map(|r| signal(r.strength().min(b.strength(r.ap))));
    total(a) + total(b) - 2 * shared.sum::<i64>()
}
