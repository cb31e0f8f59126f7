//! The routes that tell how the server is doing.

use std::time::Instant;

use axum::Json;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use site::Site;

use crate::app::Shared;

/// The `model` in use, the latest `job`, the `drift` of recent scans, and a site's `models` and `undo`.
#[utoipa::path(get, path = "/v1/status", responses((status = OK, body = Object)))]
pub(crate) async fn status(State(app): Shared) -> Json<Value> {
    let served = app.models.current();
    let model = served.as_ref().map(|served| {
        let held = &served.model.report.held_out;
        json!({
            "checksum": served.checksum, "healed": served.model.is_healed(), "held_out_by": held.by,
            "held_out_mean": held.score.mean(), "held_out_room_hit": held.room_hit(),
            "preliminary": served.model.report.is_preliminary,
        })
    });
    tokio::task::block_in_place(|| {
        let site = app.models.site.as_ref();
        let mut status = site.map_or(json!({ "revision": null }), Site::status);
        status["model"] = json!(model);
        status["models"] = json!(site.map(Site::models));
        status["has_previous"] = json!(app.models.has_previous());
        status["job"] = app.jobs.to_json();
        status["drift"] = json!(served.and_then(|served| app.drift.findings(&served)));
        Json(status)
    })
}

/// The `devices` that were heard last, each with its answer and `trail`.
#[utoipa::path(get, path = "/v1/devices", responses((status = OK, body = Object)))]
pub(crate) async fn devices(State(app): Shared) -> Json<Value> {
    Json(app.devices.to_json())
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
