//! What the server tells of the devices and receivers that it hears.

use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::schemas::Row;

#[derive(Serialize, ToSchema)]
pub(crate) struct DeviceList {
    /// Of all that are tracked.
    pub count: usize,
    /// Those that were heard last.
    pub devices: Vec<TrackedDevice>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct TrackedDevice {
    /// Its name, and its last answer if it has had one.
    #[serde(flatten)]
    #[schema(value_type = Row)]
    pub row: Map<String, Value>,
    pub seconds_ago: u64,
    pub silent: bool,
    /// Its last positions on this floor.
    pub trail: Vec<[f64; 2]>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ReceiverList {
    /// Those that have spoken, and those that the model expects.
    pub receivers: Vec<Receiver>,
    pub followed: Vec<FollowedDevice>,
    /// The other devices, the loudest first.
    pub heard: Vec<HeardDevice>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Receiver {
    pub name: String,
    pub alive: bool,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct FollowedDevice {
    pub device: String,
    pub name: String,
    pub seconds_ago: Option<u64>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct HeardDevice {
    pub device: String,
    /// What it calls itself.
    pub label: Option<String>,
    /// Its loudest recent packet, and who heard that.
    pub rssi: f32,
    pub receiver: String,
}
