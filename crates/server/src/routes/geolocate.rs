//! `POST /v1/geolocate`, in the format of Google's Geolocation API and of Ichnaea.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use locator::{Query, Status};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use survey::stale;
use utoipa::ToSchema;

use super::body::Body;
use crate::app::Shared;
use crate::failure::Failure;
use crate::live::Readings;
use crate::schemas::TextOrNumber;

/// The format's `accuracy` is the radius of a 95% circle.
const COVERAGE: f64 = 0.95;
/// An access point without a strength was heard, and most that are heard are weak.
const UNMEASURED_DBM: f32 = -80.0;

/// Cell towers, beacons and fallbacks are not read.
#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Geolocate)]
struct Request {
    wifi_access_points: Option<Vec<AccessPoint>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AccessPoint {
    mac_address: Option<String>,
    signal_strength: Option<Number>,
    age: Option<Number>,
    /// These two only tell the band, so whatever else they hold is no reason to refuse.
    #[schema(value_type = Option<TextOrNumber>)]
    channel: Option<Value>,
    #[schema(value_type = Option<TextOrNumber>)]
    frequency: Option<Value>,
    ssid: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Located {
    location: Location,
    /// The radius of a 95% circle, in metres.
    accuracy: f64,
}

#[derive(Serialize, ToSchema)]
struct Location {
    lat: f64,
    lng: f64,
}

impl AccessPoint {
    fn band(&self) -> Option<u8> {
        let number = |value: &Option<Value>| Some(Number::try_from(value.clone()?).ok()?.0);
        let of_channel = number(&self.channel).map(|channel| if channel <= 14.0 { 2 } else { 5 });
        number(&self.frequency).map(stale::band).or(of_channel)
    }
}

/// Shell scripts and small devices often put numbers in quotes.
#[derive(Deserialize, ToSchema)]
#[serde(try_from = "Value")]
struct Number(f64);

impl TryFrom<Value> for Number {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok())
            .map(Self)
            .ok_or("expected a number")
    }
}

/// A position on the Earth, in the format of Google's Geolocation API.
#[utoipa::path(post, path = "/v1/geolocate", request_body = Request, responses((status = OK, body = Located)))]
pub(crate) async fn geolocate(State(app): Shared, body: Body) -> Result<Json<Located>, Failure> {
    let served = app.models.required()?;
    let model = &served.model;
    let frame = served.model.runtime.frame();
    let request: Request =
        if body.0.trim_ascii().is_empty() { Request::default() } else { body.json()? };
    if !frame.is_georeferenced() {
        let message = "This model is not georeferenced: give it anchors or a survey with lat and lon, or ask /v1/locate";
        return Err(Failure::new(StatusCode::UNPROCESSABLE_ENTITY, "notGeoreferenced", message));
    }
    let points = request.wifi_access_points.unwrap_or_default();
    if points.len() > app.limits.readings {
        return Err(Failure::too_large(app.limits.readings, "access points"));
    }
    // An age is the milliseconds before now.
    let age = |point: &AccessPoint| Some((point.band(), point.age.as_ref()?.0 / 1e3));
    let is_stale = stale::test(points.iter().filter_map(age));
    let heard = points.iter().filter_map(|point| {
        let stale = age(point).is_some_and(|(band, age)| is_stale(&band, age));
        let opted_out = point.ssid.as_deref().is_some_and(survey::opts_out);
        // Clients send 0 for a strength that they do not have.
        let dbm = point.signal_strength.as_ref().map(|dbm| dbm.0 as f32).filter(|&dbm| dbm != 0.0);
        let address = point.mac_address.as_ref().filter(|_| !stale && !opted_out)?;
        // A value above that is on some other scale, and the rest of the scan can do without it.
        Some((address, dbm.unwrap_or(UNMEASURED_DBM))).filter(|&(_, dbm)| dbm < 0.0)
    });
    let heard: Readings = heard.map(|(address, dbm)| (address.clone(), dbm)).collect();
    let scan = model.scan(heard.iter().map(|(address, dbm)| (address, *dbm)))?;
    let (fix, _) =
        app.answer(&served, &scan, None, &[], Query { coverage: COVERAGE, resolution: None })?;
    app.drift.keep(model, &fix, &heard);
    let metres =
        fix.position.and_then(|position| Some(fix.radius? * frame.metres_per_unit(position)?));
    let cause = match fix.status {
        Status::Ok if fix.position.is_some() => {
            "The floor has not been lined up with the one that has the anchors"
        }
        Status::Ok => "The model gave no position",
        Status::Unfamiliar => {
            "The scan is unfamiliar: it fits no surveyed place, so it may be from another floor or building"
        }
        _ if points.is_empty() => "The request lists no Wi-Fi access point",
        _ if points
            .iter()
            .all(|point| point.signal_strength.as_ref().is_some_and(|dbm| dbm.0 > 0.0)) =>
        {
            "No signalStrength is in dBm, which are below 0"
        }
        _ if points
            .iter()
            .all(|point| age(point).is_some_and(|(band, age)| is_stale(&band, age))) =>
        {
            "Every `age` is so old that the device may be elsewhere by now"
        }
        _ => "The scan heard no access point that the model knows",
    };
    let (at, accuracy) = fix
        .degrees
        .zip(metres)
        .filter(|_| fix.status == Status::Ok)
        .ok_or_else(|| Failure::not_found(cause))?;
    Ok(Json(Located { location: Location { lat: at.lat, lng: at.lon }, accuracy }))
}

/// The same at Google's own path.
#[utoipa::path(post, path = "/geolocation/v1/geolocate", request_body = Request, responses((status = OK, body = Located)))]
pub(crate) async fn as_google(app: Shared, body: Body) -> Result<Json<Located>, Failure> {
    geolocate(app, body).await
}
