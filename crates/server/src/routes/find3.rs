//! The routes that find3's scanners post to and its clients read, as `doc/api.md` in `schollz/find3` has them.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use axum::Json;
use axum::body::HttpBody;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use locator::Query;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use site::{LONGEST_NAME, Posted, label, name};
use survey::{Scan, Time};

use super::access::{Admitted, admit, is_family};
use super::body::Body;
use crate::app::{App, Shared};
use crate::failure::Failure;
use crate::live::Readings;

/// Bytes in a list of scans.
const BACKLOG_BYTES: usize = 16 << 20;
/// Milliseconds since 1970, from 2001 to 2286. A board without a clock sends others, such as 123456.
const TIMES: std::ops::Range<f64> = 1e12..1e13;

#[derive(Deserialize)]
struct Sent {
    #[serde(default)]
    f: Value,
    #[serde(default)]
    d: Value,
    #[serde(default)]
    t: Value,
    l: Option<Value>,
    s: Option<Map<String, Value>>,
}

/// A scan that can be used.
struct Checked {
    posted: Posted,
    /// Its Wi-Fi readings. Android gives the last ones again when it throttles, beside fresh ones of Bluetooth.
    wifi: Readings,
}

impl Sent {
    fn check(self, most: usize) -> Result<Checked, Failure> {
        let device = name(Some(&self.d), "d")?
            .ok_or_else(|| Failure::malformed("`d` must name the device"))?;
        let sensors = self.s.unwrap_or_default();
        // Scanners send 0 or 127 for a strength that they do not have.
        let reading = |(name, dbm): (&String, &Value)| {
            let dbm = dbm
                .as_f64()
                .or_else(|| dbm.as_str()?.trim().parse().ok())
                .filter(|dbm| (-160.0..0.0).contains(dbm))?;
            (1..=LONGEST_NAME / 2)
                .contains(&name.trim().len())
                .then(|| (name.trim().to_owned(), dbm as f32))
        };
        let [wifi, bluetooth] = ["wifi", "bluetooth"].map(|radio| -> Readings {
            sensors
                .get(radio)
                .and_then(Value::as_object)
                .into_iter()
                .flatten()
                .filter_map(reading)
                .collect()
        });
        let readings = [wifi.clone(), bluetooth].concat();
        if readings.is_empty() {
            return Err(Failure::malformed("`s` must have `wifi` or `bluetooth` readings, in dBm"));
        } else if readings.len() > most {
            return Err(Failure::too_large(most, "readings"));
        }
        let time =
            self.t.as_f64().into_iter().flat_map(|t| [t, 1e3 * t]).find(|t| TIMES.contains(t));
        let posted = Posted {
            age: None,
            is_dated: time.is_some(),
            device,
            room: label(self.l.as_ref(), "l")?,
            seconds: time.map_or_else(crate::shared::now, |t| t / 1e3),
            readings,
        };
        Ok(Checked { posted, wifi })
    }
}

/// find3's clients read `success` and `message`.
fn reply(outcome: Result<Value, Failure>) -> Response {
    match outcome {
        Ok(body) => (axum::Extension(Admitted), Json(body)).into_response(),
        Err(Failure { status, message, .. }) => {
            (status, Json(json!({ "message": message, "success": false }))).into_response()
        }
    }
}

fn wrong_family() -> Failure {
    Failure::new(
        StatusCode::UNAUTHORIZED,
        "keyInvalid",
        "The family's name must be this server's token",
    )
}

/// `POST /data`: a scan, or a list of them.
pub(crate) async fn data(State(app): Shared, request: Request) -> Response {
    let take = async || {
        let is_admitted = match admit(&app, &request) {
            Err(refusal) if app.token.is_none() => return Err(refusal),
            outcome => outcome.is_ok(),
        };
        let is_long = request.body().size_hint().lower() > app.limits.body as u64;
        let turn = is_long.then(|| app.rate.backlogs.try_acquire().ok()).flatten();
        let body = Body::within(
            request,
            if is_admitted || turn.is_some() { BACKLOG_BYTES } else { app.limits.body },
            &app,
        )
        .await?;
        tokio::task::block_in_place(|| {
            let (posted, _) = body.one_or_more::<Sent>()?;
            let families: Vec<&str> =
                posted.iter().flatten().map(|sent| sent.f.as_str().unwrap_or_default()).collect();
            if !is_admitted
                && (families.is_empty() || !families.iter().all(|family| is_family(&app, family)))
            {
                return Err(wrong_family());
            }
            // One empty sweep must not cost a backlog its other scans.
            let (scans, faults): (Vec<_>, Vec<_>) = posted
                .into_iter()
                .map(|sent| sent?.check(app.limits.readings))
                .partition(Result::is_ok);
            let mut scans = scans.into_iter().flatten().collect::<Vec<_>>();
            let left = faults.len();
            if let Some(Err(fault)) = faults.into_iter().next().filter(|_| scans.is_empty()) {
                return Err(fault);
            }
            app.rate.take(scans.len())?;
            scans.sort_by(|a, b| a.posted.seconds.total_cmp(&b.posted.seconds));
            let taken = scans.len();
            let mut recorded = 0;
            let devices = scans.iter().map(|scan| scan.posted.device.clone());
            let last_of: BTreeMap<String, usize> = devices.zip(0..).collect();
            for (number, scan) in scans.into_iter().enumerate() {
                let ends_batch = last_of[&scan.posted.device] == number;
                recorded += usize::from(take_scan(&app, scan, ends_batch)?);
            }
            Ok(
                json!({ "message": "posted data", "success": true, "taken": taken, "recorded": recorded, "unreadable": left }),
            )
        })
    };
    reply(take().await)
}

