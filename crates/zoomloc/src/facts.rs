//! What a survey holds, under the keys of `inspect --json`.

use std::collections::HashSet;

use ingest::Table;
use serde::Serialize;
use survey::{Observation, Point, Survey};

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
    pub rooms: Option<usize>,
    pub rssi_min: Option<f32>,
    pub rssi_max: Option<f32>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub empty_scans: usize,
    pub repeats: usize,
    pub rarely_heard: Vec<String>,
    pub walks: Option<usize>,
    pub findings: Vec<String>,
    pub understood: Vec<String>,
}

impl Facts {
    /// `survey` is the table's, if its scans have positions or rooms.
    pub fn of(Table { recording, understood, notes, .. }: &Table, survey: Option<&Survey>) -> Self {
        let floors = survey.map(|survey| survey.levels().len());
        let rooms = survey.map(|survey| crate::rooms::sizes(survey).len());
        let survey = survey.filter(|survey| survey.has_positions());
        let readings = || recording.scans().flat_map(|scan| scan.readings());
        let dbm = || readings().map(|reading| reading.dbm);
        let places = survey.map(|survey| survey.places().len());
        let bounds = survey.and_then(Survey::bounds);
        let distinct: HashSet<_> = (recording.observations.iter())
            .map(|Observation { scan, truth }| {
                (scan.key(), truth.position.map(Point::key), &truth.level, &truth.room)
            })
            .collect();
        let hearing = survey.filter(|_| places > Some(RARE_BELOW)).map(Survey::places_hearing);
        let names = recording.access_points.names().iter().zip(hearing.unwrap_or_default());
        let rules = understood.iter().map(|(topic, finding)| format!("{topic}: {finding}"));
        Self {
            scans: recording.scans().len(),
            access_points: readings().map(|reading| reading.ap).collect::<HashSet<_>>().len(),
            readings: dbm().count(),
            places,
            floors,
            rooms,
            rssi_min: dbm().reduce(f32::min),
            rssi_max: dbm().reduce(f32::max),
            width: bounds.map(|bounds| bounds.width()),
            height: bounds.map(|bounds| bounds.height()),
            empty_scans: recording.scans().filter(|scan| scan.is_empty()).count(),
            repeats: recording.scans().len() - distinct.len(),
            rarely_heard: names
                .filter(|(_, at)| (1..RARE_BELOW).contains(at))
                .map(|(name, _)| name.clone())
                .collect(),
            walks: survey.map(|survey| survey.walks().len()),
            findings: survey
                .into_iter()
                .flat_map(locator::upkeep::audit)
                .map(|finding| finding.to_string())
                .collect(),
            understood: rules.chain(notes.clone()).collect(),
        }
    }
}
