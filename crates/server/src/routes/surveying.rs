//! The routes by which the page surveys a site.

use axum::Json;
use axum::extract::{Path, State};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use site::{ListedVisit, Transmitter, Visit, label, name};
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::body::Body;
use crate::app::Shared;
use crate::failure::{Failure, Reply};
use crate::schemas::TextOrNumber;

/// The scans that a visit takes unless it says, and the most.
const USUAL_SCANS: usize = 5;
const MOST_SCANS: usize = 1000;

#[derive(Serialize, ToSchema)]
pub(crate) struct Visits {
    visits: Vec<ListedVisit>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Begun {
    /// The new visit's number.
    visit: u64,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Transmitters {
    transmitters: Vec<Transmitter>,
}

/// All visits.
#[utoipa::path(get, path = "/v1/visits", responses((status = OK, body = Visits)))]
pub(crate) async fn visits(State(app): Shared) -> Reply<Visits> {
    block_in_place(|| Ok(Json(Visits { visits: app.site()?.visits() })))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Tap {
    #[schema(value_type = TextOrNumber)]
    device: Value,
    x: Option<f64>,
    y: Option<f64>,
    #[schema(value_type = Option<TextOrNumber>)]
    building: Option<Value>,
    #[schema(value_type = Option<TextOrNumber>)]
    floor: Option<Value>,
    #[schema(value_type = Option<TextOrNumber>)]
    room: Option<Value>,
    scans: Option<usize>,
}

/// Begins a `visit`, to which the device's next scans belong.
#[utoipa::path(post, path = "/v1/visits", request_body = Tap, responses((status = OK, body = Begun)))]
pub(crate) async fn begin(State(app): Shared, body: Body) -> Reply<Begun> {
    let Tap { device, x, y, building, floor, room, scans } = body.json()?;
    let device = name(Some(&device), "device")?;
    let building = label(building.as_ref(), "building")?;
    let floor = label(floor.as_ref(), "floor")?;
    let room = label(room.as_ref(), "room")?;
    let (Some(device), scans @ 1..) = (device, scans.unwrap_or(USUAL_SCANS).min(MOST_SCANS)) else {
        return Err(Failure::malformed("A visit needs a `device`, and a scan or more"));
    };
    let visit = Visit { device, x, y, building, floor, room, visit: 0 };
    block_in_place(|| Ok(Json(Begun { visit: app.site()?.begin(visit, scans)? })))
}

/// Ends a visit early.
#[utoipa::path(post, path = "/v1/visits/{visit}/end", responses((status = OK, body = Visits)))]
pub(crate) async fn end(State(app): Shared, Path(visit): Path<u64>) -> Reply<Visits> {
    block_in_place(|| app.site().map(|site| site.end(|_, number| number == visit)))?;
    visits(State(app)).await
}

/// The `transmitters` that the survey has heard.
#[utoipa::path(get, path = "/v1/transmitters", responses((status = OK, body = Transmitters)))]
pub(crate) async fn transmitters(State(app): Shared) -> Reply<Transmitters> {
    block_in_place(|| Ok(Json(Transmitters { transmitters: app.site()?.transmitters()? })))
}
