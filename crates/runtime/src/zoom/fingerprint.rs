use std::collections::BTreeMap;

use survey::{FLOOR_DBM, Scan};

use crate::leb128::{read, write};

/// Strengths are kept in steps of half a decibel.
const STEPS_PER_DB: f32 = 2.0;
/// How often an access point was heard is kept in eighths.
const EIGHTHS: u8 = 8;

/// One access point of a fingerprint.
#[derive(Clone, Copy)]
pub(super) struct Heard {
    pub ap: u32,
    steps: u8,
    eighths: u8,
}

impl Heard {
    /// Its mean strength in the scans that heard it, in dB above the floor.
    pub fn strength(self) -> f32 {
        f32::from(self.steps) / STEPS_PER_DB
    }

    /// The share of the scans that did.
    pub fn share(self) -> f32 {
        f32::from(self.eighths) / f32::from(EIGHTHS)
    }
}

/// What a few scans of one place heard, on average. It takes about two bytes for each access point.
pub struct Fingerprint(pub(super) Vec<Heard>);

impl Fingerprint {
    /// That of some `scans`.
    pub fn of<'a>(scans: impl ExactSizeIterator<Item = &'a Scan>) -> Self {
        let all = scans.len() as f32;
        let mut sums = BTreeMap::<u32, (f32, f32)>::new();
        for reading in scans.flat_map(Scan::readings) {
            let (strengths, count) = sums.entry(reading.ap).or_default();
            *strengths += reading.strength();
            *count += 1.0;
        }
        let heard = |(ap, (strengths, count)): (u32, (f32, f32))| Heard {
            ap,
            steps: (STEPS_PER_DB * strengths / count).round().max(1.0) as u8,
            eighths: (f32::from(EIGHTHS) * count / all).round().max(1.0) as u8,
        };
        Self(sums.into_iter().map(heard).collect())
    }

    /// A scan that is as loud as its scans were, counting those that did not hear an access point too.
    pub(crate) fn scan(&self) -> Scan {
        let dbm = |heard: &Heard| (FLOOR_DBM + heard.strength() * heard.share().sqrt()).min(0.0);
        self.0.iter().map(|heard| (heard.ap, dbm(heard))).collect()
    }

    pub(super) fn write(&self, bytes: &mut Vec<u8>) {
        write(bytes, self.0.len() as u32);
        let mut before = 0;
        for &Heard { ap, steps, eighths } in &self.0 {
            write(bytes, (ap - before) * u32::from(EIGHTHS) + u32::from(eighths - 1));
            bytes.push(steps);
            before = ap;
        }
    }

    /// `None` unless the `bytes` go on with a fingerprint over so many `access_points`.
    pub(super) fn read(bytes: &mut impl Iterator<Item = u8>, access_points: usize) -> Option<Self> {
        let count = read(bytes)? as usize;
        let mut all: Vec<Heard> = Vec::with_capacity(count.min(access_points));
        for _ in 0..count {
            let number = read(bytes)?;
            let before = all.last().map(|heard| heard.ap);
            let ap = before.unwrap_or(0).checked_add(number / u32::from(EIGHTHS))?;
            ((ap as usize) < access_points && before != Some(ap)).then_some(())?;
            let eighths = (number % u32::from(EIGHTHS)) as u8 + 1;
            all.push(Heard { ap, steps: bytes.next()?.max(1), eighths });
        }
        Some(Self(all))
    }
}
