//! Holds out one place at a time, and asks which of the others it sounds like.

use std::collections::{BTreeMap, HashMap};

use knn_init::{Distance, Inverted, Scale};
use rayon::prelude::*;
use survey::{Frame, Label, Level, Nearby, Point, Survey, mean, quantile};

/// A mistake that was copied down vouches for itself, so this many witnesses for a place do not count.
const COPIES: usize = 2;
/// The best matches that locate a place.
const MATCHES: usize = 2 * COPIES + 1;
/// Places around a position that show how it sounds there.
const AROUND: usize = 12;
/// Held-out places that are enough to know what is usual.
const SAMPLE: usize = 400;

/// The scans that one file has of one place.
pub(crate) struct Fingerprint {
    pub position: Point,
    pub level: Level,
    /// Its index in [`Holdouts::files`].
    pub file: usize,
    pub walk: Option<usize>,
    /// The mean of the scans, on KNN's scale.
    row: Vec<(u32, f64)>,
}

/// Where the other places put a held-out one.
#[derive(Clone, Copy)]
pub(crate) struct Located {
    /// The middle one of its best matches by distance, and how far away that is.
    pub at: Point,
    pub error: f64,
    /// The similarity of the best match that is at least that far away, from 0 to 1.
    pub similarity: f64,
}

/// The median error and similarity of held-out places, and the similarity that the poorest tenth stay under.
pub(crate) struct Usual {
    pub error: f64,
    pub similarity: f64,
    pub poor: f64,
}

pub(crate) struct Holdouts {
    pub places: Vec<Fingerprint>,
    pub files: Vec<Label>,
    pub frame: Frame,
    index: Inverted,
    /// Each floor's places, indexed by position.
    floors: HashMap<Level, (Vec<usize>, Nearby)>,
}

impl Holdouts {
    pub fn new(survey: &Survey, lift: f32) -> Self {
        let walk_of = survey::group_of(&survey.walks(), survey.records.len());
        let (files, file_of) =
            survey::factorise(survey.records.iter().map(|record| record.scan.tags.file.clone()));
        let mut by_file = BTreeMap::<_, Vec<usize>>::new();
        for (number, place) in survey.places().into_iter().enumerate() {
            for record in place.records {
                by_file.entry((number, file_of[record])).or_default().push(record);
            }
        }
        let fingerprint = |((_, file), records): ((usize, usize), Vec<usize>)| {
            let mut row = BTreeMap::<u32, f64>::new();
            for &record in &records {
                for &reading in survey.records[record].scan.lifted(lift).readings() {
                    *row.entry(reading.ap).or_default() +=
                        Scale::Powed.apply(reading) / records.len() as f64;
                }
            }
            let first = &survey.records[records[0]];
            let walk = walk_of[records[0]];
            Fingerprint {
                position: first.position,
                level: first.level.clone(),
                file,
                walk,
                row: row.into_iter().collect(),
            }
        };
        let mut places: Vec<Fingerprint> = by_file.into_par_iter().map(fingerprint).collect();
        places.retain(|place| !place.row.is_empty());

        let mut members: HashMap<Level, Vec<usize>> = HashMap::new();
        places
            .iter()
            .enumerate()
            .for_each(|(i, place)| members.entry(place.level.clone()).or_default().push(i));
        let indexed = |(level, members): (Level, Vec<usize>)| {
            let nearby = Nearby::new(members.iter().map(|&i| places[i].position));
            (level, (members, nearby))
        };
        let floors = members.into_iter().map(indexed).collect();
        let index = Inverted::new(
            &places.iter().map(|place| &place.row[..]).collect::<Vec<_>>(),
            Distance::Sorensen,
        );
        Self { places, files, frame: survey.frame, index, floors }
    }

    pub fn similarity(&self, a: usize, b: usize) -> f64 {
        1.0 - Distance::Sorensen.between(&self.places[a].row, &self.places[b].row)
    }

