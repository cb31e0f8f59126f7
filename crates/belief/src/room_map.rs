//! The rooms of floors that have positions. A point is in the room of the nearest surveyed place on its floor.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use survey::{Cell, Level, Nearby, Point, Record, Survey};

use crate::Belief;

/// Points that stand for a belief. Probabilities come in steps of one in this many.
const SAMPLES: usize = 64;

#[derive(Serialize, Deserialize)]
pub(crate) struct RoomMap {
    /// Places that name no room count as one without a name.
    rooms: Vec<Cell>,
    /// Each place, with the number of its room.
    places: Vec<(Point, usize)>,
    /// Each level's places, and the number of each one's room.
    #[serde(skip)]
    index: OnceLock<HashMap<Level, (Nearby, Vec<usize>)>>,
}

impl RoomMap {
    /// `None` if no scan with a position names a room. A place has the first room that any of its scans names.
    pub fn of(survey: &Survey) -> Option<Self> {
        let placed = survey.records.iter().filter(|record| !record.is_unplaced);
        let (named, unnamed): (Vec<_>, Vec<_>) = placed.partition(|record| record.room.is_some());
        named.first()?;
        let mut seen = HashSet::new();
        let mut places: Vec<&Record> = [named, unnamed].concat();
        places.retain(|record| seen.insert(record.place()));
        let room =
            |record: &&Record| Cell { level: record.level.clone(), room: record.room.clone() };
        let (rooms, numbers) = survey::factorise(places.iter().map(room));
        let mut places: Vec<_> = places.iter().map(|record| record.position).zip(numbers).collect();
        // In the survey's order they would retrace its walks.
        places.sort_by_key(|(position, _)| position.key());
        Some(Self { rooms, places, index: OnceLock::new() })
    }

    pub fn rooms(&self) -> &[Cell] {
        &self.rooms
    }

    /// The probability of each room on the likeliest level that has any, with the belief's deviations times
    /// `narrowing`.
    pub fn probabilities(&self, belief: &Belief, narrowing: f64) -> Vec<(usize, f64)> {
        let (level, probability) = belief.level();
        let index = self.index.get_or_init(|| self.by_level());
        let Some((places, rooms)) = index.get(level) else { return Vec::new() };
        let points = belief.samples(SAMPLES, narrowing).into_iter();
        let mut found: Vec<usize> =
            points.filter_map(|point| Some(rooms[places.any_nearest(point)?])).collect();
        found.sort_unstable();
        // One more point than was drawn, since a finite sample is never sure.
        let share =
            |same: &[usize]| (same[0], probability * same.len() as f64 / (SAMPLES + 1) as f64);
        found.chunk_by(|a, b| a == b).map(share).collect()
    }

    fn by_level(&self) -> HashMap<Level, (Nearby, Vec<usize>)> {
        let mut levels: HashMap<Level, (Vec<Point>, Vec<usize>)> = HashMap::new();
        for &(position, number) in &self.places {
            if let Some(room) = self.rooms.get(number) {
                levels.entry(room.level.clone()).or_default().extend([(position, number)]);
            }
        }
        let indexed = |(level, (points, rooms))| (level, (Nearby::new(points), rooms));
        levels.into_iter().map(indexed).collect()
    }
}
