//! The routes by which the page surveys a site.

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query, Request, State};
use locator::Model;
use serde::Deserialize;
use serde_json::{Value, json};
use site::{Visit, label, name};
use survey::{Anchor, Level, Plan};
use tokio::task::block_in_place;

use super::body::Body;
use crate::app::{App, Shared};
use crate::failure::Failure;

type Reply = Result<Json<Value>, Failure>;

/// The scans that a visit takes unless it says, and the most.
const USUAL_SCANS: usize = 5;
const MOST_SCANS: usize = 1000;
/// No site is this many metres across.
const FARTHEST: f64 = 1e9;

pub(crate) async fn visits(State(app): Shared) -> Reply {
    block_in_place(|| Ok(Json(json!({ "visits": app.site()?.visits() }))))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tap {
    device: Value,
    x: Option<f64>,
    y: Option<f64>,
    building: Option<Value>,
    floor: Option<Value>,
    room: Option<Value>,
    scans: Option<usize>,
}

pub(crate) async fn begin(State(app): Shared, body: Body) -> Reply {
    let Tap { device, x, y, building, floor, room, scans } = body.json()?;
    let device = name(Some(&device), "device")?;
    let building = label(building.as_ref(), "building")?;
    let floor = label(floor.as_ref(), "floor")?;
    let room = label(room.as_ref(), "room")?;
    let is_somewhere = match x.zip(y) {
        Some((x, y)) => x.hypot(y) < FARTHEST,
        None => x.or(y).is_none() && room.is_some(),
    };
    let (Some(device), true, scans @ 1..) =
        (device, is_somewhere, scans.unwrap_or(USUAL_SCANS).min(MOST_SCANS))
    else {
        return Err(Failure::malformed(
            "A visit needs a `device`, an `x` and a `y` or else a `room`, and a scan or more",
        ));
    };
    let visit = Visit { device, x, y, building, floor, room, ..Visit::default() };
    block_in_place(|| Ok(Json(json!({ "visit": app.site()?.begin(visit, scans)? }))))
}

pub(crate) async fn end(State(app): Shared, Path(visit): Path<u64>) -> Reply {
    block_in_place(|| app.site().map(|site| site.end(visit)))?;
    visits(State(app)).await
}

pub(crate) async fn undo(State(app): Shared, Path(visit): Path<u64>) -> Reply {
    let site = app.site()?;
    block_in_place(|| site.undo(visit))?;
    visits(State(app)).await
}

#[derive(Deserialize)]
pub(crate) struct Scale {
    floor: Option<String>,
    metres_per_pixel: f64,
}

/// The body is the picture. Its lower left corner becomes the origin.
pub(crate) async fn plan(
    State(app): Shared,
    scale: Result<Query<Scale>, QueryRejection>,
    request: Request,
) -> Reply {
    let Query(Scale { floor, metres_per_pixel: step }) = scale.map_err(Failure::malformed)?;
    if !(1e-5..=100.0).contains(&step) {
        return Err(Failure::malformed("A pixel must be between 0.01 mm and 100 m wide"));
    }
    let floor = label(floor.map(Value::from).as_ref(), "floor")?.as_deref().and_then(survey::label);
    let Body(picture) = Body::within(request, Plan::LARGEST, &app).await?;
    let mut plan = Plan::new(
        Level { building: None, floor },
        picture[..].into(),
        [step, 0.0, 0.0, -step, step / 2.0, 0.0],
    )
    .map_err(Failure::malformed)?;
    // The lower left corner is the origin.
    plan.world[5] -= plan.bounds().map_or(0.0, |bounds| bounds.min.y);
    block_in_place(|| {
        app.site()?.set_plan(plan)?;
        update_model(&app, |model| Some(model.clone()))
    })
}

#[derive(Deserialize)]
struct Anchors {
    anchors: Vec<Anchor>,
}

pub(crate) async fn anchors(State(app): Shared, body: Body) -> Reply {
    let Anchors { anchors } = body.json()?;
    block_in_place(|| {
        app.site()?.set_anchors(anchors)?;
        update_model(&app, |model| model.clone().anchored(&[]).ok())
    })
}

/// Plans and anchors need no training, so the model has them at once.
fn update_model(app: &App, prepare: fn(&Model) -> Option<Model>) -> Reply {
    app.models.install(false, |current| prepare(current?))?;
    Ok(Json(json!({ "revision": app.site()?.revision() })))
}
