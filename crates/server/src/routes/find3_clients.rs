//! The routes that find3's clients read.

use axum::extract::{Path, Request, State};
use axum::response::{Redirect, Response};
use locator::Query;

use super::access::{admit, is_family};
use super::find3::wrong_family;
use super::find3_replies::{Analysis, Basic, Guess, Location, Prediction, Said, Sensors, reply};
use crate::app::{App, Shared};
use crate::failure::Failure;
use crate::live::Device;
use crate::live::receivers::id;
use crate::shared::locked;

fn check(app: &App, family: &str, request: &Request) -> Result<(), Failure> {
    if is_family(app, family) {
        return Ok(());
    }
    admit(app, request)
        .map_err(|refusal| if app.token.is_some() { wrong_family() } else { refusal })
}

/// A device with its answer, or why there is none.
fn located(app: &App, name: &str) -> Result<Device, String> {
    let name = locked(&app.receivers).name_of(&id(name)).unwrap_or(name.into());
    let device = app.devices.get(&name).ok_or("no scan of this device is known")?;
    let model = &app.models.current().ok_or("there is no model yet")?.model;
    if !device.row.is_empty() {
        return Ok(device);
    }
    // Its last scan came before there was a model.
    let fix = model.scan(device.newest().1).and_then(|scan| model.locate(&scan, Query::default()));
    let fix = fix.map_err(|error| error.to_string())?;
    app.devices.answered(&name, model, &fix, &model.runtime.row(&fix, Query::default()));
    Ok(app.devices.get(&name).unwrap_or(device))
}

/// find3 says that it knows nothing with status 200.
fn about(
    app: &App,
    family: &str,
    name: &str,
    request: &Request,
    describe: impl Fn(Device) -> Said,
) -> Response {
    reply(
        check(app, family, request)
            .map(|()| located(app, name).map_or_else(Said::failed, describe)),
    )
}

fn guesses(device: &Device) -> impl Iterator<Item = Guess> {
    device.rooms.iter().cloned().map(|(location, probability)| Guess { location, probability })
}

fn sensors(family: &str, name: &str, device: &Device) -> Sensors {
    let (seconds, heard) = device.newest();
    let s = [("wifi", heard.into_iter().collect())].into();
    Sensors { d: name.into(), f: family.into(), l: "", t: (1e3 * seconds).round() as u64, s }
}

/// A device's last scan, and its rooms.
#[utoipa::path(get, path = "/api/v1/location/{family}/{device}", responses((status = OK, body = Said)))]
pub(crate) async fn location(
    State(app): Shared,
    Path((family, device)): Path<(String, String)>,
    request: Request,
) -> Response {
    let name = device;
    about(&app, &family, &name, &request, |device| {
        let (rooms, probabilities): (Vec<_>, Vec<_>) = device.rooms.iter().cloned().unzip();
        let locations: Vec<String> = (0..rooms.len()).map(|number| number.to_string()).collect();
        let analysis = Analysis {
            guesses: guesses(&device).collect(),
            location_names: locations.iter().cloned().zip(rooms).collect(),
            predictions: [Prediction { name: "zoomloc", locations, probabilities }],
        };
        Said {
            analysis: Some(analysis),
            sensors: Some(sensors(&family, &name, &device)),
            answer: Some(device.row),
            ..Said::done("got location")
        }
    })
}

/// A device's likeliest room.
#[utoipa::path(get, path = "/api/v1/location_basic/{family}/{device}", responses((status = OK, body = Said)))]
pub(crate) async fn basic(
    State(app): Shared,
    Path((family, device)): Path<(String, String)>,
    request: Request,
) -> Response {
    about(&app, &family, &device, &request, |device| {
        let (loc, prob) = device.rooms.first().cloned().unwrap_or(("?".into(), 0.0));
        Said {
            data: Some(Basic { loc, prob, seen: device.seconds_ago() as u64 }),
            ..Said::done("ok")
        }
    })
}

/// Every device's likeliest room.
#[utoipa::path(get, path = "/api/v1/locations/{family}", responses((status = OK, body = Said)))]
pub(crate) async fn locations(
    State(app): Shared,
    Path(family): Path<String>,
    request: Request,
) -> Response {
    let describe = |name: String| {
        let device = located(&app, &name).ok()?;
        let sensors = sensors(&family, &name, &device);
        Some(Location { device: name, sensors, prediction: guesses(&device).next() })
    };
    let all = || app.devices.names().into_iter().filter_map(describe).collect();
    let said = |()| Said { locations: Some(all()), ..Said::done("got locations") };
    reply(check(&app, &family, &request).map(said))
}

/// The live view, which the Android app links to.
#[utoipa::path(get, path = "/view/location/{family}/{device}", params(("family" = String, Path), ("device" = String, Path)), responses((status = SEE_OTHER)))]
pub(crate) async fn view() -> Redirect {
    Redirect::to("../../../#view=live")
}

/// Whether the server runs.
#[utoipa::path(get, path = "/ping", responses((status = OK, body = String)))]
pub(crate) async fn ping() -> &'static str {
    "pong"
}

/// The server's clock, in milliseconds since 1970.
#[utoipa::path(get, path = "/now", responses((status = OK, body = String)))]
pub(crate) async fn now() -> String {
    format!("{:.0}", 1e3 * crate::shared::now())
}
