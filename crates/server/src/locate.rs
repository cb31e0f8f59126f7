//! `POST /v1/locate`, in our own format.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use locator::Query;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use survey::Fillers;

use crate::Service;
use crate::body::Body;
use crate::failure::Failure;

#[derive(Deserialize)]
struct Request {
    readings: HashMap<String, Option<f32>>,
    coverage: Option<f64>,
    resolution: Option<f64>,
}

#[derive(Serialize)]
pub(crate) struct Reply {
    #[serde(flatten)]
    row: Map<String, Value>,
    windows: Vec<Square>,
}

#[derive(Serialize)]
struct Square {
    x: f64,
    y: f64,
    radius: f64,
}

pub(crate) async fn locate(
    State(service): State<Arc<Service>>,
    body: Body,
) -> Result<Json<Reply>, Failure> {
    let Request { readings, coverage, resolution } = body.json()?;
    if readings.len() > service.limits.readings {
        return Err(Failure::too_large(service.limits.readings, "readings"));
    }
    // As in a file, 100 means "not heard", and so does a value that fills a large share of the scan.
    let (mut fillers, known) = (Fillers::default(), service.model.settings().missing);
    for &dbm in readings.values().flatten() {
        fillers.count(Some(dbm).filter(|&dbm| Some(dbm) != known));
    }
    let marker = fillers.marker();
    let is_heard = |&dbm: &f32| dbm != 100.0 && marker.is_none_or(|(marker, _)| dbm != marker);
    let heard = readings.into_iter().filter_map(|(name, dbm)| Some((name, dbm.filter(is_heard)?)));
    let query = Query { coverage: coverage.unwrap_or(Query::default().coverage), resolution };
    // A search takes well under a millisecond, less than handing it to another thread is worth.
    let fix = service.model.locate(&service.model.scan(heard)?, query)?;
    let windows = fix.windows.iter().map(|window| Square {
        x: window.centre.x,
        y: window.centre.y,
        radius: window.radius,
    });
    Ok(Json(Reply { row: service.model.row(&fix), windows: windows.collect() }))
}