/// A hash of some `readings`, if there are so many that no two sweeps have the same by chance.
fn sweep(readings: &Readings) -> Option<u64> {
    let sorted: BTreeMap<_, _> = readings.iter().map(|(name, dbm)| (name, dbm.to_bits())).collect();
    (sorted.len() >= Scan::DISTINCTIVE)
        .then(|| BuildHasherDefault::<DefaultHasher>::default().hash_one(sorted))
}

/// Tells whether the scan was stored for the survey.
fn take_scan(
    app: &App,
    Checked { mut posted, wifi }: Checked,
    ends_batch: bool,
) -> Result<bool, Failure> {
    let sweep = sweep(&wifi).or_else(|| sweep(&posted.readings));
    let (timing, is_repeat) =
        app.devices.heard(&posted.device, posted.seconds, &posted.readings, sweep, ends_batch);
    posted.age = (!is_repeat).then_some(timing.age);
    let is_recorded = app.site()?.record(&posted)?;
    let Some(served) = app.models.current() else { return Ok(is_recorded) };

    let Posted { device, seconds, mut readings, .. } = posted;
    // The tracker takes the scan before again as no evidence. A model of beacons alone has no use for the old sweep.
    if is_repeat && !served.model.scan(wifi)?.is_empty() {
        readings = app.devices.get(&device).map_or(readings, |device| device.newest().1);
    }
    let mut scan = served.model.scan(readings.iter().map(|(name, dbm)| (name, *dbm)))?;
    scan.tags.device = Some(device.as_str().into());
    scan.tags.time = Some(Time::new(&format!("{seconds:.3}")));
    // A backlog that follows a newer scan must not take the device back to where it was.
    let tracked = (!timing.is_late).then(|| super::locate::tracked_name(&scan)).transpose()?;
    let (fix, _) = app.answer(&served, &scan, tracked, Query::default())?;
    // A recorded scan is part of the survey, and may be of new ground. Training compares it by its label.
    if !is_recorded && !is_repeat {
        app.drift.keep(&served.model, &fix, &readings);
    }
    Ok(is_recorded)
}

/// `GET /api/v1/location/FAMILY/DEVICE`.
pub(crate) async fn location(
    State(app): Shared,
    Path((family, name)): Path<(String, String)>,
    request: Request,
) -> Response {
    let find = || {
        if !is_family(&app, &family) {
            admit(&app, &request)
                .map_err(|refusal| if app.token.is_some() { wrong_family() } else { refusal })?;
        }
        // find3 says so with status 200.
        let unknown = |message: &str| Ok(json!({ "message": message, "success": false }));
        let Some(mut device) = app.devices.get(&name) else {
            return unknown("no scan of this device is known");
        };
        let Some(served) = app.models.current() else { return unknown("there is no model yet") };
        let (seconds, heard) = device.newest();
        if device.row.is_empty() {
            // Its last scan came before there was a model.
            let scan = served.model.scan(heard.clone())?;
            let fix = served.model.locate(&scan, Query::default())?;
            app.devices.answered(
                &name,
                &served.model,
                &fix,
                &served.model.runtime.row(&fix, Query::default()),
            );
            device = app.devices.get(&name).unwrap_or(device);
        }
        let (rooms, shares): (Vec<_>, Vec<_>) = device.rooms.iter().cloned().unzip();
        let numbers: Vec<String> = (0..rooms.len()).map(|number| number.to_string()).collect();
        let analysis = json!({
            "guesses": device.rooms.iter().map(|(room, share)| json!({ "location": room, "probability": share })).collect::<Value>(),
            "location_names": numbers.iter().zip(rooms).collect::<Value>(),
            "predictions": [{ "name": "zoomloc", "locations": numbers, "probabilities": shares }],
        });
        let heard: Value = heard.into_iter().collect();
        let sensors = json!({ "d": name, "f": family, "l": "", "t": (1e3 * seconds).round() as u64, "s": { "wifi": heard } });
        Ok(
            json!({ "analysis": analysis, "message": "got location", "sensors": sensors, "success": true, "answer": device.row }),
        )
    };
    reply(find())
}
