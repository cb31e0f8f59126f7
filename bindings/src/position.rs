//! What every language is asked, and answers.

use std::collections::HashMap;

use runtime::survey::Time;
use runtime::{Error, Fix, Query, Runtime, Tracker};

/// Where a device is.
#[cfg_attr(not(target_family = "wasm"), derive(uniffi::Record))]
#[cfg_attr(
    target_family = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase"),
    tsify(missing_as_null)
)]
pub struct Position {
    /// `ok`, `unfamiliar`, `no-signal` or `predicted`.
    #[cfg_attr(
        target_family = "wasm",
        tsify(type = r#""ok" | "unfamiliar" | "no-signal" | "predicted""#)
    )]
    pub status: String,
    /// In the survey's coordinates.
    pub x: Option<f64>,
    /// In the survey's coordinates.
    pub y: Option<f64>,
    /// Nine times in ten, the device is no farther away than this.
    pub radius: Option<f64>,
    /// As the survey names it.
    pub floor: Option<String>,
    /// As the survey names it.
    pub building: Option<String>,
    /// As the survey names it.
    pub room: Option<String>,
    /// If the model is on the Earth.
    pub lat: Option<f64>,
    /// If the model is on the Earth.
    pub lon: Option<f64>,
    /// That the floor is right.
    pub floor_probability: Option<f64>,
    /// That the room is right.
    pub room_probability: Option<f64>,
}

impl From<Fix> for Position {
    fn from(fix: Fix) -> Self {
        Self {
            status: fix.status.name().into(),
            x: fix.position.map(|at| at.x),
            y: fix.position.map(|at| at.y),
            radius: fix.radius,
            floor: fix.level.floor.as_deref().map(Into::into),
            building: fix.level.building.as_deref().map(Into::into),
            room: fix.room.as_deref().map(Into::into),
            lat: fix.degrees.map(|at| at.lat),
            lon: fix.degrees.map(|at| at.lon),
            floor_probability: fix.floor_probability,
            room_probability: fix.room_probability,
        }
    }
}

pub fn locate(runtime: &Runtime, readings: HashMap<String, f64>) -> Result<Position, Error> {
    Ok(runtime.locate(&runtime.conventions.scan(narrowed(readings))?, Query::default())?.into())
}

pub fn track(
    runtime: &Runtime,
    tracker: &mut Tracker,
    seconds: f64,
    readings: HashMap<String, f64>,
) -> Result<Position, Error> {
    runtime::survey::setting::require(
        Time::may_be_seconds(seconds),
        "seconds",
        seconds,
        "seconds, not milliseconds",
    )?;
    let mut scan = runtime.conventions.scan(narrowed(readings))?;
    scan.tags.time = Some(Time::at(seconds));
    Ok(runtime.track(tracker, &scan, seconds, Query::default())?.into())
}

fn narrowed(readings: HashMap<String, f64>) -> impl Iterator<Item = (String, f32)> {
    readings.into_iter().map(|(name, dbm)| (name, dbm as f32))
}
