//! Two surveys of one area, with different origins, units or axes. Each is sound by itself, so only
//! the places of one file, located by the others, can show it.

use rayon::prelude::*;
use survey::{Point, Transform, quantile};

use crate::Finding;
use crate::holdout::{Holdouts, Usual};

/// Places that are tried in all, and the least and most of one file.
const SAMPLE: usize = 6000;
const LEAST_OF_A_FILE: usize = 12;
const MOST_OF_A_FILE: usize = 200;
/// Files overlap if this many places, and this share of those tried, are each other's best match.
/// Files that merely touch have such pairs along their seam only.
const LEAST_PAIRS: usize = 6;
const LEAST_PAIRED_SHARE: f64 = 0.1;
/// The pairs of misaligned files lie this many usual errors apart, and a transform brings them this
/// many times closer.
const APART: f64 = 2.0;
const CLOSER: f64 = 2.5;
/// Their places sound at most this like the other file's at the same coordinates, as a share of how
/// they match their partners.
const AT_HOME: f64 = 0.85;
/// A file is far off if its places differ this many times as much from those at their position as from their best match.
const WORSE_AT_HOME: f64 = 1.5;

/// A place of the file in question, its partner in another, and their similarity.
type Pair = (usize, usize, f64);

pub(crate) fn find(holdouts: &Holdouts) -> Option<Finding> {
    let mut members = vec![Vec::new(); holdouts.files.len()];
    holdouts.places.iter().enumerate().for_each(|(i, place)| members[place.file].push(i));
    // From the last, since it is the later files that should have kept to the first one's frame.
    (0..members.len()).rev().filter(|_| members.len() > 1).find_map(|file| {
        misaligned(holdouts, &members, file).or_else(|| far_off(holdouts, &members, file))
    })
}

/// Whatever the cause: where the others have surveyed too, a file's places sound much more like distant ones.
/// After a change of access points they would match nowhere well.
fn far_off(holdouts: &Holdouts, members: &[Vec<usize>], file: usize) -> Option<Finding> {
    let places = &holdouts.places;
    let is_other = |place: usize| places[place].file != file;
    let others: Vec<usize> = (0..places.len()).filter(|&place| is_other(place)).collect();
    let usual = holdouts.usual(&others, is_other)?.error;
    let compare = |&place: &usize| {
        let (best, matched) = *holdouts.matches(place, 1, is_other).first()?;
        let at_home = holdouts.best_within(place, usual, is_other)?;
        Some((
            places[best].position.distance(places[place].position),
            (1.0 - at_home) / (1.0 - matched).max(1e-6),
        ))
    };
    let tried =
        members[file].par_iter().step_by(members[file].len().div_ceil(MOST_OF_A_FILE).max(1));
    let compared: Vec<(f64, f64)> = tried.filter_map(compare).collect();
    let error = quantile(compared.iter().map(|pair| pair.0), 0.5)?;
    let worse_at_home = quantile(compared.iter().map(|pair| pair.1), 0.5)?;
    let is_far_off = compared.len() >= LEAST_OF_A_FILE
        && error >= APART * usual
        && worse_at_home >= WORSE_AT_HOME;
    let file = holdouts.files[file].as_deref().unwrap_or("the survey").to_owned();
    is_far_off.then_some(Finding::FarOff { file, error, usual })
}

fn misaligned(holdouts: &Holdouts, members: &[Vec<usize>], file: usize) -> Option<Finding> {
    let places = &holdouts.places;
    let in_file = &members[file];
    let is_other = |place: usize| places[place].file != file;
    let most = (SAMPLE / members.len()).clamp(LEAST_OF_A_FILE, MOST_OF_A_FILE);
    let tried = in_file.par_iter().step_by(in_file.len().div_ceil(most).max(1));
    let pair = |&place: &usize| {
        let (partner, _) = *holdouts.matches(place, 1, is_other).first()?;
        let (back, similarity) = *holdouts.matches(partner, 1, |other| !is_other(other)).first()?;
        Some((back, partner, similarity))
    };
    let (count, mut pairs): (_, Vec<Pair>) = (tried.len(), tried.filter_map(pair).collect());
    pairs.sort_by_key(|pair| (places[pair.1].file, pair.0, pair.1));
    pairs.dedup_by_key(|pair| pair.0);
    let other = places[pairs
        .chunk_by(|a, b| places[a.1].file == places[b.1].file)
        .max_by_key(|same| same.len())?[0]
        .1]
        .file;
    if pairs.len()
        < LEAST_PAIRS
            .max((LEAST_PAIRED_SHARE * count.min(places.len() - in_file.len()) as f64) as usize)
    {
        return None;
    }

    let points: Vec<(Point, Point)> =
        pairs.iter().map(|&(a, b, _)| (places[a].position, places[b].position)).collect();
    let apart = Transform::NONE.error(&points);
    let transform = Transform::fit(&points);
    let Usual { error, similarity: usual, .. } = holdouts.usual(&members[other], is_other)?;
    let matched = quantile(pairs.iter().map(|pair| pair.2), 0.5)?;
    let at_home = quantile(
        pairs.iter().map(|pair| holdouts.similarity_around(pair.0, apart / 2.0, is_other)),
        0.5,
    )?;
    // Two corridors side by side match place for place too. Where the other file has no places to compare
    // with, only a match that is far too good for the distance shows a mistake.
    let at_that_distance = holdouts.similarity_at(&members[other], apart);
    let is_misaligned = apart >= APART * error
        && apart >= CLOSER * transform.error(&points)
        && at_home <= AT_HOME * matched
        && matched >= (at_that_distance + usual) / 2.0
        && (at_home > 0.0 || matched >= 2.0 * at_that_distance);
    let name = |file: usize| holdouts.files[file].as_deref().unwrap_or("the survey").to_owned();
    is_misaligned.then(|| Finding::Misaligned { files: [name(file), name(other)], transform })
}
