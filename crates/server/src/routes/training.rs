//! The routes that put another model in use.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;

use super::status::{Status, status};
use crate::app::Shared;
use crate::failure::{Failure, Reply};
use crate::jobs::Job;

#[derive(Serialize, ToSchema)]
pub(crate) struct Started {
    job: Job,
}

type Accepted = (StatusCode, Json<Started>);

/// Starts a `job` that trains the site.
#[utoipa::path(post, path = "/v1/train", responses((status = ACCEPTED, body = Started)))]
pub(crate) async fn train(State(app): Shared) -> Result<Accepted, Failure> {
    app.site()?.check_surveyed()?;
    app.train();
    Ok((StatusCode::ACCEPTED, Json(Started { job: app.jobs.latest() })))
}

/// Starts a `job` that heals the model from recent scans.
#[utoipa::path(post, path = "/v1/heal", responses((status = ACCEPTED, body = Started)))]
pub(crate) async fn heal(State(app): Shared) -> Result<Accepted, Failure> {
    app.models.required()?.model.whole_survey().map_err(Failure::conflict)?;
    app.heal();
    Ok((StatusCode::ACCEPTED, Json(Started { job: app.jobs.latest() })))
}

/// Goes back to the model before.
#[utoipa::path(post, path = "/v1/restore", responses((status = OK, body = Status)))]
pub(crate) async fn restore(app: Shared) -> Reply<Status> {
    go_back(app, None).await
}

/// Goes back to one of the site's models.
#[utoipa::path(post, path = "/v1/models/{number}/use", responses((status = OK, body = Status)))]
pub(crate) async fn use_model(app: Shared, Path(number): Path<u64>) -> Reply<Status> {
    go_back(app, Some(number)).await
}

async fn go_back(app: Shared, number: Option<u64>) -> Reply<Status> {
    tokio::task::block_in_place(|| app.models.go_back(number))?;
    app.jobs.clear_report();
    Ok(status(app).await)
}
