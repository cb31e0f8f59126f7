//! The routes for fixed receivers.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use site::name;
use survey::Time;
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::body::Body;
use crate::app::Shared;
use crate::failure::{Failure, Reply};
use crate::live::listings::ReceiverList;
use crate::live::receivers::Packet;
use crate::schemas::TextOrNumber;
use crate::shared::{locked, now};

/// How many packets could be used, and how many not.
#[derive(Serialize, ToSchema)]
pub(crate) struct Taken {
    taken: usize,
    unreadable: usize,
}

#[derive(Deserialize, ToSchema)]
#[schema(as = Packet)]
struct Sent {
    device: String,
    receiver: String,
    rssi: f32,
    #[serde(default)]
    #[schema(value_type = TextOrNumber)]
    time: Value,
}

impl Sent {
    fn packet(&self) -> Result<Packet<'_>, Failure> {
        let unreadable =
            || Failure::malformed("A packet's `time` is seconds since 1970, or a date");
        let read = |text: &str| Time::new(text).seconds().ok_or_else(unreadable);
        let seconds = match &self.time {
            Value::Null => None,
            Value::String(text) => Some(read(text)?),
            other => Some(read(&other.to_string())?),
        };
        Ok(Packet {
            device: &self.device,
            label: None,
            receiver: &self.receiver,
            dbm: self.rssi,
            seconds,
        })
    }
}

/// What fixed receivers have heard.
#[utoipa::path(post, path = "/v1/packets", request_body = Vec<Sent>, responses((status = OK, body = Taken)))]
pub(crate) async fn packets(State(app): Shared, Body(bytes): Body) -> Reply<Taken> {
    block_in_place(|| {
        let sent: Vec<Sent> = serde_json::from_slice(&bytes).map_err(|error| {
            Failure::malformed(format!(
                "Parse Error: the body is a list of `device`, `receiver` and `rssi`: {error}"
            ))
        })?;
        let mut packets: Vec<Packet> = sent.iter().map(Sent::packet).collect::<Result<_, _>>()?;
        packets.sort_by(|a, b| {
            a.seconds.unwrap_or(f64::MAX).total_cmp(&b.seconds.unwrap_or(f64::MAX))
        });
        let taken = app.hear(packets)?;
        Ok(Json(Taken { taken, unreadable: sent.len() - taken }))
    })
}

/// The `receivers`, the devices that are `followed`, and the others that are `heard`.
#[utoipa::path(get, path = "/v1/receivers", responses((status = OK, body = ReceiverList)))]
pub(crate) async fn receivers(State(app): Shared) -> Json<ReceiverList> {
    let served = app.models.current();
    let conventions = served.as_ref().map(|served| &served.model.runtime.conventions);
    let expected =
        conventions.filter(|model| model.window.is_some()).map(|model| model.access_points.names());
    Json(locked(&app.receivers).list(expected.unwrap_or_default(), now()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Following {
    #[schema(value_type = TextOrNumber)]
    device: Value,
    #[schema(value_type = Option<TextOrNumber>)]
    name: Option<Value>,
}

/// Follows a device that receivers hear.
#[utoipa::path(post, path = "/v1/following", request_body = Following, responses((status = OK, body = ReceiverList)))]
pub(crate) async fn follow(app: Shared, body: Body) -> Reply<ReceiverList> {
    let wanted: Following = body.json()?;
    let device = name(Some(&wanted.device), "device")?
        .ok_or_else(|| Failure::malformed("`device` must name one"))?;
    let name = name(wanted.name.as_ref(), "name")?;
    block_in_place(|| app.follow(&device, name.as_deref(), true))?;
    Ok(receivers(app).await)
}
