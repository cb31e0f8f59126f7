//! Which scans share their errors. Those are held out together, and count as one in an interval.

use serde::{Deserialize, Serialize};

use crate::{Nearby, Place, Survey, group_of};

/// A walk with more than one in this many of the survey's scans is cut up.
const LONG_WALK: usize = 5;
/// Each of its pieces then has one in this many.
const PIECE: usize = 16;
/// If more of the walked scans than this share their place with another walk, the walks went over marked
/// points, and it is those that must be held out.
const MOST_TWINS: f64 = 0.25;
/// Up to so many places are taps at one spot if all others are this many times as far away.
const MOST_TAPS: usize = 8;
const APART: f64 = 4.0;
/// A few places lie that close by chance, so more than this share of them must.
const FEWEST_RETAPPED: f64 = 1.0 / 3.0;

/// What is held out as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HeldOutBy {
    /// Small patches of places.
    #[default]
    Places,
    /// Walks. The scans of one share a device, a minute and cached readings.
    Walks,
    /// Stretches of the time that was spent in each room.
    Time,
}

/// A survey's records, in groups that are independent of each other.
pub struct Draws {
    /// Whether the walks or the places have more of the scans.
    pub by: HeldOutBy,
    /// The records of each walk.
    pub walks: Vec<Vec<usize>>,
    /// The places of the other records. A spot that was tapped again, a little to the side, is one.
    pub places: Vec<Place>,
}

impl Draws {
    /// Those of a `survey` with positions.
    pub fn of(survey: &Survey) -> Self {
        let scans = survey.records.len();
        let pieces = |walk: Vec<usize>| {
            let is_long = walk.len() > scans / LONG_WALK;
            let length = if is_long { scans.div_ceil(PIECE) } else { walk.len() };
            walk.chunks(length).map(Vec::from).collect::<Vec<_>>()
        };
        let mut places = survey.places();
        let mut walks: Vec<Vec<usize>> = survey.walks().into_iter().flat_map(pieces).collect();
        if twins(&places, &group_of(&walks, scans)) > MOST_TWINS {
            walks.clear();
        }
        let walk_of = group_of(&walks, scans);
        for place in &mut places {
            place.records.retain(|&record| walk_of[record].is_none());
        }
        places.retain(|place| !place.records.is_empty());
        let places = spots(places);
        let is_walked = 2 * walk_of.iter().flatten().count() > scans;
        Self { by: if is_walked { HeldOutBy::Walks } else { HeldOutBy::Places }, walks, places }
    }
}

/// The share of the walked records whose place is on another walk too.
fn twins(places: &[Place], walk_of: &[Option<usize>]) -> f64 {
    let shared = |place: &Place| {
        let walks: Vec<usize> =
            place.records.iter().filter_map(|&record| walk_of[record]).collect();
        if walks.iter().all(|&walk| walk == walks[0]) { 0 } else { walks.len() }
    };
    places.iter().map(shared).sum::<usize>() as f64 / walk_of.iter().flatten().count().max(1) as f64
}

/// The `places`, with the taps at one spot joined.
fn spots(mut places: Vec<Place>) -> Vec<Place> {
    let mut taps: Vec<Vec<usize>> = vec![Vec::new(); places.len()];
    let (levels, level_of) = crate::factorise(places.iter().map(|place| place.level.clone()));
    let mut floors = vec![Vec::new(); levels.len()];
    level_of.into_iter().zip(0..).for_each(|(level, place)| floors[level].push(place));
    for floor in floors {
        let nearby = Nearby::new(floor.iter().map(|&place: &usize| places[place].position));
        for &place in &floor {
            let nearest = nearby.nearest(places[place].position, MOST_TAPS + 1);
            let is_apart = |&count: &usize| nearest[count].1 > APART * nearest[count - 1].1;
            let count = (2..nearest.len()).rfind(is_apart).unwrap_or(0);
            taps[place] = nearest[..count].iter().map(|near| floor[near.0]).collect();
        }
    }
    let retapped = taps.iter().filter(|taps| !taps.is_empty()).count();
    if retapped as f64 > FEWEST_RETAPPED * places.len() as f64 {
        for (place, taps) in taps.into_iter().enumerate() {
            if !places[place].records.is_empty() {
                let records = taps.iter().flat_map(|&tap| std::mem::take(&mut places[tap].records));
                let records: Vec<usize> = records.collect();
                places[place].records.extend(records);
            }
        }
        places.retain(|place| !place.records.is_empty());
    }
    places
}
