use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use locator::runtime::Error::{Motion, Reading, Setting};
use serde::Serialize;
use utoipa::ToSchema;

/// A refusal. All have the body that Google's and Ichnaea's clients expect.
pub(crate) struct Failure {
    pub status: StatusCode,
    reason: &'static str,
    pub message: String,
}

/// That body.
#[derive(Serialize, ToSchema)]
pub(crate) struct Refusal {
    error: Causes,
}

#[derive(Serialize, ToSchema)]
struct Causes {
    errors: Vec<Cause>,
    code: u16,
    message: String,
}

#[derive(Serialize, ToSchema)]
struct Cause {
    domain: &'static str,
    reason: &'static str,
    message: String,
}

impl Failure {
    pub fn new(status: StatusCode, reason: &'static str, message: impl ToString) -> Self {
        Self { status, reason, message: message.to_string() }
    }

    pub fn malformed(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "parseError", message)
    }

    pub fn too_large(limit: usize, what: &str) -> Self {
        Self::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "tooLarge",
            format!("More than {limit} {what}, which is the limit"),
        )
    }

    /// What was asked cannot be done as things stand.
    pub fn conflict(message: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, "conflict", message)
    }

    pub fn not_found(cause: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, "notFound", format!("Not found. {cause}"))
    }
}

impl From<locator::Error> for Failure {
    fn from(error: locator::Error) -> Self {
        match error {
            locator::Error::Setting(_)
            | locator::Error::Runtime(Setting(_) | Reading(_) | Motion(_)) => {
                Self::malformed(error)
            }
            error => Self::new(StatusCode::INTERNAL_SERVER_ERROR, "backendError", error),
        }
    }
}

impl From<site::Error> for Failure {
    fn from(error: site::Error) -> Self {
        match error {
            site::Error::Invalid(message) => Self::malformed(message),
            site::Error::TooMany(limit, what) => Self::too_large(limit, &what),
            site::Error::Conflict(message) => Self::conflict(message),
            site::Error::NoSuch(_) => Self::not_found(&error.to_string()),
            site::Error::Io(error) => error.into(),
            site::Error::Model(error) => error.into(),
        }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::new(
            StatusCode::INSUFFICIENT_STORAGE,
            "notStored",
            format!("It could not be stored: {error}"),
        )
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Self { status, reason, message } = self;
        let domain = if reason == "notFound" { "geolocation" } else { "global" };
        let errors = vec![Cause { domain, reason, message: message.clone() }];
        let error = Causes { errors, code: status.as_u16(), message };
        (status, Json(Refusal { error })).into_response()
    }
}

pub(crate) type Reply<T> = Result<axum::Json<T>, Failure>;
