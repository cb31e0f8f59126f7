/// Access points' names, and dBm.
pub(crate) type Readings = Vec<(String, f32)>;

/// A scan is remembered by this many of its strongest readings.
const KEPT_READINGS: usize = 300;
/// The most bytes in the name of one of those.
const KEPT_NAME: usize = 64;

pub(super) fn strongest(readings: &Readings) -> Readings {
    let mut kept: Readings =
        readings.iter().filter(|(name, _)| name.len() <= KEPT_NAME).cloned().collect();
    kept.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    kept.truncate(KEPT_READINGS);
    kept.shrink_to_fit();
    kept
}
