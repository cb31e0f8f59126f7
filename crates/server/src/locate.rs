//! `POST /v1/locate` and `/v1/smooth`, in our own format.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use locator::{Belief, Fix, Query, SearchWindow, Trackers, Tracking};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use survey::{Scan, Tags, Time};

use crate::Service;
use crate::body::Body;
use crate::failure::Failure;

/// Bytes in a device's name, which the server may have to remember.
const LONGEST_NAME: usize = 256;

/// The body of `/v1/locate`, and each scan of `/v1/smooth`. Names and times may be numbers.
#[derive(Deserialize)]
struct Request {
    readings: HashMap<String, Option<f32>>,
    device: Option<Value>,
    walk: Option<Value>,
    time: Option<Value>,
    coverage: Option<f64>,
    resolution: Option<f64>,
    belief: Option<bool>,
    track: Option<bool>,
}

#[derive(Deserialize)]
struct Walk {
    scans: Vec<Request>,
    coverage: Option<f64>,
    resolution: Option<f64>,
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

fn query(coverage: Option<f64>, resolution: Option<f64>) -> Query {
    Query { coverage: coverage.unwrap_or(Query::default().coverage), resolution }
}

fn text(value: &Option<Value>) -> Option<String> {
    value.as_ref().map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
}

impl Request {
    fn scan(&self, service: &Service) -> Result<Scan, Failure> {
        if self.readings.len() > service.limits.readings {
            return Err(Failure::too_large(service.limits.readings, "readings"));
        }
        let mut scan = service
            .model
            .scan(self.readings.iter().filter_map(|(name, dbm)| Some((name, (*dbm)?))))?;
        let [device, walk] = [&self.device, &self.walk].map(|name| text(name).map(Into::into));
        scan.tags = Tags {
            device,
            walk,
            time: text(&self.time).as_deref().map(Time::new),
            ..Tags::default()
        };
        Ok(scan)
    }

    /// The row of its `fix`, with what the request says about the scan.
    fn row(&self, service: &Service, fix: &Fix, query: Query) -> Map<String, Value> {
        let mut row = service.model.row(fix, query);
        let echoed = [("device", &self.device), ("time", &self.time), ("walk", &self.walk)];
        row.extend(
            echoed.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))),
        );
        row
    }
}

/// The name under which a scan's device is tracked.
fn tracked_name(Scan { tags, .. }: &Scan) -> Result<String, Failure> {
    let device = tags.device.as_deref().filter(|name| !name.trim().is_empty());
    let device = device.ok_or_else(|| Failure::malformed("`track` needs a `device`"))?;
    let name = format!("{device}\0{}", tags.walk.as_deref().unwrap_or_default());
    if name.len() > LONGEST_NAME + 1 {
        return Err(Failure::too_large(LONGEST_NAME, "bytes in `device` and `walk`"));
    }
    Ok(name)
}

pub(crate) async fn locate(
    State(service): State<Arc<Service>>,
    Extension(trackers): Extension<Arc<Trackers<String>>>,
    body: Body,
) -> Result<Json<Reply>, Failure> {
    let request: Request = body.json()?;
    let (model, scan) = (&service.model, request.scan(&service)?);
    let query = query(request.coverage, request.resolution);
    // A search takes well under a millisecond, less than handing it to another thread is worth.
    let fix = match request.track {
        Some(true) => trackers.track(model, tracked_name(&scan)?, &scan, query)?,
        _ => model.locate(&scan, query)?,
    };
    let square = |&SearchWindow { window, probability }: &SearchWindow| Square {
        x: model.rounded(window.centre.x),
        y: model.rounded(window.centre.y),
        radius: model.rounded(window.radius),
        probability,
    };
    let belief = (request.belief == Some(true)).then(|| model.belief(&scan)).transpose()?;
    Ok(Json(Reply {
        row: request.row(&service, &fix, query),
        windows: fix.windows.iter().map(square).collect(),
        belief: belief.map(|belief| belief.as_ref().map(components).unwrap_or_default()),
    }))
}

pub(crate) async fn smooth(
    State(service): State<Arc<Service>>,
    body: Body,
) -> Result<Json<Value>, Failure> {
    let Walk { scans: requests, coverage, resolution } = body.json()?;
    let query = query(coverage, resolution);
    let mut scans: Vec<Scan> =
        requests.iter().map(|request| request.scan(&service)).collect::<Result<_, _>>()?;
    Time::settle(scans.iter_mut().filter_map(|scan| scan.tags.time.as_mut()));
    let fixes = tokio::task::block_in_place(|| {
        service.model.locate_along(&scans, Tracking::Smooth, query)
    })?;
    let rows: Vec<_> = requests
        .iter()
        .zip(&fixes)
        .map(|(request, fix)| request.row(&service, fix, query))
        .collect();
    Ok(Json(json!({ "rows": rows })))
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
