//! Surveys of one site from different times.

use survey::{Record, Recording, Survey, quantile};

use crate::comparison::Comparison;
use crate::drift::{Drift, FEWEST_SCANS, Verdict};
use crate::heal::COVERED;
use crate::matching::ByPosition;

/// A newer survey of a part of the site loses the access points that only it hears, if they are this share of its
/// readings.
const UNKNOWN: f64 = 0.15;

/// A `survey` that was joined from several files, with the older ones healed by the newer wherever those show
/// them to be stale, and what was found each time. `None` if it needs no change.
pub fn up_to_date(survey: &Survey) -> Option<(Survey, Vec<Drift>)> {
    let files = oldest_first(survey);
    let mut today = None::<Survey>;
    let mut drifts = Vec::new();
    let part = |of: &Survey, records: &[usize]| {
        of.with(records.iter().map(|&record| of.records[record].clone()))
    };
    for (number, newer) in files.iter().enumerate().skip(1) {
        let older = files[..number].concat();
        if older.len() < FEWEST_SCANS {
            continue;
        }
        let before = part(today.as_ref().unwrap_or(survey), &older);
        let new = part(survey, newer);
        let scans = Recording::from(new.clone());
        let comparison =
            Comparison::new(&before, &scans.observations, survey.access_points.len(), &|_| {});
        let drift = comparison.drift(&scans);
        let hearing = before.places_hearing();
        let changed: Vec<(&usize, Record)> = if drift.verdict == Verdict::Stale {
            drifts.push(drift);
            let repair = comparison.repair(&part(survey, &older));
            let trimmed = comparison.trimmed(&new.records, &repair.usable);
            older.iter().zip(repair.records).chain(newer.iter().zip(trimmed)).collect()
        } else {
            let readings = || new.records.iter().flat_map(|record| record.scan.readings());
            let unknown =
                readings().filter(|reading| hearing[reading.ap as usize] == 0).count() as f64;
            let is_within = comparison.matches.len() as f64 > COVERED * newer.len() as f64;
            if !(is_within && drift.seen < COVERED && unknown > UNKNOWN * readings().count() as f64)
            {
                continue;
            }
            let known: Vec<bool> = hearing.iter().map(|&places| places > 0).collect();
            // They would pull answers by what they lack, too, so that comes from the older scans of their spot.
            let places = ByPosition::of(&before);
            let today = new.places_hearing();
            let fill = |own: Record| {
                let nearest = places.nearest(&own.level, own.position, comparison.reach);
                let old = nearest
                    .first()
                    .into_iter()
                    .flat_map(|&record| before.records[record].scan.readings());
                let readings =
                    own.scan.readings().iter().chain(old.filter(|old| today[old.ap as usize] == 0));
                Record { scan: own.scan.with(readings.map(|own| (own.ap, own.dbm))), ..own }
            };
            newer
                .iter()
                .zip(comparison.trimmed(&new.records, &known).into_iter().map(fill))
                .collect()
        };
        let today = today.get_or_insert_with(|| survey.clone());
        changed.into_iter().for_each(|(&number, record)| today.records[number] = record);
    }
    Some((today?, drifts))
}

/// The records of each file. Files without times are taken to be in order.
fn oldest_first(survey: &Survey) -> Vec<Vec<usize>> {
    let numbers: Vec<usize> = (0..survey.records.len()).collect();
    let scan = |record: &usize| &survey.records[*record].scan;
    let mut files: Vec<Vec<usize>> =
        numbers.chunk_by(|a, b| scan(a).tags.file == scan(b).tags.file).map(Vec::from).collect();
    let date =
        |own: &Vec<usize>| quantile(own.iter().filter_map(|record| scan(record).seconds()), 0.5);
    if files.iter().all(|own| date(own).is_some()) {
        files.sort_by_cached_key(|own| date(own).unwrap_or(0.0) as i64);
    }
    files
}
