//! Which scans are held out together. A scan must never be left with a twin in training, or the
//! held-out error is far smaller than any that a user will see.

use rand::seq::SliceRandom;
use runtime::Familiarity;
use survey::random::stream;
use survey::{Draws, HeldOutBy, Nearby, Place, Survey, group_of, quantile, split};

use crate::{Method, Settings};

/// An eighth of the survey is held out at a time. With more gone, a copy is clearly worse than the model.
const FOLDS: usize = 8;
/// Folds are added until they hold this many places. Walks differ far more than patches do, so it takes
/// as many of them.
const ENOUGH_PLACES: usize = 120;
/// They must hold this many patches too.
const ENOUGH_PATCHES: usize = 40;
/// Each fold is another training, and the paper's takes as long on a small survey as on a large.
const ENOUGH_FOR_PAPER: usize = 10;
/// Scans at one place are much alike, so this many stand for it, and each place counts about the same.
const PLACE_SCANS: usize = 8;
/// More scans in a fold would add time, and no precision that matters.
const FOLD_SCANS: usize = 1500;

/// The sizes that a patch of places may have.
const PATCHES: [usize; 6] = [1, 2, 3, 6, 12, 24];
/// A survey needs this many places for each one in a patch.
const PLACES_PER_PATCH_MEMBER: usize = 30;
/// A patch has at least this many scans.
const PATCH_SCANS: usize = 3;
/// It takes in the neighbours that match a scan better than this, as a scan of another day hardly ever does.
const TWIN_MISMATCH: f64 = 0.15;
/// The places at which that is tried.
const TRIED_PLACES: usize = 100;
/// The neighbours that each is compared with.
const TRIED_NEIGHBOURS: usize = 6;
/// The scans of each neighbour.
const TRIED_SCANS: usize = 4;

/// A room without positions is cut into this many stretches of time, and each fold has one of every room.
const STRETCHES: usize = 5;
/// The scans on either side of a stretch share its spot and its cached readings. This share of the room's
/// are left out with it.
const MARGIN_SHARE: f64 = 0.1;
/// No more than this many are.
const MOST_MARGIN: usize = 5;
/// Scans that are tried of each stretch.
const STRETCH_SCANS: usize = 200;

/// The records that one copy of the model is trained without, and those of them that it is tried on.
#[derive(Default)]
pub(crate) struct Fold {
    pub left_out: Vec<usize>,
    pub tried: Vec<usize>,
}

pub(crate) struct Folds {
    pub by: HeldOutBy,
    /// How many places, walks or stretches they hold in all.
    pub count: usize,
    pub folds: Vec<Fold>,
    /// Records that were taken one after the other, and show how devices move.
    pub sequences: Vec<Vec<usize>>,
}

impl Folds {
    pub fn new(survey: &Survey, settings: &Settings) -> Self {
        if survey.has_positions() {
            Self::in_space(survey, settings)
        } else {
            Self::in_time(survey)
        }
    }

    /// Whole walks where there are any, and patches of the places that were surveyed standing.
    fn in_space(survey: &Survey, settings: &Settings) -> Self {
        let random = &mut stream(settings.seed, "folds", 0);
        let Draws { by, walks: mut groups, places: stood } = Draws::of(survey);
        groups.shuffle(random);
        groups.extend(split::patches(&stood, patch_size(survey, &stood), random));

        let places = survey.places();
        let all = groups.len();
        let mut folds = split::deal(groups, FOLDS);
        let turns = folds.len();
        let to_hold = |enough: usize, of: usize| (enough * turns).div_ceil(of);
        folds.truncate(match (settings.method, by) {
            (Method::Paper, _) => to_hold(ENOUGH_FOR_PAPER, places.len()),
            (_, HeldOutBy::Walks) => to_hold(ENOUGH_PLACES, all),
            _ => to_hold(ENOUGH_PLACES, stood.len()).max(to_hold(ENOUGH_PATCHES, all)),
        });
        let fold_of = group_of(&folds, survey.records.len());
        let is_held =
            |place: &&Place| place.records.iter().any(|&record| fold_of[record].is_some());
        let count = match by {
            HeldOutBy::Places => places.iter().filter(is_held).count(),
            _ => (0..all).filter(|group| group % turns < folds.len()).count(),
        };
        let fold = |(number, left_out): (usize, Vec<usize>)| {
            let few = |place: &Place| {
                let mut held = place.records.clone();
                held.retain(|&record| fold_of[record] == Some(number));
                thinned(&held, PLACE_SCANS)
            };
            Fold {
                left_out,
                tried: thinned(&places.iter().flat_map(few).collect::<Vec<_>>(), FOLD_SCANS),
            }
        };
        Self {
            by,
            count,
            folds: folds.into_iter().enumerate().map(fold).collect(),
            sequences: survey.walks(),
        }
    }

    /// Stretches of the time in each room. A whole room cannot be held out, since no other stands for it.
    fn in_time(survey: &Survey) -> Self {
        let mut folds: Vec<Fold> = (0..STRETCHES).map(|_| Fold::default()).collect();
        let mut sequences = Vec::new();
        // A room's only scan cannot be spared.
        for Place { mut records, .. } in
            survey.places().into_iter().filter(|room| room.records.len() > 1)
        {
            survey::sort_by_time(&mut records, |record| &survey.records[record].scan);
            let margin = ((MARGIN_SHARE * records.len() as f64).round() as usize).min(MOST_MARGIN);
            for (stretch, fold) in folds.iter_mut().enumerate() {
                let [start, end] =
                    [stretch, stretch + 1].map(|cut| cut * records.len() / STRETCHES);
                let tried = &records[start..end.min(start + STRETCH_SCANS)];
                fold.left_out.extend(
                    &records[start.saturating_sub(margin)..records.len().min(end + margin)],
                );
                fold.tried.extend(tried);
                sequences.extend((!tried.is_empty()).then(|| tried.to_vec()));
            }
        }
        folds.retain(|fold| !fold.tried.is_empty());
        Self { by: HeldOutBy::Time, count: sequences.len(), folds, sequences }
    }
}

/// The fewest neighbouring places that leave no twin of their scans outside.
fn patch_size(survey: &Survey, places: &[Place]) -> usize {
    let familiarity = Familiarity::new(survey);
    let largest = (places.len() / PLACES_PER_PATCH_MEMBER).max(1);
    let nearby = Nearby::new(places.iter().map(|place| place.position));
    let scans = |place: &Place| {
        let few = thinned(&place.records, TRIED_SCANS).into_iter();
        few.map(|record| &survey.records[record].scan).collect::<Vec<_>>()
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

/// At most so many of `records`, evenly spaced.
fn thinned(records: &[usize], most: usize) -> Vec<usize> {
    records.iter().copied().step_by(records.len().div_ceil(most).max(1)).collect()
}
