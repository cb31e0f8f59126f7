//! Seeded ways to hold scans out of training. Each pair is the training part, then the test part.

use rand::seq::SliceRandom;

use crate::{Nearby, Survey, random};

/// Holds out a `share` of the scans, drawn at random. This is the paper's split. It puts the same
/// places on both sides, so it measures recall of surveyed spots.
pub fn at_random(survey: &Survey, share: f64, seed: u64) -> (Survey, Survey) {
    hold_out(survey, draw(survey.records.len(), share, seed))
}

/// Holds out every scan of a `share` of the places.
pub fn by_place(survey: &Survey, share: f64, seed: u64) -> (Survey, Survey) {
    let places = survey.places();
    let held = draw(places.len(), share, seed);
    hold_out(survey, held.into_iter().flat_map(|i| &places[i].records).copied())
}

/// Deals the places to at most `folds` folds, and gives each fold's records.
///
/// Places go in patches of up to `patch` neighbours on a floor. Neighbours are often surveyed a
/// minute apart, and are then more alike than a later scan is to either of them.
pub fn folds(survey: &Survey, folds: usize, patch: usize, seed: u64) -> Vec<Vec<usize>> {
    let places = survey.places();
    let mut random = random::stream(seed, "folds", 0);
    let mut dealt = vec![Vec::new(); folds];
    let mut turn = 0;
    for level in survey.levels() {
        let mut here: Vec<_> = places.iter().filter(|place| place.level == level).collect();
        here.shuffle(&mut random);
        let nearby = Nearby::new(here.iter().map(|place| place.position));
        let mut free = vec![true; here.len()];
        for (i, place) in here.iter().enumerate() {
            if !free[i] {
                continue;
            }
            for (member, _) in nearby.nearest(place.position, patch) {
                if std::mem::take(&mut free[member]) {
                    dealt[turn % folds].extend(&here[member].records);
                }
            }
            turn += 1;
        }
    }
    dealt.retain(|fold| !fold.is_empty());
    dealt
}

/// Holds out the records at `indices`.
pub fn hold_out(survey: &Survey, indices: impl IntoIterator<Item = usize>) -> (Survey, Survey) {
    let mut held = vec![false; survey.records.len()];
    for i in indices {
        held[i] = true;
    }
    (survey.filter(|i, _| !held[i]), survey.filter(|i, _| held[i]))
}

/// A `share` of the numbers below `count`: at least one and never all, where `count` allows.
fn draw(count: usize, share: f64, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(&mut random::stream(seed, "split", 0));
    let held = (share * count as f64).round() as usize;
    order.truncate(held.max(1).min(count.saturating_sub(1)));
    order
}
