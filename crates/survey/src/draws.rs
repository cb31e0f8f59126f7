//! Which scans share their errors. Those are held out together, and count as one in an interval.

use serde::{Deserialize, Serialize};

use crate::{Place, Survey, group_of};

/// A walk with more than one in this many of the survey's scans is cut up.
const LONG_WALK: usize = 5;
/// Each of its pieces then has one in this many.
const PIECE: usize = 16;
/// If more of the walked scans than this share their place with another walk, the walks went over marked
/// points, and it is those that must be held out.
const MOST_TWINS: f64 = 0.25;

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
    /// The places of the other records.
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
