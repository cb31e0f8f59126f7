use std::io::Read;
use std::sync::Arc;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_ENCODING;
use http_body_util::LengthLimitError;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::app::App;
use crate::failure::Failure;

/// A request's body, unpacked and within the limits. Clients label their JSON in all sorts of ways,
/// so the content type is not looked at.
pub(crate) struct Body(pub Bytes);

/// Scans in a list.
const LONGEST_LIST: usize = 5000;

impl FromRequest<Arc<App>> for Body {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Failure> {
        Self::within(request, app.limits.body, app).await
    }
}

impl Body {
    /// A body of at most `limit` bytes.
    pub async fn within(request: Request, limit: usize, app: &App) -> Result<Self, Failure> {
        let patience =
            app.limits.patience * (request.body().size_hint().lower() >> 20).clamp(1, 16) as u32;
        let too_large = || Failure::too_large(limit, "bytes");
        let packed = request
            .headers()
            .get(CONTENT_ENCODING)
            .is_some_and(|encoding| encoding.as_bytes().to_ascii_lowercase().ends_with(b"gzip"));
        if request.body().size_hint().lower() > limit as u64 {
            return Err(too_large());
        }
        let bytes =
            tokio::time::timeout(patience, axum::body::to_bytes(request.into_body(), limit)).await;
        let bytes = bytes.map_err(|_| {
            Failure::new(StatusCode::REQUEST_TIMEOUT, "timeout", "The body came too slowly")
        })?;
        let bytes = bytes.map_err(|error| match error.into_inner() {
            error if error.is::<LengthLimitError>() => too_large(),
            error => Failure::malformed(format!("Parse Error: the body broke off ({error})")),
        })?;
        if !packed || bytes.is_empty() {
            return Ok(Self(bytes));
        }
        let mut unpacked = Vec::new();
        let mut gzip = flate2::read::MultiGzDecoder::new(&bytes[..]).take(limit as u64 + 1);
        gzip.read_to_end(&mut unpacked)
            .map_err(|error| Failure::malformed(format!("Parse Error: not gzip ({error})")))?;
        if unpacked.len() > limit { Err(too_large()) } else { Ok(Self(unpacked.into())) }
    }

    /// An object or a list of them, and whether it was a list.
    pub fn one_or_more<T: DeserializeOwned>(
        &self,
    ) -> Result<(Vec<Result<T, Failure>>, bool), Failure> {
        if !self.0.trim_ascii_start().starts_with(b"[") {
            return Ok((vec![Ok(self.json()?)], false));
        }
        let malformed =
            |error: serde_json::Error| Failure::malformed(format!("Parse Error: {error}"));
        let objects: Vec<Value> = serde_json::from_slice(&self.0).map_err(malformed)?;
        if objects.len() > LONGEST_LIST {
            return Err(Failure::too_large(LONGEST_LIST, "scans"));
        }
        let parse = |object: Value| match object {
            Value::Object(_) => serde_json::from_value(object).map_err(malformed),
            _ => Err(Failure::malformed("Parse Error: each scan must be a JSON object")),
        };
        Ok((objects.into_iter().map(parse).collect(), true))
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        // serde would take a list for a struct's fields in order.
        if !self.0.trim_ascii_start().starts_with(b"{") {
            return Err(Failure::malformed("Parse Error: the body must be a JSON object"));
        }
        serde_json::from_slice(&self.0)
            .map_err(|error| Failure::malformed(format!("Parse Error: {error}")))
    }
}
