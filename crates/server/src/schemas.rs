//! What the server's description says of values that are plain JSON in the code.

use utoipa::ToSchema;

/// One answer. Which of the optional keys it has depends on the model and on the request.
#[derive(ToSchema)]
#[expect(
    dead_code,
    reason = "the runtime writes these keys for every interface, and a test holds this type to them"
)]
pub(crate) struct Row {
    /// `ok`, `unfamiliar`, `no-signal` or `predicted`. A device that has had no answer has none.
    status: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
    /// Holds the device with the probability `coverage`.
    radius: Option<f64>,
    floor: Option<String>,
    building: Option<String>,
    room: Option<String>,
    lat: Option<f64>,
    lon: Option<f64>,
    floor_probability: Option<f64>,
    room_probability: Option<f64>,
    window_radius: Option<f64>,
    window_probability: Option<f64>,
    device: Option<TextOrNumber>,
    walk: Option<TextOrNumber>,
    time: Option<TextOrNumber>,
}

/// A name or a time.
#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "requests are checked by hand, for messages that name the key")]
pub(crate) enum TextOrNumber {
    Text(String),
    Number(f64),
}
