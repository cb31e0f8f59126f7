//! Which scans are held out together. A scan must never be left with a twin in training, or the
//! held-out error is far smaller than any that a user will see.

use rand::seq::SliceRandom;
use survey::random::stream;
use survey::{Nearby, Place, Survey, group_of, quantile, split};

use crate::familiarity::Familiarity;
use crate::{HeldOutBy, Method, Settings};

/// An eighth of the survey is held out at a time. With more gone, a copy is clearly worse than the model.
const FOLDS: usize = 8;
/// Folds are added until they hold this many places and patches. Walks differ far more than patches do,
/// so as many of them are held out as of places.
const ENOUGH_PLACES: usize = 120;
const ENOUGH_PATCHES: usize = 40;
const ENOUGH_FOR_PAPER: usize = 10;
/// A walk with more than one in `LONG_WALK` of the survey's scans is cut into stretches of one in `STRETCH`.
const LONG_WALK: usize = 5;
const STRETCH: usize = 16;
/// If more of the walked scans than this share their place with another walk, the walks went over marked
/// points, and it is those that must be held out.
const MOST_TWINS: f64 = 0.25;
/// The sizes that a patch of places may have, and the places that a survey needs for each in a patch.
const PATCHES: [usize; 6] = [1, 2, 3, 6, 12, 24];
const PLACES_PER_PATCH_MEMBER: usize = 30;
/// A patch has at least this many scans, and takes in the neighbours that match a scan better than
/// this, as a scan of another day hardly ever does.
const PATCH_SCANS: usize = 3;
const TWIN_MISMATCH: f64 = 0.15;
/// That is tried at this many places, against this many neighbours and scans of each.
const TRIED_PLACES: usize = 100;
const TRIED_NEIGHBOURS: usize = 6;
const TRIED_SCANS: usize = 4;

/// The records that each copy of the model is trained without.
pub(crate) struct Folds {
    pub by: HeldOutBy,
    /// How many places or walks they hold in all.
    pub count: usize,
    pub folds: Vec<Vec<usize>>,
}

impl Folds {
    /// Whole walks where there are any, and patches of the places that were surveyed standing.
    pub fn new(survey: &Survey, settings: &Settings) -> Self {
        let (random, scans) = (&mut stream(settings.seed, "folds", 0), survey.records.len());
        let ((by, mut groups, places), all_places) = (walks_and_places(survey), survey.places());
        groups.shuffle(random);
        groups.extend(split::patches(&places, patch_size(survey, &places), random));

        let (all, mut folds) = (groups.len(), split::deal(groups, FOLDS));
        let turns = folds.len();
        let to_hold = |enough: usize, of: usize| (enough * turns).div_ceil(of);
        folds.truncate(match (settings.method, by) {
            // Each fold is another training, and the paper's takes as long on a small survey as on a large.
            (Method::Paper, _) => to_hold(ENOUGH_FOR_PAPER, all_places.len()),
            (_, HeldOutBy::Walks) => to_hold(ENOUGH_PLACES, all),
            _ => to_hold(ENOUGH_PLACES, places.len()).max(to_hold(ENOUGH_PATCHES, all)),
        });
        let count = match by {
            HeldOutBy::Places => {
                let fold_of = group_of(&folds, scans);
                let is_held = |place: &&Place| place.records.iter().any(|&r| fold_of[r].is_some());
                all_places.iter().filter(is_held).count()
            }
            _ => (0..all).filter(|group| group % turns < folds.len()).count(),
        };
        Self { by, count, folds }
    }
}

/// The walks of a survey, the places of its other scans, and which of them have the most.
pub(crate) fn walks_and_places(survey: &Survey) -> (HeldOutBy, Vec<Vec<usize>>, Vec<Place>) {
    let (mut places, scans) = (survey.places(), survey.records.len());
    let stretches = |walk: Vec<usize>| {
        let is_long = walk.len() > scans / LONG_WALK;
        let length = if is_long { scans.div_ceil(STRETCH) } else { walk.len() };
        walk.chunks(length).map(Vec::from).collect::<Vec<_>>()
    };
    let mut walks: Vec<Vec<usize>> = survey.walks().into_iter().flat_map(stretches).collect();
    if twins(&places, &group_of(&walks, scans)) > MOST_TWINS {
        walks.clear();
    }
    let walk_of = group_of(&walks, scans);
    places.iter_mut().for_each(|place| place.records.retain(|&record| walk_of[record].is_none()));
    places.retain(|place| !place.records.is_empty());
    let is_walked = 2 * walk_of.iter().flatten().count() > scans;
    (if is_walked { HeldOutBy::Walks } else { HeldOutBy::Places }, walks, places)
}

/// The share of the walked records whose place is on another walk too.
fn twins(places: &[Place], walk_of: &[Option<usize>]) -> f64 {
    let shared = |place: &Place| {
        let own: Vec<usize> = place.records.iter().filter_map(|&record| walk_of[record]).collect();
        if own.iter().all(|&walk| walk == own[0]) { 0 } else { own.len() }
    };
    places.iter().map(shared).sum::<usize>() as f64 / walk_of.iter().flatten().count().max(1) as f64
}

/// The fewest neighbouring places that leave no twin of their scans outside.
fn patch_size(survey: &Survey, places: &[Place]) -> usize {
    let (familiarity, largest) =
        (Familiarity::new(survey), (places.len() / PLACES_PER_PATCH_MEMBER).max(1));
    let nearby = Nearby::new(places.iter().map(|place| place.position));
    let scans = |place: &Place| {
        let few = place.records.iter().step_by(place.records.len().div_ceil(TRIED_SCANS));
        few.map(|&record| &survey.records[record].scan).collect::<Vec<_>>()
    };
    let mismatch_outside = |size: usize, place: &Place| {
        // Other floors lie among the nearest places too.
        let around = nearby
            .nearest(place.position, 8 * (size + TRIED_NEIGHBOURS))
            .into_iter()
            .map(|near| &places[near.0]);
        let outside = around
            .filter(|other| other.level == place.level)
            .skip(size)
            .take(TRIED_NEIGHBOURS)
            .flat_map(scans);
        outside
            .map(|other| 1.0 - familiarity.compare(scans(place)[0], other).familiarity)
            .fold(1.0, f64::min)
    };
    let all_scans: usize = places.iter().map(|place| place.records.len()).sum();
    let is_enough = |&size: &usize| {
        let tried = places.iter().step_by(places.len().div_ceil(TRIED_PLACES).max(1));
        size * all_scans >= PATCH_SCANS * places.len()
            && quantile(tried.map(|place| mismatch_outside(size, place)), 0.5)
                .is_none_or(|usual| usual >= TWIN_MISMATCH)
    };
    PATCHES.into_iter().find(is_enough).unwrap_or(PATCHES[PATCHES.len() - 1]).min(largest)
}
