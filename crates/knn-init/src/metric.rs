use serde::{Deserialize, Serialize};
use survey::{FLOOR_DBM, Reading};

/// A scan on a [`Scale`]: access points, rising, and their values, which are above zero.
pub(crate) type Row = Vec<(u32, f64)>;

/// How dBm become the values that are compared. "Not heard" is 0 on both scales.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// dBm + 105.
    Linear,
    /// ((dBm + 105) / 105)^e, which favours strong signals (Torres-Sospedra et al., 2015).
    Powed,
}

impl Scale {
    /// The value of one reading.
    pub fn apply(self, reading: Reading) -> f64 {
        let floor = f64::from(FLOOR_DBM);
        let strength = f64::from(reading.dbm) - floor;
        match self {
            Self::Linear => strength,
            Self::Powed => (strength / -floor).powf(std::f64::consts::E),
        }
    }

    /// The dBm that have this value.
    pub(crate) fn invert(self, value: f64) -> f32 {
        let floor = f64::from(FLOOR_DBM);
        let strength = match self {
            Self::Linear => value,
            Self::Powed => -floor * value.powf(std::f64::consts::E.recip()),
        };
        (floor + strength) as f32
    }
}

/// How far apart two scans are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Distance {
    /// √Σ(a − b)².
    Euclidean,
    /// Σ|a − b|.
    Manhattan,
    /// Σ|a − b| / Σ(a + b), from 0 to 1. Also called Bray–Curtis.
    Sorensen,
}

impl Distance {
    /// What a row adds to a distance when the other row hears none of its access points.
    pub(crate) fn mass(self, row: &[(u32, f64)]) -> f64 {
        row.iter().map(|&(_, v)| if self == Self::Euclidean { v * v } else { v }).sum()
    }

    /// The exact distance between two rows of `(access point, value)`, each in rising order.
    pub fn between(self, a: &[(u32, f64)], b: &[(u32, f64)]) -> f64 {
        let mut i = 0;
        let mut j = 0;
        let mut gaps = 0.0;
        let mut total = 0.0;
        while i < a.len() || j < b.len() {
            let next = |row: &[(u32, f64)], at: usize| {
                row.get(at).map_or((u64::MAX, 0.0), |e| (e.0.into(), e.1))
            };
            let ((ap_a, x), (ap_b, y)) = (next(a, i), next(b, j));
            let x = if ap_a <= ap_b { x } else { 0.0 };
            let y = if ap_b <= ap_a { y } else { 0.0 };
            i += usize::from(ap_a <= ap_b);
            j += usize::from(ap_b <= ap_a);
            gaps += if self == Self::Euclidean { (x - y) * (x - y) } else { (x - y).abs() };
            total += x + y;
        }
        match self {
            Self::Euclidean => gaps.sqrt(),
            Self::Manhattan => gaps,
            Self::Sorensen => gaps / total,
        }
    }
}
