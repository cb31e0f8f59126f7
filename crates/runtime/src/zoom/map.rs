//! The radio map: what each surveyed place sounds like, and which places lie around it.

use knn_init::{Distance, Inverted};
use store::Archive;
use survey::{Nearby, Point};

use super::fingerprint::{Fingerprint, Heard};
use super::profile::{Query, Weight};
use crate::leb128::{read, write};

/// A place's surroundings are this many places of its floor, itself among them.
const SURROUNDINGS: usize = 12;

/// A surveyed place, or several that lie too close together to be told apart.
pub struct MappedPlace {
    /// Where it is.
    pub position: Point,
    /// Its cell's index in the layout.
    pub cell: usize,
    /// How many distinct scans were taken there.
    pub scans: u32,
    /// One or a few, which keep apart the devices and directions that it was surveyed with.
    pub fingerprints: Vec<Fingerprint>,
}

/// The places, indexed by their signals and by their positions.
pub struct RadioMap {
    /// For each cell, the length that all others are measured in: the error that the site allows there.
    pub(super) units: Vec<f64>,
    pub(super) places: Vec<MappedPlace>,
    pub(super) weights: Vec<Weight>,
    /// The numbers of each cell's places, and those places by position.
    pub(super) cells: Vec<(Vec<usize>, Nearby)>,
    /// For each place, the numbers of those around it with their distances in units, nearest first.
    pub(super) surroundings: Vec<Vec<(u32, f32)>>,
    /// Every fingerprint, and the place of each.
    index: Inverted,
    owners: Vec<u32>,
}

impl RadioMap {
    /// A map of `places` in cells with these `units`, and the `trust` in each access point.
    pub fn new(places: Vec<MappedPlace>, units: Vec<f64>, trust: &[f32]) -> Self {
        let fingerprints = || places.iter().flat_map(|place| &place.fingerprints);
        let mut hearing = vec![0.0; trust.len()];
        for heard in fingerprints().flat_map(|fingerprint| &fingerprint.0) {
            hearing[heard.ap as usize] += heard.share();
        }
        let all = fingerprints().count() as f32;
        let weight = |(&trust, hearing): (&f32, f32)| match hearing > 0.0 {
            true => Weight { trust, rarity: (all / hearing).ln_1p() },
            false => Weight { trust: 0.0, rarity: 0.0 },
        };
        let weights: Vec<Weight> = trust.iter().zip(hearing).map(weight).collect();

        let entry = |heard: &Heard| {
            let powers = weights[heard.ap as usize].powers(heard.strength(), heard.share());
            (powers[2] > 0.0).then(|| (heard.ap, f64::from(powers[2])))
        };
        let rows: Vec<&Fingerprint> = fingerprints().collect();
        let index = Inverted::of(&rows, |row| row.0.iter().filter_map(entry), Distance::Sorensen);
        let numbered = (0..).zip(&places);
        let owners = numbered.flat_map(|(number, place)| vec![number; place.fingerprints.len()]);

        let mut members = vec![Vec::new(); units.len()];
        for (number, place) in places.iter().enumerate() {
            members[place.cell].push(number);
        }
        let by_position = |members: Vec<usize>| {
            let nearby = Nearby::new(members.iter().map(|&member| places[member].position));
            (members, nearby)
        };
        let cells: Vec<_> = members.into_iter().map(by_position).collect();
        let around = |place: &MappedPlace| {
            let (members, nearby) = &cells[place.cell];
            let nearest = nearby.nearest(place.position, SURROUNDINGS).into_iter();
            nearest
                .map(|(near, length)| (members[near] as u32, (length / units[place.cell]) as f32))
                .collect()
        };
        let surroundings = places.iter().map(around).collect();
        Self { units, owners: owners.collect(), places, weights, cells, surroundings, index }
    }

    pub(crate) fn places(&self) -> &[MappedPlace] {
        &self.places
    }

    /// The numbers of at most so many places that sound most like the `query`, in no order.
    pub(super) fn likest(&self, query: &Query, most: usize) -> Vec<usize> {
        let values = query.values.iter().map(|powers| f64::from(powers[2]));
        let row: Vec<(u32, f64)> = query.aps.iter().copied().zip(values).collect();
        let mut distances = vec![1.0_f32; self.places.len()];
        self.index.within(&row, 1.0, |fingerprint, distance| {
            let least = &mut distances[self.owners[fingerprint] as usize];
            *least = least.min(distance);
        });
        let mut places: Vec<usize> =
            (0..distances.len()).filter(|&place| distances[place] < 1.0).collect();
        if places.len() > most {
            places.select_nth_unstable_by_key(most, |&place| (distances[place].to_bits(), place));
            places.truncate(most);
        }
        places
    }

    pub(super) fn save(&self, archive: &mut Archive) {
        let mut bytes = Vec::new();
        for place in &self.places {
            for number in [place.cell as u32, place.scans, place.fingerprints.len() as u32] {
                write(&mut bytes, number);
            }
            place.fingerprints.iter().for_each(|fingerprint| fingerprint.write(&mut bytes));
        }
        let positions = self.places.iter().flat_map(|place| [place.position.x, place.position.y]);
        archive.put_json("map.units", &self.units);
        archive.put("map.positions", &positions.collect::<Vec<_>>());
        archive.put("map.places", &bytes);
    }

    pub(super) fn load(
        archive: &mut Archive,
        cells: usize,
        trust: &[f32],
    ) -> Result<Self, store::Error> {
        let units: Vec<f64> = archive.get_json("map.units")?;
        let positions: Vec<f64> = archive.get("map.positions")?;
        let bytes = &mut archive.take("map.places")?.into_iter();
        let place = |&position: &[f64; 2]| {
            let cell = read(bytes).filter(|&cell| (cell as usize) < cells)? as usize;
            let scans = read(bytes).filter(|&scans| scans > 0)?;
            let count = read(bytes).filter(|&count| count > 0)?;
            let fingerprints = (0..count).map(|_| Fingerprint::read(bytes, trust.len()));
            let fingerprints = fingerprints.collect::<Option<_>>()?;
            Some(MappedPlace { position: position.into(), cell, scans, fingerprints })
        };
        let places: Vec<MappedPlace> = positions.as_chunks().0.iter().map_while(place).collect();
        let is_sound = positions.len() == 2 * places.len()
            && positions.iter().all(|coordinate| coordinate.abs() < 1e13)
            && units.len() == cells
            && units.iter().all(|&unit| unit > 0.0 && unit < 1e14);
        store::Error::unless(is_sound, "radio map")?;
        Ok(Self::new(places, units, trust))
    }
}
