//! What was heard, by which device and when. Nothing here says where.

use crate::{Label, Odometer, Time};

/// Methods measure a signal from this level up. Wi-Fi receivers report nothing weaker; the scans of
/// a radio that does are raised by [`Survey::lift`](crate::Survey::lift).
pub const FLOOR_DBM: f32 = -105.0;

/// How strongly one access point was heard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The access point's place in the survey's list.
    pub ap: u32,
    /// The signal strength.
    pub dbm: f32,
}

impl Reading {
    /// Decibels above [`FLOOR_DBM`], or 0 below it.
    pub fn strength(self) -> f32 {
        (self.dbm - FLOOR_DBM).max(0.0)
    }
}

/// Where a scan comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags {
    /// Its name in the file.
    pub id: Label,
    /// The device that took it.
    pub device: Label,
    /// The path along which it was taken.
    pub walk: Label,
    /// When it was taken.
    pub time: Option<Time>,
    /// Its file, in a survey that was joined from several.
    pub file: Label,
    /// The receivers that were alive, if it was made from packets and that could be told.
    pub alive: Option<std::sync::Arc<[String]>>,
    /// How far the device had walked by then, if its motion is known.
    pub odometer: Option<Box<Odometer>>,
}

/// What a device heard at one moment. An access point that was not heard is absent.
///
/// Collecting `(access point, dBm)` pairs keeps the strongest of repeats and leaves out NaN. Values
/// that may be markers for "not heard" go through [`ScanBuilder`](crate::ScanBuilder) instead.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scan {
    readings: Box<[Reading]>,
    /// Its device, time and so on.
    pub tags: Tags,
}

impl Scan {
    /// With this many readings, no two scans are the same by chance.
    pub const DISTINCTIVE: usize = 5;

    /// The readings, ordered by access point.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// The reading of one access point, if it was heard.
    pub fn reading(&self, ap: u32) -> Option<Reading> {
        Some(self.readings[self.readings.binary_search_by_key(&ap, |reading| reading.ap).ok()?])
    }

    /// Its [strength](Reading::strength), which is 0 if it was not heard.
    pub fn strength(&self, ap: u32) -> f32 {
        self.reading(ap).map_or(0.0, Reading::strength)
    }

    /// Whether nothing was heard.
    pub fn is_empty(&self) -> bool {
        self.readings.is_empty()
    }

    /// When it was taken, in seconds since 1970.
    pub fn seconds(&self) -> Option<f64> {
        self.tags.time.as_ref()?.seconds()
    }

    /// Other readings under the same tags.
    pub fn with(&self, readings: impl IntoIterator<Item = (u32, f32)>) -> Self {
        Self { tags: self.tags.clone(), ..readings.into_iter().collect() }
    }

    /// The same readings under other numbers; those that get `None` are left out.
    pub fn renumber(&self, number: impl Fn(u32) -> Option<u32>) -> Self {
        self.with(self.readings.iter().filter_map(|r| Some((number(r.ap)?, r.dbm))))
    }

    /// The readings `db` stronger, without those that are still at or below [`FLOOR_DBM`].
    pub fn lifted(&self, db: f32) -> Self {
        let lifted = self.readings.iter().map(|r| (r.ap, (r.dbm + db).min(0.0)));
        self.with(lifted.filter(|&(_, dbm)| dbm > FLOOR_DBM))
    }

    /// The dBm of its weakest reading.
    pub fn weakest(&self) -> Option<f32> {
        self.readings.iter().map(|reading| reading.dbm).reduce(f32::min)
    }

    /// Whether it has [`Self::DISTINCTIVE`] readings or more.
    pub fn is_distinctive(&self) -> bool {
        self.readings.len() >= Self::DISTINCTIVE
    }

    /// Whether this is `earlier` again, as a scanner's cache gives it.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.is_distinctive() && self.readings == earlier.readings
    }

    /// Equal for scans with the same readings, and hashable.
    pub fn key(&self) -> Vec<(u32, u32)> {
        // Adding zero turns −0 into 0.
        self.readings.iter().map(|r| (r.ap, (r.dbm + 0.0).to_bits())).collect()
    }
}

impl FromIterator<(u32, f32)> for Scan {
    fn from_iter<I: IntoIterator<Item = (u32, f32)>>(pairs: I) -> Self {
        let heard = pairs.into_iter().filter(|&(_, dbm)| dbm > f32::NEG_INFINITY);
        let mut readings: Vec<_> = heard.map(|(ap, dbm)| Reading { ap, dbm }).collect();
        readings.sort_unstable_by(|a, b| a.ap.cmp(&b.ap).then(b.dbm.total_cmp(&a.dbm)));
        readings.dedup_by_key(|r| r.ap);
        Self { readings: readings.into(), tags: Tags::default() }
    }
}
