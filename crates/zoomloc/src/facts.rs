//! What a survey holds, under the keys of `inspect --json`.

use std::collections::HashSet;

use ingest::Table;
use serde::Serialize;
use survey::Place;

/// An access point heard at fewer places than this says little, and may be a passing hotspot.
pub const RARE_BELOW: usize = 3;

/// What needs positions is `None` for scans without them.
#[derive(Serialize)]
pub struct Facts {
    pub scans: usize,
    pub access_points: usize,
    pub readings: usize,
    pub places: Option<usize>,
    pub floors: Option<usize>,
    pub rssi_min: Option<f32>,
    pub rssi_max: Option<f32>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub empty_scans: usize,
    pub repeats: usize,
    pub rarely_heard: Vec<String>,
    pub understood: Vec<String>,
}

impl Facts {
    pub fn of(Table { survey, has_positions, understood, notes, .. }: &Table) -> Self {
        let records = &survey.records;
        let dbm = || records.iter().flat_map(|r| r.scan.readings()).map(|reading| reading.dbm);
        let (places, hearing) = (survey.places(), survey.places_hearing());
        let bounds = survey.bounds().filter(|_| *has_positions);
        let distinct = |place: &Place| {
            place.records.iter().map(|&i| records[i].scan.key()).collect::<HashSet<_>>().len()
        };
        let is_rare = |heard_at| places.len() > RARE_BELOW && (1..RARE_BELOW).contains(heard_at);
        let names = survey.access_points.names().iter().zip(&hearing);
        let findings = understood.iter().map(|(topic, finding)| format!("{topic}: {finding}"));
        Self {
            scans: records.len(),
            access_points: hearing.iter().filter(|&&places| places > 0).count(),
            readings: dbm().count(),
            places: has_positions.then_some(places.len()),
            floors: has_positions.then(|| survey.levels().len()),
            rssi_min: dbm().reduce(f32::min),
            rssi_max: dbm().reduce(f32::max),
            width: bounds.map(|bounds| bounds.width()),
            height: bounds.map(|bounds| bounds.height()),
            empty_scans: records.iter().filter(|record| record.scan.is_empty()).count(),
            repeats: records.len() - places.iter().map(distinct).sum::<usize>(),
            rarely_heard: names
                .filter(|&(_, at)| is_rare(at))
                .map(|(name, _)| name.clone())
                .collect(),
            understood: findings.chain(notes.clone()).collect(),
        }
    }
}
