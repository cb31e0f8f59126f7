//! Seeded ways to hold scans out of training. Each pair is the training part, then the test part.

use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use crate::random::{self, Random};
use crate::{Nearby, Place, Survey};

/// Holds out a `share` of the scans, drawn at random. This is the paper's split. It puts the same
/// places on both sides, so it measures recall of surveyed places.
pub fn at_random(survey: &Survey, share: f64, seed: u64) -> (Survey, Survey) {
    hold_out(survey, draw(survey.records.len(), share, seed))
}

/// Holds out every scan of a `share` of the places.
pub fn by_place(survey: &Survey, share: f64, seed: u64) -> (Survey, Survey) {
    let places: Vec<_> = survey.places().into_iter().map(|place| place.records).collect();
    by_group(survey, &places, share, seed)
}

/// Holds out a `share` of the [walks](Survey::walks), if there are at least two.
pub fn by_walk(survey: &Survey, share: f64, seed: u64) -> Option<(Survey, Survey)> {
    let walks = survey.walks();
    (walks.len() > 1).then(|| by_group(survey, &walks, share, seed))
}

/// Holds out every scan of a `share` of the devices, if the survey names at least two.
pub fn by_device(survey: &Survey, share: f64, seed: u64) -> Option<(Survey, Survey)> {
    let mut devices: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (number, record) in survey.records.iter().enumerate() {
        if let Some(device) = &record.scan.tags.device {
            devices.entry(device).or_default().push(number);
        }
    }
    let devices: Vec<_> = devices.into_values().collect();
    (devices.len() > 1).then(|| by_group(survey, &devices, share, seed))
}

/// Holds out the latest `share` of the scans, if all have times and not all the same.
pub fn by_time(survey: &Survey, share: f64) -> Option<(Survey, Survey)> {
    let times: Vec<f64> = survey.records.iter().map(|r| r.scan.seconds()).collect::<Option<_>>()?;
    let cut = crate::quantile(times.clone(), 1.0 - share)?;
    let last = crate::quantile(times.clone(), 1.0)?;
    let late = (0..times.len()).filter(|&i| times[i] > cut || times[i] == last);
    Some(hold_out(survey, late)).filter(|(early, _)| !early.records.is_empty())
}

/// Holds out the records at `indices`.
pub fn hold_out(survey: &Survey, indices: impl IntoIterator<Item = usize>) -> (Survey, Survey) {
    let mut held = vec![false; survey.records.len()];
    for i in indices {
        held[i] = true;
    }
    (survey.filter(|i, _| !held[i]), survey.filter(|i, _| held[i]))
}

/// Deals the places to at most `folds` folds in [`patches`], and gives each fold's records.
pub fn folds(survey: &Survey, folds: usize, patch: usize, seed: u64) -> Vec<Vec<usize>> {
    deal(patches(&survey.places(), patch, &mut random::stream(seed, "folds", 0)), folds)
}

/// The records of `places`, in shuffled groups of up to `size` neighbours on a floor. Neighbours are
/// often surveyed a minute apart, and are then more alike than a later scan is to either of them.
pub fn patches(places: &[Place], size: usize, random: &mut Random) -> Vec<Vec<usize>> {
    let mut floors: BTreeMap<_, Vec<&Place>> = BTreeMap::new();
    for place in places {
        floors.entry((&place.level.building, &place.level.floor)).or_default().push(place);
    }
    let mut patches = Vec::new();
    for mut here in floors.into_values() {
        here.shuffle(random);
        let nearby = Nearby::new(here.iter().map(|place| place.position));
        let mut free = vec![true; here.len()];
        for (i, place) in here.iter().enumerate() {
            if free[i] {
                let near = nearby.nearest(place.position, size).into_iter().map(|near| near.0);
                let members = [i].into_iter().chain(near).filter(|&m| std::mem::take(&mut free[m]));
                patches.push(members.flat_map(|member| &here[member].records).copied().collect());
            }
        }
    }
    patches
}

/// Deals `groups` of records to at most `folds` folds, in turn.
pub fn deal(groups: Vec<Vec<usize>>, folds: usize) -> Vec<Vec<usize>> {
    let mut dealt = vec![Vec::new(); folds.min(groups.len())];
    for (turn, group) in groups.into_iter().enumerate() {
        dealt[turn % folds].extend(group);
    }
    dealt
}

fn by_group(survey: &Survey, groups: &[Vec<usize>], share: f64, seed: u64) -> (Survey, Survey) {
    hold_out(survey, draw(groups.len(), share, seed).into_iter().flat_map(|i| &groups[i]).copied())
}

/// A `share` of the numbers below `count`: at least one and never all, where `count` allows.
fn draw(count: usize, share: f64, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(&mut random::stream(seed, "split", 0));
    let held = (share * count as f64).round() as usize;
    order.truncate(held.max(1).min(count.saturating_sub(1)));
    order
}
