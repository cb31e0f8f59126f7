//! The radio map: what each surveyed place sounds like.

use knn_init::{Distance, Inverted};
use serde::{Deserialize, Serialize};
use store::Archive;
use survey::Point;

/// No real scan matches better than this, unless the survey has that very scan.
const LEAST_DISTANCE: f64 = 1e-3;

/// Access points, rising, and their values.
pub type Row = Vec<(u32, f64)>;

/// How a scan is compared with the map.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Matching {
    /// The power of the difference in overall strength that is put down to the device's gain. The rest
    /// says something about the place. Only access points that the scan heard are compared for it, or
    /// one that has gone would look like a weaker device.
    gain: f64,
    /// How much an access point counts that a place heard and the scan does not. It may have gone.
    absent: f64,
    /// The places that are compared exactly.
    candidates: usize,
}

impl Default for Matching {
    fn default() -> Self {
        Self { gain: 1.0 / 3.0, absent: 0.4, candidates: 64 }
    }
}

/// A surveyed place.
pub struct MappedPlace {
    /// Where it is.
    pub position: Point,
    /// Its floor's index in the layout.
    pub level: usize,
    /// How many distinct scans were taken there.
    pub scans: u32,
}

/// A place that sounds like a scan.
#[derive(Clone, Copy)]
pub(crate) struct Match<'a> {
    pub place: &'a MappedPlace,
    /// Its fingerprint that is most like the scan, and the Sørensen distance to it.
    pub row: &'a Row,
    pub distance: f64,
}

/// The places' fingerprints, indexed.
pub struct RadioMap {
    matching: Matching,
    places: Vec<MappedPlace>,
    /// The fingerprints, and the place of each.
    rows: Vec<Row>,
    owners: Vec<u32>,
    index: Inverted,
}

impl RadioMap {
    /// A map of `places`. Each of the `rows` is a fingerprint of the place that `owners` numbers.
    pub fn new(places: Vec<MappedPlace>, rows: Vec<Row>, owners: Vec<u32>) -> Self {
        Self::indexed(Matching::default(), places, rows, owners)
    }

    fn indexed(
        matching: Matching,
        places: Vec<MappedPlace>,
        rows: Vec<Row>,
        owners: Vec<u32>,
    ) -> Self {
        Self { matching, places, index: Inverted::new(&rows, Distance::Sorensen), rows, owners }
    }

    /// A scan's `values` as a row, and the places that sound most like it, the likest first.
    pub(super) fn matches(&self, values: &[(u32, f32)]) -> (Row, Vec<Match<'_>>) {
        let query = values.iter().map(|&(ap, value)| (ap, f64::from(value))).collect::<Row>();
        // A place is represented by its most similar fingerprint, which is often of a similar device.
        let mut closest = vec![(1.0, u32::MAX); self.places.len()];
        self.index.within(&query, 1.0, |row, distance| {
            let best = &mut closest[self.owners[row] as usize];
            if distance < best.0 {
                *best = (distance, row as u32);
            }
        });
        closest.retain(|&(_, row)| row != u32::MAX);
        if closest.len() > self.matching.candidates {
            closest.select_nth_unstable_by(self.matching.candidates, |a, b| {
                a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
            });
            closest.truncate(self.matching.candidates);
        }
        let dense = Dense::of(&query);
        let measure = |(_, row): (f32, u32)| {
            let place = &self.places[self.owners[row as usize] as usize];
            let row = &self.rows[row as usize];
            Match { place, row, distance: self.matching.distance(&dense, row).max(LEAST_DISTANCE) }
        };
        let mut matches: Vec<Match> = closest.into_iter().map(measure).collect();
        matches.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        (query, matches)
    }

    pub(super) fn save(&self, archive: &mut Archive) {
        let places = self.places.iter();
        let entries = || self.rows.iter().flatten();
        let rows =
            self.owners.iter().zip(&self.rows).flat_map(|(&owner, row)| [owner, row.len() as u32]);
        archive.put_json("map", &self.matching);
        archive.put(
            "map.positions",
            &places.clone().flat_map(|p| [p.position.x, p.position.y]).collect::<Vec<_>>(),
        );
        archive
            .put("map.places", &places.flat_map(|p| [p.level as u32, p.scans]).collect::<Vec<_>>());
        archive.put("map.rows", &rows.collect::<Vec<_>>());
        archive.put("map.ap", &entries().map(|entry| entry.0).collect::<Vec<_>>());
        archive.put("map.values", &entries().map(|entry| entry.1 as f32).collect::<Vec<_>>());
    }

