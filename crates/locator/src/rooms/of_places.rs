//! Rooms from a belief. A point belongs to the room of the nearest surveyed place on its level.

use std::collections::{HashMap, HashSet};

use belief::Belief;
use survey::{Label, Level, Nearby, Point};

use super::Room;

/// Points that stand for a belief. Probabilities come in steps of one in this many.
const SAMPLES: usize = 64;

pub(crate) struct RoomMap {
    /// Places that name no room count as one without a name.
    pub rooms: Vec<Room>,
    /// Each level's places, and the number of each one's room.
    levels: HashMap<Level, (Nearby, Vec<usize>)>,
}

impl RoomMap {
    /// `None` if no scan names a room. A place has the first room that any of its scans names.
    pub fn new(scans: impl Iterator<Item = (Point, Level, Label)>) -> Option<Self> {
        let (named, unnamed): (Vec<_>, Vec<_>) = scans.partition(|scan| scan.2.is_some());
        named.first()?;
        let (mut seen, mut places) = (HashSet::new(), [named, unnamed].concat());
        places.retain(|(position, level, _)| seen.insert((position.key(), level.clone())));
        let (rooms, numbers) =
            survey::factorise(places.iter().map(|(_, level, room)| (level.clone(), room.clone())));
        let mut levels: HashMap<Level, (Vec<Point>, Vec<usize>)> = HashMap::new();
        for ((position, level, _), number) in places.into_iter().zip(numbers) {
            levels.entry(level).or_default().extend([(position, number)]);
        }
        let indexed = |(level, (points, rooms))| (level, (Nearby::new(points), rooms));
        Some(Self { rooms, levels: levels.into_iter().map(indexed).collect() })
    }

    /// The probability of each room on the likeliest level that has any, with the belief's deviations times
    /// `narrowing`.
    pub fn probabilities(&self, belief: &Belief, narrowing: f64) -> Vec<(usize, f64)> {
        let (level, probability) = belief.level();
        let Some((places, rooms)) = self.levels.get(level) else { return Vec::new() };
        let points = belief.samples(SAMPLES, narrowing).into_iter();
        let mut found: Vec<usize> =
            points.filter_map(|point| Some(rooms[places.any_nearest(point)?])).collect();
        found.sort_unstable();
        // One more point than was drawn, since a finite sample is never sure.
        let share =
            |same: &[usize]| (same[0], probability * same.len() as f64 / (SAMPLES + 1) as f64);
        found.chunk_by(|a, b| a == b).map(share).collect()
    }
}
