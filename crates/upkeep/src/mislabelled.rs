//! A file that gives a floor or a room the name which the other files have for another.

use std::collections::BTreeMap;

use survey::{Record, Survey, mean};

use crate::Finding;
use crate::matching::{ByLabel, BySignal, Spot};

/// Each takes an index of all the others, so only the last so many files are tried.
const MOST_FILES: usize = 8;
/// Scans that are tried of a file.
const SAMPLE: usize = 400;
/// A floor or a room is judged from this many of them up.
const FEWEST_SCANS: usize = 10;
/// It is mislabelled if this share of its scans match another well, and itself not at all.
const MISPLACED: f64 = 0.8;
/// A good match is within this Sørensen distance. After a change of access points there would be none.
const NEAR: f64 = 0.3;

pub(crate) fn find(survey: &Survey, lift: f32) -> Option<Finding> {
    let (files, _) = survey::factorise(survey.records.iter().map(|record| &record.scan.tags.file));
    // From the last, since it is the later files that should have kept to the first one's names.
    files.iter().skip(1).rev().take(MOST_FILES).find_map(|&file| {
        let others = survey.filter(|_, record| record.scan.tags.file != *file);
        let in_file: Vec<&Record> =
            survey.records.iter().filter(|record| record.scan.tags.file == *file).collect();
        let name = misplaced(&in_file, &others, lift)?;
        Some(Finding::Mislabelled { file: file.as_deref().unwrap_or("the survey").into(), name })
    })
}

/// The name of a floor or room whose `records` the `others` put in another, though they have surveyed the same spots.
fn misplaced(records: &[&Record], others: &Survey, lift: f32) -> Option<String> {
    let places = ByLabel::of(others);
    let reach = places.reach(others);
    let sample = records.iter().step_by(records.len().div_ceil(SAMPLE));
    let tried: Vec<_> =
        sample.filter(|record| !places.nearest(Spot::of(record), reach).is_empty()).collect();
    if tried.len() < FEWEST_SCANS {
        return None;
    }
    let is_known: Vec<bool> = others.places_hearing().iter().map(|&places| places > 0).collect();
    let index =
        BySignal::new(others.records.iter().map(|record| (&record.scan, 0.0)), &is_known, lift);
    let mut verdicts: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for record in tried {
        let (_, level, room) = record.place();
        let is_at_home = |&(other, _): &(usize, f64)| {
            let (_, other_level, other_room) = others.records[other].place();
            (other_level, other_room) == (level, room)
        };
        let nearest = index.nearest(&record.scan, 0.0);
        let is_misplaced =
            nearest.first().is_some_and(|best| best.1 <= NEAR) && !nearest.iter().any(is_at_home);
        verdicts.entry((level.to_string(), room)).or_default().push(f64::from(is_misplaced));
    }
    let is_mislabelled =
        |all: &Vec<f64>| all.len() >= FEWEST_SCANS && mean(all.iter().copied()) >= Some(MISPLACED);
    let ((level, room), _) = verdicts.into_iter().find(|(_, all)| is_mislabelled(all))?;
    Some(room.map_or(level, Into::into))
}
