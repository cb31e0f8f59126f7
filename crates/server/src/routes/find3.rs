//! The routes that find3's scanners post to, as `doc/api.md` in `schollz/find3` has them.

use std::collections::BTreeMap;

use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Map, Value};
use site::{LONGEST_NAME, Posted, Visit, label, name};
use utoipa::ToSchema;

use super::access::{admit, is_family};
use super::body::Body;
use super::find3_replies::{Said, reply};
use crate::app::{App, Shared};
use crate::failure::Failure;
use crate::live::Readings;
use crate::live::receivers::Packet;
use crate::schemas::TextOrNumber;
use crate::taking::Made;

/// Bytes in a list of scans.
const BACKLOG_BYTES: usize = 16 << 20;
/// A passive device learns a room until it is told to stop, or for this many scans.
const LEARNED_SCANS: usize = 900;
/// Milliseconds since 1970, from 2001 to 2286. A board without a clock sends others, such as 123456.
const TIMES: std::ops::Range<f64> = 1e12..1e13;

#[derive(Deserialize, ToSchema)]
#[schema(as = Find3Scan)]
struct Sent {
    #[serde(default, alias = "family")]
    #[schema(value_type = TextOrNumber)]
    f: Value,
    #[serde(default, alias = "device")]
    #[schema(value_type = TextOrNumber)]
    d: Value,
    #[serde(default)]
    #[schema(value_type = TextOrNumber)]
    t: Value,
    #[serde(alias = "location")]
    #[schema(value_type = Option<TextOrNumber>)]
    l: Option<Value>,
    #[schema(value_type = Option<Object>)]
    s: Option<Map<String, Value>>,
}

/// A scan that can be used.
struct Checked {
    posted: Posted,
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

pub(super) fn wrong_family() -> Failure {
    Failure::new(
        StatusCode::UNAUTHORIZED,
        "keyInvalid",
        "The family's name must be this server's token",
    )
}

/// Has `work` done with what was sent, once the token has been found in the request or as every family's name.
async fn with_sent(
    app: &App,
    request: Request,
    work: impl FnOnce(Vec<Result<Sent, Failure>>) -> Result<Said, Failure>,
) -> Result<Said, Failure> {
    let is_admitted = match admit(app, &request) {
        Err(refusal) if app.token.is_none() => return Err(refusal),
        outcome => outcome.is_ok(),
    };
    let is_long = request.body().size_hint().lower() > app.limits.body as u64;
    let turn = is_long.then(|| app.rate.backlogs.try_acquire().ok()).flatten();
    let most = if is_admitted || turn.is_some() { BACKLOG_BYTES } else { app.limits.body };
    let body = Body::within(request, most, app).await?;
    tokio::task::block_in_place(|| {
        let (posted, _) = body.one_or_more::<Sent>()?;
        let families: Vec<&str> =
            posted.iter().flatten().map(|sent| sent.f.as_str().unwrap_or_default()).collect();
        if !is_admitted
            && (families.is_empty() || !families.iter().all(|family| is_family(app, family)))
        {
            return Err(wrong_family());
        }
        work(posted)
    })
}

/// Those that can be used, and how many cannot. One empty sweep must not cost a backlog its other scans.
fn usable(app: &App, posted: Vec<Result<Sent, Failure>>) -> Result<(Vec<Checked>, usize), Failure> {
    let (scans, faults): (Vec<_>, Vec<_>) =
        posted.into_iter().map(|sent| sent?.check(app.limits.readings)).partition(Result::is_ok);
    let left = faults.len();
    if let Some(Err(fault)) = faults.into_iter().next().filter(|_| scans.is_empty()) {
        return Err(fault);
    }
    app.rate.take(scans.len())?;
    Ok((scans.into_iter().flatten().collect(), left))
}

/// A scan, or a list of them.
#[utoipa::path(post, path = "/data", request_body = Sent, responses((status = OK, body = Said)))]
pub(crate) async fn data(State(app): Shared, request: Request) -> Response {
    let work = |posted| {
        let (mut scans, left) = usable(&app, posted)?;
        scans.sort_by(|a, b| a.posted.seconds.total_cmp(&b.posted.seconds));
        let taken = scans.len();
        let mut recorded = 0;
        let devices = scans.iter().map(|scan| scan.posted.device.clone());
        let last_of: BTreeMap<String, usize> = devices.zip(0..).collect();
        for (number, Checked { posted, wifi }) in scans.into_iter().enumerate() {
            let ends_batch = last_of[&posted.device] == number;
            recorded += usize::from(app.take(posted, Made::BySweep(wifi), ends_batch)?);
        }
        Ok(Said {
            taken: Some(taken),
            recorded: Some(recorded),
            unreadable: Some(left),
            ..Said::done("posted data")
        })
    };
    reply(with_sent(&app, request, work).await)
}

/// The devices that one receiver has heard. Receivers' clocks seldom agree, so its time is not used.
#[utoipa::path(post, path = "/passive", request_body = Sent, responses((status = OK, body = Said)))]
pub(crate) async fn passive(State(app): Shared, request: Request) -> Response {
    let work = |posted| {
        let (sweeps, _) = usable(&app, posted)?;
        let packets = sweeps.iter().flat_map(|Checked { posted, .. }| {
            posted.readings.iter().map(|(device, dbm)| Packet {
                device,
                label: None,
                receiver: &posted.device,
                dbm: *dbm,
                seconds: None,
            })
        });
        Ok(Said::done(format!("inserted {} fingerprints", app.hear(packets)?)))
    };
    reply(with_sent(&app, request, work).await)
}

/// Follows a `device`, which learns a `location` until it is named without one.
#[utoipa::path(post, path = "/api/v1/settings/passive", request_body = Sent, responses((status = OK, body = Said)))]
pub(crate) async fn passive_settings(State(app): Shared, request: Request) -> Response {
    let work = |posted: Vec<Result<Sent, Failure>>| {
        for sent in posted {
            let Sent { d, l, .. } = sent?;
            let room = label(l.as_ref(), "location")?;
            let Some(device) = name(Some(&d), "device")? else { continue };
            let device = app.follow(&device, None, true)?;
            app.site()?.end(|other, _| other == device.to_lowercase());
            if room.is_some() {
                app.site()?.begin(Visit { device, room, ..Visit::default() }, LEARNED_SCANS)?;
            }
        }
        Ok(Said::done("set"))
    };
    reply(with_sent(&app, request, work).await)
}
