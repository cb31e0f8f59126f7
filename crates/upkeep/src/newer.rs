//! Surveys of one site from different times.

use survey::{Recording, Survey};

use crate::comparison::Comparison;
use crate::drift::{FEWEST_SCANS, Verdict};
use crate::heal::{COVERED, Healed};

/// Scans after a pause of this many seconds are another survey, even in one file.
const PAUSE: f64 = 30.0 * 86_400.0;
/// Each comparison takes time, so only this many of the newest surveys are compared with those before them.
const MOST_COMPARED: usize = 8;
/// A newer survey of a part of the site teaches the rest its new access points, if they are this share of its readings.
const UNKNOWN: f64 = 0.15;

/// The records of one file, or of a part of it, that were taken at about one time.
struct Sitting {
    records: Vec<usize>,
    start: f64,
    end: f64,
}

/// A `survey` that was taken at several times, with the older scans healed by the newer wherever those show
/// them to be stale. `None` if it needs no change.
pub fn up_to_date(survey: &Survey) -> Option<Healed> {
    let sittings = sittings(survey);
    let mut today: Option<Survey> = None;
    let mut learned = 0;
    let file = |record: usize| &survey.records[record].scan.tags.file;
    let part = |of: &Survey, records: &[usize]| {
        of.with(records.iter().map(|&record| of.records[record].clone()))
    };
    for newer in &sittings[sittings.len().saturating_sub(MOST_COMPARED)..] {
        let earlier = sittings.iter().filter(|other| other.end < newer.start);
        let older: Vec<usize> =
            earlier.flat_map(|sitting| sitting.records.iter().copied()).collect();
        if older.len() < FEWEST_SCANS {
            continue;
        }
        let before = part(today.as_ref().unwrap_or(survey), &older);
        let scans = Recording::from(part(survey, &newer.records));
        let comparison =
            Comparison::new(&before, &scans.observations, survey.access_points.len(), &|_| {});
        let drift = comparison.drift(&scans);
        // One file is one survey. If its later scans cover the site, there is nothing to guess.
        let is_whole = drift.seen >= COVERED;
        let is_one_file = older.iter().all(|&record| file(record) == file(newer.records[0]));
        // New access points that are known in one corner alone would pull there every scan that hears them.
        let is_within = comparison.matches.len() as f64 > COVERED * newer.records.len() as f64;
        let would_pull = is_within && !is_whole && comparison.unknown_share() > UNKNOWN;
        if !(would_pull || drift.verdict == Verdict::Stale) || is_whole && is_one_file {
            continue;
        }
        let repair = comparison.repair(&part(survey, &older));
        let today = today.get_or_insert_with(|| survey.clone());
        for (&number, record) in older.iter().zip(repair.records) {
            today.records[number] = record;
        }
        learned += repair.learned;
    }
    Some(Healed { original: survey.clone(), survey: today?, learned })
}

/// The oldest first. Scans without a date are in none, since they are neither older nor newer than any other.
fn sittings(survey: &Survey) -> Vec<Sitting> {
    let tags = |record: usize| &survey.records[record].scan.tags;
    let dated = |record: usize| {
        let time = tags(record).time.as_ref()?;
        time.date().and(time.seconds()).map(|seconds| (record, seconds))
    };
    let mut all: Vec<(usize, f64)> = (0..survey.records.len()).filter_map(dated).collect();
    all.sort_by(|a, b| tags(a.0).file.cmp(&tags(b.0).file).then(a.1.total_cmp(&b.1)));
    let sitting = |scans: &[(usize, f64)]| Sitting {
        records: scans.iter().map(|scan| scan.0).collect(),
        start: scans[0].1,
        end: scans[scans.len() - 1].1,
    };
    let together = all.chunk_by(|a, b| tags(a.0).file == tags(b.0).file && b.1 - a.1 < PAUSE);
    let mut sittings: Vec<Sitting> = together.map(sitting).collect();
    sittings.sort_by(|a, b| a.start.total_cmp(&b.start));
    sittings
}
