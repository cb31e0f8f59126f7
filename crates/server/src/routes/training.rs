//! The routes that put another model in use.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::status::status;
use crate::app::Shared;
use crate::failure::Failure;

type Accepted = (StatusCode, Json<Value>);

pub(crate) async fn train(State(app): Shared) -> Result<Accepted, Failure> {
    app.site()?.check_surveyed()?;
    app.train();
    Ok((StatusCode::ACCEPTED, Json(json!({ "job": app.jobs.to_json() }))))
}

pub(crate) async fn heal(State(app): Shared) -> Result<Accepted, Failure> {
    app.models.required()?;
    app.heal();
    Ok((StatusCode::ACCEPTED, Json(json!({ "job": app.jobs.to_json() }))))
}

/// The model with this `number`, or else the one before.
pub(crate) async fn restore(
    app: Shared,
    number: Option<Path<u64>>,
) -> Result<Json<Value>, Failure> {
    tokio::task::block_in_place(|| app.models.go_back(number.map(|number| number.0)))?;
    app.jobs.clear_report();
    Ok(status(app).await)
}
