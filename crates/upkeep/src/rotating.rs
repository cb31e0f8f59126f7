//! Phones, watches and earphones change their Bluetooth address every quarter of an hour. In a survey each such
//! address seems to belong to the room where the surveyor was at the time, and it is never heard again.
//!
//! One pass through a building cannot tell that from a weak fixed transmitter by time alone. The address can: its
//! first two bits give its kind, and the rest are random. So half have the group bit, which no assigned address has.

use survey::Survey;

use crate::Finding;

/// The first two bits of the kinds that rotate: non-resolvable, and resolvable.
const PRIVATE: [u8; 2] = [0b00, 0b01];
/// Bluetooth leaves this kind unused. Group bits here show that all the addresses were hashed.
const UNUSED: u8 = 0b10;
/// An address that was heard for more seconds than this does not rotate.
const LONGEST_LIFE: f64 = 1800.0;
/// Nor does one that was heard for this share of a survey that outlasts the usual quarter of an hour.
const WHOLE_SURVEY: f64 = 0.9;
const USUAL_LIFE: f64 = 900.0;

/// A transmitter with a 48-bit address, that the survey does not show to last.
struct Brief {
    ap: u32,
    kind: u8,
    has_group_bit: bool,
    /// Whether it was heard from the survey's start to its end.
    is_throughout: bool,
}

pub(crate) fn find(survey: &Survey) -> Option<Finding> {
    let brief = brief(survey);
    let count = |kind: u8, has_group_bit: bool| {
        brief.iter().filter(|one| one.kind == kind && one.has_group_bit == has_group_bit).count()
    };
    let mut aps = Vec::new();
    for kind in PRIVATE {
        let random = count(kind, true);
        if random < 3 * (count(UNUSED, true) + 1) {
            continue;
        }
        // As many again lack the group bit. If there are far more, most of those are fixed.
        let are_all_random = count(kind, false) <= 2 * random;
        let rotates = |one: &&Brief| {
            one.kind == kind && (one.has_group_bit || are_all_random && !one.is_throughout)
        };
        aps.extend(brief.iter().filter(rotates).map(|one| one.ap));
    }
    (!aps.is_empty()).then_some(Finding::Rotating { aps })
}

fn brief(survey: &Survey) -> Vec<Brief> {
    let never = (f64::INFINITY, f64::NEG_INFINITY);
    let widened = |(first, last): (f64, f64), now: f64| (first.min(now), last.max(now));
    let is_timed = survey.records.iter().all(|record| record.scan.seconds().is_some());
    let mut lives = vec![never; survey.access_points.len()];
    let mut whole = never;
    for (number, record) in survey.records.iter().enumerate() {
        // Without times only the order is known.
        let now = record.scan.seconds().filter(|_| is_timed).unwrap_or(number as f64);
        whole = widened(whole, now);
        for reading in record.scan.readings() {
            lives[reading.ap as usize] = widened(lives[reading.ap as usize], now);
        }
    }
    let brief = |(ap, (name, (first, last))): (u32, (&String, (f64, f64)))| {
        let byte = u8::from_str_radix(survey::address(name)?.get(..2)?, 16).ok()?;
        let life = last - first;
        let is_throughout = life >= WHOLE_SURVEY * (whole.1 - whole.0);
        let lasts = life > LONGEST_LIFE || is_throughout && life > USUAL_LIFE;
        (life >= 0.0 && !lasts).then_some(Brief {
            ap,
            kind: byte >> 6,
            has_group_bit: byte & 1 == 1,
            is_throughout,
        })
    };
    (0..).zip(survey.access_points.names().iter().zip(lives)).filter_map(brief).collect()
}
