//! `POST /v1/locate`, in our own format.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use locator::{Belief, Query, SearchWindow};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Service;
use crate::body::Body;
use crate::failure::Failure;

#[derive(Deserialize)]
struct Request {
    readings: HashMap<String, Option<f32>>,
    coverage: Option<f64>,
    resolution: Option<f64>,
    #[serde(default)]
    belief: bool,
}

#[derive(Serialize)]
pub(crate) struct Reply {
    #[serde(flatten)]
    row: Map<String, Value>,
    windows: Vec<Square>,
    #[serde(skip_serializing_if = "Option::is_none")]
    belief: Option<Vec<Value>>,
}

#[derive(Serialize)]
struct Square {
    x: f64,
    y: f64,
    radius: f64,
    probability: f64,
}

pub(crate) async fn locate(
    State(service): State<Arc<Service>>,
    body: Body,
) -> Result<Json<Reply>, Failure> {
    let Request { readings, coverage, resolution, belief } = body.json()?;
    if readings.len() > service.limits.readings {
        return Err(Failure::too_large(service.limits.readings, "readings"));
    }
    let model = &service.model;
    let scan = model.scan(readings.into_iter().filter_map(|(name, dbm)| Some((name, dbm?))))?;
    let query = Query { coverage: coverage.unwrap_or(Query::default().coverage), resolution };
    // A search takes well under a millisecond, less than handing it to another thread is worth.
    let fix = model.locate(&scan, query)?;
    let square = |&SearchWindow { window, probability }: &SearchWindow| Square {
        x: model.rounded(window.centre.x),
        y: model.rounded(window.centre.y),
        radius: model.rounded(window.radius),
        probability,
    };
    let belief = belief.then(|| model.belief(&scan)).transpose()?;
    Ok(Json(Reply {
        row: model.row(&fix, query),
        windows: fix.windows.iter().map(square).collect(),
        belief: belief.map(|belief| belief.as_ref().map(components).unwrap_or_default()),
    }))
}

fn components(belief: &Belief) -> Vec<Value> {
    let component = |c: &locator::belief::Component| {
        let level = &belief.levels()[c.level];
        json!({
            "building": level.building.as_deref(), "floor": level.floor.as_deref(),
            "x": c.centre.x, "y": c.centre.y, "deviation": c.deviation, "probability": c.probability,
        })
    };
    belief.components().iter().map(component).collect()
}
