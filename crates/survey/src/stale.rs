//! Scanners list what earlier sweeps heard too, and that may have been in another room.

use std::collections::HashMap;
use std::hash::Hash;

/// A radio sweeps one band within this long.
pub const BAND_SECONDS: f64 = 10.0;
/// It sweeps all of its bands within this long.
const SWEEP_SECONDS: f64 = 25.0;

/// The band of a frequency in MHz: 2, 5 or 6.
pub fn band(mhz: f64) -> u8 {
    if mhz < 3000.0 { 2 } else { 5 + u8::from(mhz > 5925.0) }
}

/// Tells whether a reading is stale, given the band and the age in seconds of each in its scan. A slow
/// sweep's first band is old by its end, so ages are compared within a band.
pub fn test<Band: Eq + Hash>(
    all: impl IntoIterator<Item = (Band, f64)>,
) -> impl Fn(&Band, f64) -> bool {
    let mut newest: HashMap<Band, f64> = HashMap::new();
    for (band, age) in all {
        newest.entry(band).and_modify(|least| *least = least.min(age)).or_insert(age);
    }
    move |band, age| {
        age > SWEEP_SECONDS || newest.get(band).is_some_and(|least| age > least + BAND_SECONDS)
    }
}