    /// How alike two of `members` sound that lie about `distance` apart, or 0 if none do.
    pub fn similarity_at(&self, members: &[usize], distance: f64) -> f64 {
        let sample = || members.iter().copied().step_by(members.len().div_ceil(SAMPLE / 2));
        let is_that_far = |&(a, b): &(usize, usize)| {
            let a = &self.places[a];
            let b = &self.places[b];
            (a.position.distance(b.position) / distance - 1.0).abs() < 0.2 && a.level == b.level
        };
        let pairs = sample().flat_map(|a| sample().map(move |b| (a, b))).filter(is_that_far);
        mean(pairs.map(|(a, b)| self.similarity(a, b))).unwrap_or(0.0)
    }

    /// The `count` other places of its floor that lie nearest to `place`, and their distances.
    pub fn neighbours(&self, place: usize, count: usize) -> impl Iterator<Item = (usize, f64)> {
        let (members, nearby) = &self.floors[&self.places[place].level];
        let nearest = nearby.nearest(self.places[place].position, count + 1).into_iter();
        nearest
            .map(|(i, distance)| (members[i], distance))
            .filter(move |near| near.0 != place)
            .take(count)
    }

    /// The `count` places of its floor that sound most like `place`, of those that may `compete`.
    pub fn matches(
        &self,
        place: usize,
        count: usize,
        compete: impl Fn(usize) -> bool,
    ) -> Vec<(usize, f64)> {
        let held_out = &self.places[place];
        let mut best = Vec::<(usize, f64)>::new();
        self.index.within(&held_out.row, 1.0, |other, distance| {
            let similarity = 1.0 - f64::from(distance);
            let rank = best.partition_point(|better| better.1 >= similarity);
            if rank < count
                && other != place
                && self.places[other].level == held_out.level
                && compete(other)
            {
                best.insert(rank, (other, similarity));
                best.truncate(count);
            }
        });
        best
    }

    /// Locates `place` by those that may `compete`, without its walk.
    pub fn locate(&self, place: usize, compete: impl Fn(usize) -> bool) -> Option<Located> {
        let held_out = &self.places[place];
        let is_apart =
            |other: usize| held_out.walk.is_none() || self.places[other].walk != held_out.walk;
        let located = |(other, similarity): (usize, f64)| {
            let at = self.places[other].position;
            Located { at, error: at.distance(held_out.position), similarity }
        };
        let matches = self.matches(place, MATCHES, |other| is_apart(other) && compete(other));
        let mut matches: Vec<Located> = matches.into_iter().map(located).collect();
        matches.sort_by(|a, b| a.error.total_cmp(&b.error));
        let similarity = matches.iter().skip(COPIES).map(|far| far.similarity).reduce(f64::max)?;
        Some(Located { similarity, ..matches[COPIES] })
    }

    /// How like the places within `radius` of its own position `place` sounds, of those that may `compete`.
    pub fn similarity_around(
        &self,
        place: usize,
        radius: f64,
        compete: impl Fn(usize) -> bool,
    ) -> f64 {
        let around = self
            .neighbours(place, AROUND)
            .filter(|&(other, distance)| distance <= radius && compete(other));
        let mut similarities: Vec<f64> =
            around.map(|(other, _)| self.similarity(place, other)).collect();
        similarities.sort_by(|a, b| b.total_cmp(a));
        similarities.get(COPIES).copied().unwrap_or(0.0)
    }

    /// The similarity of the best match within `radius` of `place`, of those that may `compete`, if there is one.
    pub fn best_within(
        &self,
        place: usize,
        radius: f64,
        compete: impl Fn(usize) -> bool,
    ) -> Option<f64> {
        let position = self.places[place].position;
        let is_near = |other: usize| {
            compete(other) && self.places[other].position.distance(position) <= radius
        };
        Some(self.matches(place, 1, is_near).first()?.1)
    }

    /// How a sample of `places` fares when each is held out.
    pub fn usual(&self, places: &[usize], compete: impl Fn(usize) -> bool + Sync) -> Option<Usual> {
        let sample = places.par_iter().step_by(places.len().div_ceil(SAMPLE).max(1));
        let located: Vec<Located> =
            sample.filter_map(|&place| self.locate(place, &compete)).collect();
        let similarity = |share| quantile(located.iter().map(|located| located.similarity), share);
        Some(Usual {
            error: quantile(located.iter().map(|located| located.error), 0.5)?,
            similarity: similarity(0.5)?,
            poor: similarity(0.1)?,
        })
    }
}
