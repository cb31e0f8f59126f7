//! A mistyped position would draw every scan that is taken near the real place out to it.

use rayon::prelude::*;
use survey::Bounds;

use crate::Finding;
use crate::holdout::{Holdouts, Located, Usual};

/// With fewer places, nothing is usual.
const FEWEST_PLACES: usize = 5;
/// An outlier is located this many usual errors away, or more.
const FAR: f64 = 6.0;
/// It matches there at least this well, as a share of how the poorest tenth of the places match. One
/// that really is far away does not.
const MATCHES: f64 = 0.8;
/// And it sounds at most this like the places around its own position, as a share of that match.
const AT_HOME: f64 = 0.5;
/// With no places around it to compare with, that match is this many times better than usual between places
/// that lie as far apart.
const TOO_GOOD: f64 = 2.0;
/// Neighbours among which a place's own walk is looked for.
const WALK_NEIGHBOURS: usize = 30;
/// Locating a place takes a pass over all others, so on a large survey only the least at home are.
const MOST_SUSPECTS: usize = 2000;

pub(crate) fn find(holdouts: &Holdouts) -> Vec<Finding> {
    let places = &holdouts.places;
    let all: Vec<usize> = (0..places.len()).collect();
    let Some(Usual { error, similarity: usual, poor }) = holdouts.usual(&all, |_| true) else {
        return Vec::new();
    };
    if places.len() < FEWEST_PLACES || error == 0.0 {
        return Vec::new();
    }
    let mut suspects = all.clone();
    let at_home = |place, radius| holdouts.similarity_around(place, radius, |_| true);
    if suspects.len() > MOST_SUSPECTS {
        suspects.par_sort_by_cached_key(|&place| (1e6 * at_home(place, FAR * error)) as u32);
        suspects.truncate(MOST_SUSPECTS);
    }
    let outlier = |&place: &usize| {
        let located = holdouts.locate(place, |_| true)?;
        // A place in the midst of its own walk is where the walk went, however it sounds.
        let on_its_walk = holdouts.neighbours(place, WALK_NEIGHBOURS).any(|(other, distance)| {
            distance <= located.error / 2.0
                && places[place].walk.is_some()
                && places[other].walk == places[place].walk
        });
        // A place in a thinly surveyed part is located far off too, but matches only as that distance allows.
        let is_too_good = || {
            let is_apart = |&other: &usize| {
                places[other].position.distance(places[place].position) > located.error / 2.0
            };
            let others: Vec<usize> = all.iter().copied().filter(is_apart).collect();
            let expected = holdouts.similarity_at(&others, located.error);
            expected == 0.0 || located.similarity >= (TOO_GOOD * expected).max(MATCHES * usual)
        };
        let around = at_home(place, located.error / 2.0);
        let is_outlier = located.error >= FAR * error
            && located.similarity >= MATCHES * poor
            && around <= AT_HOME * located.similarity
            && !on_its_walk
            && (around > 0.0 || is_too_good());
        is_outlier.then_some((place, located))
    };
    let outliers: Vec<(usize, Located)> = suspects.par_iter().filter_map(outlier).collect();
    let finding = |&(place, Located { at, .. }): &(usize, Located)| {
        let position = places[place].position;
        let level = places[place].level.clone();
        let is_sound =
            |&other: &usize| places[other].level == level && outliers.iter().all(|o| o.0 != other);
        let rest =
            Bounds::of((0..places.len()).filter(is_sound).map(|other| places[other].position));
        let outside =
            rest.is_some_and(|rest| rest.distance(position) > rest.min.distance(rest.max));
        Finding::Outlier { position, level, sounds_like: at, outside, frame: holdouts.frame }
    };
    outliers.iter().map(finding).collect()
}
