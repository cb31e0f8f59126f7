//! The routes that tell how the server is doing.

use std::time::Instant;

use axum::Json;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::Value;
use site::{ListedModel, Revision, Site};
use survey::HeldOutBy;
use utoipa::ToSchema;

use crate::app::Shared;
use crate::jobs::Job;
use crate::live::listings::DeviceList;

#[derive(Serialize, ToSchema)]
pub(crate) struct Status {
    #[serde(flatten)]
    revision: Revision,
    model: Option<ModelInUse>,
    /// Those of a site, the latest first.
    models: Option<Vec<ListedModel>>,
    /// Whether there is a model to go back to.
    has_previous: bool,
    job: Job,
    /// What `zoomloc drift --json` says of recent scans.
    #[schema(value_type = Option<Object>)]
    drift: Option<Value>,
}

#[derive(Serialize, ToSchema)]
struct ModelInUse {
    /// The SHA-256 of its file.
    checksum: String,
    healed: bool,
    #[schema(value_type = String)]
    held_out_by: HeldOutBy,
    held_out_mean: Option<f64>,
    held_out_room_hit: Option<f64>,
    /// Whether it stands in while the whole one is trained.
    preliminary: bool,
}

/// How the server is doing.
#[utoipa::path(get, path = "/v1/status", responses((status = OK, body = Status)))]
pub(crate) async fn status(State(app): Shared) -> Json<Status> {
    let served = app.models.current();
    let model = served.as_ref().map(|served| {
        let held = &served.model.report.held_out;
        ModelInUse {
            checksum: served.checksum.clone(),
            healed: served.model.is_healed(),
            held_out_by: held.by,
            held_out_mean: held.score.mean(),
            held_out_room_hit: held.room_hit(),
            preliminary: served.model.report.is_preliminary,
        }
    });
    let site = app.models.site.as_ref();
    Json(tokio::task::block_in_place(|| Status {
        revision: site.map(Site::revision).unwrap_or_default(),
        model,
        models: site.map(Site::models),
        has_previous: app.models.has_previous(),
        job: app.jobs.latest(),
        drift: served.and_then(|served| app.drift.findings(&served)),
    }))
}

/// The tracked devices.
#[utoipa::path(get, path = "/v1/devices", responses((status = OK, body = DeviceList)))]
pub(crate) async fn devices(State(app): Shared) -> Json<DeviceList> {
    Json(app.devices.list())
}

/// Figures for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String, content_type = "application/openmetrics-text")))]
pub(crate) async fn metrics(State(app): Shared) -> impl IntoResponse {
    let served = app.models.current();
    let drift = served.as_ref().and_then(|served| app.drift.findings(served));
    let is_stale = drift.is_some_and(|drift| drift["stale"] == true);
    let checksum = served.as_ref().map(|served| served.checksum.as_str());
    let text = app.metrics.report(app.devices.count(), checksum, is_stale);
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
}

/// Whether the server runs.
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = String)))]
pub(crate) async fn health() -> &'static str {
    "ok\n"
}

/// Counts and times every request.
pub(crate) async fn measure(State(app): Shared, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let started = Instant::now();
    let response = next.run(request).await;
    app.metrics.request(route, response.status().as_u16(), started.elapsed().as_secs_f64());
    response
}
