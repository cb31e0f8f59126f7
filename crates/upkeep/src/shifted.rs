//! Walks that were logged in the wrong place, as when a surveyor starts from another corner than the one on the plan.
//!
//! Two scans of different walks that sound alike were taken close together. A shifted walk breaks many such ties, all in
//! one direction. The walk whose shift mends most is moved first, so that it no longer puts its neighbours in doubt.

use std::collections::HashMap;

use rayon::prelude::*;
use survey::{Point, Survey, quantile};

use crate::Finding;
use crate::holdout::Holdouts;

/// Finding a place's matches takes a pass over all others, so no more than so many are tried.
const MOST_TRIED: usize = 2000;
/// Each is tied to its best match on so many other walks, which are looked for among so many matches.
const PARTNERS: usize = 4;
const MATCHES: usize = 60;
/// A tie must sound as alike as all but this share of the best matches do. Ground that one walk alone covers has none.
const POOREST: f64 = 0.25;
/// With fewer walks, it cannot be told which are wrong.
const FEWEST_WALKS: usize = 8;
/// Shifts that are tried as a start.
const STARTS: usize = 32;
/// A suspect is shifted by so many usual lengths of a tie, and its shift mends this much.
const FAR: f64 = 3.0;
const SUSPECT: f64 = 12.0;
/// One that mends this much is named, and one that mends this much is left out.
const DOUBTFUL: f64 = 25.0;
const PLAIN: f64 = 35.0;
/// Sound surveys have a few suspects in open halls. Where more than this share of the walks are, all are left out.
const TOO_MANY: f64 = 0.05;

/// A scan of one walk sounds like one of an `other`, which is this `way` off.
struct Tie {
    other: usize,
    way: Point,
    weight: f64,
}

fn plus(a: Point, b: Point) -> Point {
    Point::new(a.x + b.x, a.y + b.y)
}

pub(crate) fn find(survey: &Survey, holdouts: &Holdouts) -> Vec<Finding> {
    let walks = survey.walks();
    if walks.len() < FEWEST_WALKS {
        return Vec::new();
    }
    let suspects = suspects(&ties(holdouts, walks.len()));
    let are_many = suspects.len() as f64 > (TOO_MANY * walks.len() as f64).max(2.0);
    let finding = |is_left_out: bool| {
        let is_named = |&&(_, _, gain): &&(usize, Point, f64)| match are_many || gain >= PLAIN {
            true => is_left_out,
            false => !is_left_out && gain >= DOUBTFUL,
        };
        let mut names = Vec::new();
        let mut records = Vec::new();
        for &(walk, shift, _) in suspects.iter().filter(is_named) {
            let first = &survey.records[walks[walk][0]];
            let start = || {
                format!(
                    "the one from {}",
                    crate::spelled(first.position, &first.level, survey.frame)
                )
            };
            let name = first.scan.tags.walk.as_deref().map_or_else(start, Into::into);
            names.push((name, shift.distance(Point::default())));
            let scans = walks[walk].iter().map(|&record| &survey.records[record]);
            records.extend(scans.map(|record| (record.position, record.scan.tags.clone())));
        }
        (!names.is_empty())
            .then(|| Finding::Shifted { walks: names, left_out: is_left_out.then_some(records) })
    };
    [true, false].into_iter().filter_map(finding).collect()
}

