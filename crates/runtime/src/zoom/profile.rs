//! How a scan and a place sound beside each other, in the many ways of measuring that the matcher chooses among.

use std::array::from_fn;

use survey::Scan;

use super::Fingerprint;

/// A strength to the powers 0, 1, 2 and 4. The first says only that it was heard, and the last lets the
/// strongest few decide. A processor works on all four at once.
pub(super) type Powers = [f32; 4];

/// The dB above the floor that count as 1, and those near which receivers saturate.
const TYPICAL_DB: f32 = 40.0;
const LOUDEST_DB: f32 = 80.0;
/// A difference of this many dB is half as bad as any can be, so that one moved access point decides nothing.
const TOLERATED_DB: f32 = 6.0;
/// No real scan matches better than this, unless the survey has that very scan.
const LEAST_DISTANCE: f32 = 0.01;
/// Keeps a sum of nothing from being divided by.
const TINY: f32 = 1e-9;

/// How many distances [`Query::compare`] measures.
pub(super) const DISTANCES: usize = 9;

/// How much one access point counts.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    /// From 0 to 1: see [`Input::trust`](super::Input::trust).
    pub trust: f32,
    /// How much it says that it was heard at all.
    pub rarity: f32,
}

impl Weight {
    /// For a reading of this `strength`, in a `share` of the scans.
    pub fn powers(self, strength: f32, share: f32) -> Powers {
        let level = strength.min(LOUDEST_DB) / TYPICAL_DB;
        let square = level * level;
        [self.rarity, level, square, square * square].map(|power| power * share * self.trust)
    }
}

pub(super) fn plus(a: Powers, b: Powers, factor: f32) -> Powers {
    from_fn(|power| a[power] + factor * b[power])
}

/// Unlike `f32::min`, this is one instruction.
pub(super) fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// A fingerprint or a mix of them, as one scan sees it.
#[derive(Default)]
pub(super) struct Profile {
    /// For each access point that the scan heard.
    values: Vec<Powers>,
    /// The sum over all access points, heard by the scan or not.
    total: Powers,
}

impl Profile {
    /// The mean of some profiles, each with its weight. There must be one.
    pub fn mix<'a>(parts: impl Iterator<Item = (&'a Self, f32)> + Clone) -> Self {
        let all: f32 = parts.clone().map(|(_, weight)| weight).sum();
        let mut mixed = Self::default();
        parts.for_each(|(part, weight)| mixed.add(part, weight / all));
        mixed
    }

    /// Adds a `share` of an `other`.
    pub fn add(&mut self, other: &Self, share: f32) {
        self.total = plus(self.total, other.total, share);
        if self.values.is_empty() {
            self.values.extend(other.values.iter().map(|&value| plus([0.0; 4], value, share)));
            return;
        }
        let sums = self.values.as_flattened_mut().iter_mut();
        sums.zip(other.values.as_flattened()).for_each(|(sum, value)| *sum += share * value);
    }
}

/// How a scan differs from a profile.
pub(super) struct Comparison {
    /// Each as a logarithm: Sørensen's distance at the four powers; at two of them without the gain and what the scan
    /// lacks; the deviation in dB with and without the gain; and one that forgives outliers.
    pub distances: [f32; DISTANCES],
    /// The scan's gain in tens of dB; the share of the profile's access points, and of its signal, that the scan lacks;
    /// and the share of the scan's signal that the profile lacks.
    pub balance: [f32; 4],
}

/// A scan, ready to be compared with many fingerprints.
pub(super) struct Query<'a> {
    weights: &'a [Weight],
    /// The access points that it heard, and that the survey did.
    pub aps: Vec<u32>,
    pub values: Vec<Powers>,
    total: Powers,
    /// For each of the site's access points, its place in `aps`, or one past their end.
    pub columns: Vec<u32>,
}

