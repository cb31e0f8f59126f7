//! Replies as find3's clients read them.

use std::collections::BTreeMap;

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::access::Admitted;
use crate::failure::Failure;
use crate::schemas::Row;

/// Each route fills in the parts that it is about.
#[derive(Default, Serialize, ToSchema)]
#[schema(as = Find3Reply)]
pub(super) struct Said {
    pub message: String,
    pub success: bool,
    /// How many of the posted scans could be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taken: Option<usize>,
    /// How many were stored in the survey.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensors: Option<Sensors>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Row>)]
    pub answer: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Basic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locations: Option<Vec<Location>>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Analysis {
    pub guesses: Vec<Guess>,
    /// The room for each number of the `predictions`.
    pub location_names: BTreeMap<String, String>,
    pub predictions: [Prediction; 1],
}

#[derive(Serialize, ToSchema)]
pub(super) struct Guess {
    pub location: String,
    pub probability: f64,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Prediction {
    pub name: &'static str,
    pub locations: Vec<String>,
    pub probabilities: Vec<f64>,
}

/// A scan: its device, family, room, milliseconds since 1970, and each radio's readings.
#[derive(Serialize, ToSchema)]
pub(super) struct Sensors {
    pub d: String,
    pub f: String,
    pub l: &'static str,
    pub t: u64,
    pub s: BTreeMap<&'static str, BTreeMap<String, f32>>,
}

/// A room, its probability, and the seconds since the scan.
#[derive(Serialize, ToSchema)]
pub(super) struct Basic {
    pub loc: String,
    pub prob: f64,
    pub seen: u64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Find3Location)]
pub(super) struct Location {
    pub device: String,
    pub sensors: Sensors,
    pub prediction: Option<Guess>,
}

impl Said {
    pub fn done(message: impl Into<String>) -> Self {
        Self { success: true, ..Self::failed(message.into()) }
    }

    pub fn failed(message: String) -> Self {
        Self { message, ..Self::default() }
    }
}

pub(super) fn reply(outcome: Result<Said, Failure>) -> Response {
    match outcome {
        Ok(said) => (axum::Extension(Admitted), Json(said)).into_response(),
        Err(Failure { status, message, .. }) => {
            (status, Json(Said::failed(message))).into_response()
        }
    }
}