    pub(super) fn load(
        archive: &mut Archive,
        access_points: usize,
        levels: usize,
    ) -> Result<Self, store::Error> {
        let (matching, positions): (Matching, Vec<f64>) =
            (archive.get_json("map")?, archive.get("map.positions")?);
        let [places, rows, aps] =
            ["map.places", "map.rows", "map.ap"].map(|name| archive.get::<u32>(name));
        let places = places?;
        let rows = rows?;
        let aps = aps?;
        let values = archive.get_finite("map.values", aps.len())?;
        let rows = rows.as_chunks::<2>().0;
        let place = |(&at, &[level, scans]): (&[f64; 2], &[u32; 2])| MappedPlace {
            position: at.into(),
            level: level as usize,
            scans,
        };
        let places: Vec<MappedPlace> =
            positions.as_chunks().0.iter().zip(places.as_chunks().0).map(place).collect();
        let sound = (0.0..=1.0).contains(&matching.gain)
            && (0.0..=1.0).contains(&matching.absent)
            && (1..=10_000).contains(&matching.candidates)
            && positions.iter().all(|coordinate| coordinate.abs() < 1e13)
            && places.iter().all(|place| place.level < levels)
            && rows.iter().all(|&[owner, _]| (owner as usize) < places.len())
            && rows.iter().map(|&[_, count]| count as usize).sum::<usize>() == aps.len()
            && aps.iter().all(|&ap| (ap as usize) < access_points)
            && values.iter().all(|value| (0.0..1e9).contains(value));
        store::Error::unless(sound, "radio map")?;
        // A large map would otherwise be in memory three times: stored, as rows, and in the index.
        archive.take("map.ap")?;
        archive.take("map.values")?;
        let mut entries = aps.into_iter().zip(values.into_iter().map(f64::from));
        let row =
            |&[owner, count]: &[u32; 2]| (entries.by_ref().take(count as usize).collect(), owner);
        let (rows, owners) = rows.iter().map(row).unzip();
        drop(entries);
        Ok(Self::indexed(matching, places, rows, owners))
    }
}

impl Matching {
    fn distance(self, scan: &Dense, row: &Row) -> f64 {
        let mut heard = 0.0;
        let mut all = 0.0;
        for &(ap, value) in row {
            heard += value * f64::from(scan.at(ap) > 0.0);
            all += value;
        }
        let gain = (heard / scan.sum).powf(self.gain);
        1.0 - 2.0 * scan.shared(gain, row) / (gain * scan.sum + heard + self.absent * (all - heard))
    }
}

/// A row with its zeros written out, to be compared with many others.
pub(crate) struct Dense {
    values: Vec<f64>,
    pub sum: f64,
}

impl Dense {
    pub fn of(row: &Row) -> Self {
        let mut values = vec![0.0; row.iter().map(|entry| entry.0 as usize + 1).max().unwrap_or(0)];
        row.iter().for_each(|&(ap, value)| values[ap as usize] = value);
        Self { values, sum: row.iter().map(|entry| entry.1).sum() }
    }

    pub fn at(&self, ap: u32) -> f64 {
        self.values.get(ap as usize).copied().unwrap_or(0.0)
    }

    /// The Sørensen distance to the `other`.
    pub fn distance(&self, other: &Row) -> f64 {
        1.0 - 2.0 * self.shared(1.0, other)
            / (self.sum + other.iter().map(|entry| entry.1).sum::<f64>())
    }

    /// What this row, times `gain`, has in common with the `other`: the numerator of Sørensen's similarity.
    pub fn shared(&self, gain: f64, other: &Row) -> f64 {
        let least = |&(ap, theirs): &(u32, f64)| {
            let ours = gain * self.at(ap);
            if ours < theirs { ours } else { theirs }
        };
        other.iter().map(least).sum()
    }
}