impl<'a> Query<'a> {
    pub fn new(scan: &Scan, weights: &'a [Weight]) -> Self {
        let known = scan.readings().iter().filter_map(|reading| {
            let powers = weights.get(reading.ap as usize)?.powers(reading.strength(), 1.0);
            (powers[3] > 0.0).then_some((reading.ap, powers))
        });
        let (aps, values): (Vec<u32>, Vec<Powers>) = known.unzip();
        let mut columns = vec![aps.len() as u32; weights.len()];
        for (column, &ap) in (0..).zip(&aps) {
            columns[ap as usize] = column;
        }
        let total = values.iter().fold([0.0; 4], |sum, &value| plus(sum, value, 1.0));
        Self { weights, aps, values, total, columns }
    }

    /// Makes a `profile` that of a `fingerprint`.
    pub fn fill(&self, profile: &mut Profile, fingerprint: &Fingerprint) {
        // What the scan did not hear lands in one more column, which spares a branch.
        let values = &mut profile.values;
        values.clear();
        values.resize(self.aps.len() + 1, [0.0; 4]);
        let mut total = [0.0; 4];
        for heard in &fingerprint.0 {
            let powers = self.weights[heard.ap as usize].powers(heard.strength(), heard.share());
            values[self.columns[heard.ap as usize] as usize] = powers;
            total = plus(total, powers, 1.0);
        }
        values.pop();
        profile.total = total;
    }

    /// The distance by which places are shortlisted. Half of it ignores the gain, and what the scan lacks.
    pub fn rough_distance(&self, profile: &Profile) -> f32 {
        let [whole, levelled, _] = self.sorensen(profile);
        whole[2] + whole[3] + levelled[2] + levelled[3]
    }

    /// Sørensen's distance; the same over the scan's access points, once both are equally loud; and the profile's sum over those.
    fn sorensen(&self, profile: &Profile) -> [Powers; 3] {
        let heard = profile.values.iter().fold([TINY; 4], |sum, &value| plus(sum, value, 1.0));
        let gain: Powers = from_fn(|power| self.total[power] / heard[power]);
        let mut shared = [0.0; 4];
        let mut shared_level = [0.0; 4];
        for (ours, theirs) in self.values.iter().zip(&profile.values) {
            shared = from_fn(|p| shared[p] + least(ours[p], theirs[p]));
            shared_level = from_fn(|p| shared_level[p] + least(ours[p], gain[p] * theirs[p]));
        }
        [
            from_fn(|p| 1.0 - 2.0 * shared[p] / (self.total[p] + profile.total[p])),
            from_fn(|p| 1.0 - shared_level[p] / self.total[p]),
            heard,
        ]
    }

    pub fn compare(&self, profile: &Profile) -> Comparison {
        let [whole, levelled, heard] = self.sorensen(profile);
        // Sums over the access points that both heard: of their weights, and of three measures of their difference.
        let mut sums = [TINY, 0.0, 0.0, 0.0];
        for (ours, theirs) in self.values.iter().zip(&profile.values) {
            let db = TYPICAL_DB * (ours[2] / ours[1] - theirs[2] / (theirs[1] + TINY));
            let closeness = TOLERATED_DB.powi(2) / (TOLERATED_DB.powi(2) + db * db);
            sums = plus(sums, [1.0, db, db * db, closeness], ours[1] * theirs[0] / ours[0]);
        }
        let [both, db, squares, closeness] = sums;
        let gain = db / both;
        // As if a share of one more reading were 10 dB off, since a single one always agrees with itself.
        let deviation = |variance: f32| ((both * variance.max(0.0) + 10.0) / (both + 0.1)).sqrt();
        let distances = [
            whole[0],
            whole[1],
            whole[2],
            whole[3],
            levelled[1],
            levelled[3],
            deviation(squares / both) / 20.0,
            deviation(squares / both - gain * gain) / 20.0,
            1.0 - closeness / self.total[1],
        ];
        let lacked = |power: usize| (1.0 - heard[power] / (profile.total[power] + TINY)).max(0.0);
        Comparison {
            distances: distances.map(|distance| (distance.max(0.0) + LEAST_DISTANCE).ln()),
            balance: [gain / 10.0, lacked(0), lacked(2), 1.0 - both / self.total[1]],
        }
    }
}
