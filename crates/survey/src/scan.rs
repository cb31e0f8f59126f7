/// The weakest signal that a receiver reports. A value at or below it means "not heard".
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
    /// Decibels above [`FLOOR_DBM`].
    pub fn strength(self) -> f32 {
        self.dbm - FLOOR_DBM
    }
}

/// What a device heard at one moment. An access point that was not heard is absent.
///
/// Collecting `(access point, dBm)` pairs keeps the strongest of repeats, and leaves out NaN and
/// whatever is at or below [`FLOOR_DBM`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scan(Box<[Reading]>);

impl Scan {
    /// The readings, ordered by access point.
    pub fn readings(&self) -> &[Reading] {
        &self.0
    }

    /// Whether nothing was heard.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same readings under other numbers; those that get `None` are left out.
    pub fn renumber(&self, number: impl Fn(u32) -> Option<u32>) -> Self {
        self.0.iter().filter_map(|r| Some((number(r.ap)?, r.dbm))).collect()
    }

    /// Equal for scans with the same readings, and hashable.
    pub fn key(&self) -> Vec<(u32, u32)> {
        // Adding zero turns −0 into 0.
        self.0.iter().map(|r| (r.ap, (r.dbm + 0.0).to_bits())).collect()
    }
}

impl FromIterator<(u32, f32)> for Scan {
    fn from_iter<I: IntoIterator<Item = (u32, f32)>>(pairs: I) -> Self {
        let heard = pairs.into_iter().filter(|&(_, dbm)| dbm > FLOOR_DBM);
        let mut readings: Vec<_> = heard.map(|(ap, dbm)| Reading { ap, dbm }).collect();
        readings.sort_unstable_by(|a, b| a.ap.cmp(&b.ap).then(b.dbm.total_cmp(&a.dbm)));
        readings.dedup_by_key(|r| r.ap);
        Self(readings.into())
    }
}