/// Those of each of so many `walks`.
fn ties(holdouts: &Holdouts, walks: usize) -> Vec<Vec<Tie>> {
    let places = &holdouts.places;
    let partners = |place: usize| {
        let walk = places[place].walk?;
        let is_other = |other: usize| places[other].walk.is_some_and(|other| other != walk);
        let mut seen = Vec::new();
        let mut matches = holdouts.matches(place, MATCHES, is_other);
        matches.retain(|&(other, _)| {
            let is_new = seen.len() < PARTNERS && !seen.contains(&places[other].walk);
            seen.extend(is_new.then_some(places[other].walk));
            is_new
        });
        Some((place, matches))
    };
    let tried = (0..places.len()).into_par_iter().step_by(places.len().div_ceil(MOST_TRIED).max(1));
    let found: Vec<(usize, Vec<(usize, f64)>)> = tried.filter_map(partners).collect();
    let least = quantile(found.iter().filter_map(|(_, matches)| Some(matches.first()?.1)), POOREST);

    let mut ties: Vec<Vec<Tie>> = (0..walks).map(|_| Vec::new()).collect();
    for (place, matches) in found {
        for (other, _) in matches.into_iter().filter(|&(_, similarity)| Some(similarity) >= least) {
            for [from, to] in
                [[place, other], [other, place]].map(|ends| ends.map(|end| &places[end]))
            {
                let Some((walk, other)) = from.walk.zip(to.walk) else { continue };
                ties[walk].push(Tie { other, way: from.position.way_to(to.position), weight: 1.0 });
            }
        }
    }
    // Ties to one other walk err together, so they count as the root of their number.
    for ties in &mut ties {
        let mut counts: HashMap<usize, f64> = HashMap::new();
        ties.iter().for_each(|tie| *counts.entry(tie.other).or_default() += 1.0);
        ties.iter_mut().for_each(|tie| tie.weight = counts[&tie.other].sqrt().recip());
    }
    ties
}

/// Each suspect walk, with its shift and how much that mends.
fn suspects(ties: &[Vec<Tie>]) -> Vec<(usize, Point, f64)> {
    let mut shifts = vec![Point::default(); ties.len()];
    let mut moved: Vec<(usize, Point, f64)> = Vec::new();
    let mut usual = 0.0;
    while 3 * moved.len() < ties.len() {
        let lengths = ties.iter().zip(&shifts).flat_map(|(ties, &shift)| {
            let shifts = &shifts;
            ties.iter().map(move |tie| plus(tie.way, shifts[tie.other]).distance(shift))
        });
        usual = quantile(lengths, 0.4).unwrap_or_default();
        let unmoved = (0..ties.len()).filter(|&walk| moved.iter().all(|other| other.0 != walk));
        let best = unmoved
            .filter_map(|walk| Some((walk, best_shift(&ties[walk], &shifts, usual)?)))
            .max_by(|a, b| a.1.1.total_cmp(&b.1.1));
        let Some((walk, (shift, gain))) = best else { break };
        shifts[walk] = shift;
        moved.push((walk, shift, gain));
        // One that only disagreed with this walk goes back.
        for (walk, shift, gain) in &mut moved {
            (*shift, *gain) = best_shift(&ties[*walk], &shifts, usual).unwrap_or_default();
            shifts[*walk] = *shift;
        }
    }
    moved.retain(|&(_, shift, gain)| {
        gain >= SUSPECT && shift.distance(Point::default()) >= FAR * usual
    });
    moved.sort_by_key(|suspect| suspect.0);
    moved
}

/// The shift that suits a walk's `ties` best and how much it mends, unless either is slight.
fn best_shift(ties: &[Tie], shifts: &[Point], usual: f64) -> Option<(Point, f64)> {
    let ways = || ties.iter().map(|tie| (plus(tie.way, shifts[tie.other]), tie.weight));
    let strain = |way: Point, shift: Point| (way.distance(shift) / usual).powi(2);
    let cost =
        |shift: Point| ways().map(|(way, weight)| weight * strain(way, shift).ln_1p()).sum::<f64>();
    let starts =
        ways().step_by(ties.len().div_ceil(STARTS).max(1)).map(|(way, _)| (way, cost(way)));
    let (mut shift, _) = starts.min_by(|a, b| a.1.total_cmp(&b.1))?;
    for _ in 0..5 {
        shift =
            Point::mean(ways().map(|(way, weight)| (way, weight / (1.0 + strain(way, shift)))))?;
    }
    let gain = cost(Point::default()) - cost(shift);
    (gain >= SUSPECT / 2.0 && shift.distance(Point::default()) > 2.0 * usual)
        .then_some((shift, gain))
}
