//! The page's files, and the data that it asks for.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use survey::Level;

use crate::Service;
use crate::body::Body;
use crate::failure::Failure;

pub(crate) fn files() -> Router<Arc<Service>> {
    let script = "text/javascript; charset=utf-8";
    let files = [
        ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
        ("/page/style.css", "text/css; charset=utf-8", include_str!("../page/style.css")),
        ("/page/app.js", script, include_str!("../page/app.js")),
        ("/page/map.js", script, include_str!("../page/map.js")),
        ("/page/heat.js", script, include_str!("../page/heat.js")),
        ("/page/errors.js", script, include_str!("../page/errors.js")),
    ];
    files.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    })
}

/// Each floor's places, and each test scan's true position and error.
pub(crate) async fn survey(State(service): State<Arc<Service>>) -> Json<Value> {
    let survey = service.model.survey();
    let mut levels = survey.levels();
    let mut numbers: HashMap<Level, usize> = levels.iter().cloned().zip(0..).collect();
    let mut tests = Vec::new();
    if let Some(test) = &service.test {
        let score = test.score(|_| true);
        let mut errors = score.errors().iter();
        for (record, fix) in test.survey.records.iter().zip(&test.fixes) {
            let level = *numbers.entry(record.level.clone()).or_insert_with(|| {
                levels.push(record.level.clone());
                levels.len() - 1
            });
            let at = test.survey.has_positions().then_some(record.position);
            let error = at.and(fix.position).and_then(|_| errors.next());
            tests.push(json!({ "level": level, "x": at.map(|at| at.x), "y": at.map(|at| at.y), "room": record.room.as_deref(), "error": error }));
        }
    }
    let mut places = vec![Vec::new(); levels.len()];
    survey
        .places()
        .iter()
        .for_each(|place| places[numbers[&place.level]].push([place.position.x, place.position.y]));
    let level = |(level, places): (&Level, _)| json!({ "name": level.to_string(), "building": level.building.as_deref(), "floor": level.floor.as_deref(), "places": places });
    Json(json!({
        "method": service.model.settings().method,
        "unit": survey.frame.unit(),
        "has_positions": survey.has_positions(),
        "rooms": service.model.rooms().len(),
        "scans": survey.records.len(),
        "levels": levels.iter().zip(places).map(level).collect::<Vec<_>>(),
        "tests": tests,
        "summary": service.test.as_ref().map(|test| test.summary(|_| true)),
        "in_training": service.test.as_ref().map(|test| test.in_training),
    }))
}

fn readings(pairs: impl Iterator<Item = (impl Into<String>, f32)>) -> Json<Value> {
    Json(json!({ "readings": pairs.collect::<Value>() }))
}

/// A test scan, as `/v1/locate` takes it.
pub(crate) async fn test_scan(
    State(service): State<Arc<Service>>,
    Path(number): Path<usize>,
) -> Result<Json<Value>, Failure> {
    let absent = || Failure::not_found("There is no such test scan");
    let survey = &service.test.as_ref().ok_or_else(absent)?.survey;
    let scan = &survey.records.get(number).ok_or_else(absent)?.scan;
    Ok(readings(survey.access_points.named(scan)))
}

/// Pasted text, as `/v1/locate` takes it.
pub(crate) async fn pasted_scan(
    State(service): State<Arc<Service>>,
    Body(bytes): Body,
) -> Result<Json<Value>, Failure> {
    // In place, so that the connection's slot is held for as long as the work is.
    let read =
        tokio::task::block_in_place(|| (service.read_scan)(&String::from_utf8_lossy(&bytes)));
    Ok(readings(read.map_err(Failure::malformed)?.into_iter()))
}
