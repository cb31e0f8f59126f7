//! `POST /v1/locate` and `/v1/smooth`, in our own format.

use std::collections::HashMap;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use locator::{Belief, Model, Query, SearchWindow, Tracking};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use site::name;
use survey::{Sample, Scan, Tags, Time};
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::body::Body;
use super::motion::{self, Sensed};
use crate::app::{App, Shared};
use crate::failure::Failure;
use crate::live::Readings;
use crate::live::tracked_name;
use crate::models::Served;
use crate::schemas::{Row, TextOrNumber};

/// A scan of `/v1/locate` or `/v1/smooth`. Names and times may be numbers.
#[derive(Deserialize, ToSchema)]
#[schema(as = Scan)]
struct Request {
    /// Each access point's dBm. With none, and `motion`, it asks where the device has walked to.
    readings: HashMap<String, Option<f32>>,
    #[schema(value_type = Option<TextOrNumber>)]
    device: Option<Value>,
    #[schema(value_type = Option<TextOrNumber>)]
    walk: Option<Value>,
    #[schema(value_type = Option<TextOrNumber>)]
    time: Option<Value>,
    coverage: Option<f64>,
    resolution: Option<f64>,
    belief: Option<bool>,
    track: Option<bool>,
    /// False for a test scan, which must never be healed from.
    sample: Option<bool>,
    /// The samples since the device's last request.
    #[serde(default)]
    motion: Vec<Sensed>,
}

/// A request that can be answered.
struct Checked {
    scan: Scan,
    /// The name under which it is tracked.
    tracked: Option<String>,
    motion: Vec<Sample>,
}

/// A reply has the form of its request.
#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "the body tells the two apart itself, for better messages")]
enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

#[derive(Deserialize, ToSchema)]
struct Walk {
    /// Their `coverage`, `resolution` and `belief` have no say.
    scans: Vec<Request>,
    #[serde(default)]
    motion: Vec<Sensed>,
    coverage: Option<f64>,
    resolution: Option<f64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Answer)]
struct Reply {
    #[serde(flatten)]
    #[schema(value_type = Row)]
    row: Map<String, Value>,
    windows: Vec<Square>,
    #[serde(skip_serializing_if = "Option::is_none")]
    belief: Option<Vec<Gaussian>>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Smoothed {
    #[schema(value_type = Vec<Row>)]
    rows: Vec<Map<String, Value>>,
}

#[derive(Serialize, ToSchema)]
struct Gaussian {
    building: Option<String>,
    floor: Option<String>,
    x: f64,
    y: f64,
    deviation: f64,
    probability: f64,
}

#[derive(Serialize, ToSchema)]
struct Square {
    x: f64,
    y: f64,
    radius: f64,
    probability: f64,
}

fn query(coverage: Option<f64>, resolution: Option<f64>) -> Query {
    Query { coverage: coverage.unwrap_or(Query::default().coverage), resolution }
}

impl Request {
    fn readings(&self) -> Readings {
        self.readings.iter().filter_map(|(name, dbm)| Some((name.clone(), (*dbm)?))).collect()
    }

    fn scan(&self, app: &App, model: &Model) -> Result<Scan, Failure> {
        if self.readings.len() > app.limits.readings {
            return Err(Failure::too_large(app.limits.readings, "readings"));
        }
        let mut scan =
            model.scan(self.readings.iter().filter_map(|(name, dbm)| Some((name, (*dbm)?))))?;
        let [device, walk, time] = self.echoed().map(|(key, value)| name(value.as_ref(), key));
        let device = device?.map(Into::into);
        let walk = walk?.map(Into::into);
        scan.tags = Tags { device, walk, time: time?.as_deref().map(Time::new), ..Tags::default() };
        Ok(scan)
    }

    fn echoed(&self) -> [(&'static str, &Option<Value>); 3] {
        [("device", &self.device), ("walk", &self.walk), ("time", &self.time)]
    }

    /// The `row` of its answer, with what the request says about the scan.
    fn echo(&self, mut row: Map<String, Value>) -> Map<String, Value> {
        row.extend(
            self.echoed().into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))),
        );
        row
    }

    fn check(&self, app: &App, model: &Model) -> Result<Checked, Failure> {
        query(self.coverage, self.resolution).validate().map_err(Failure::malformed)?;
        let scan = self.scan(app, model)?;
        let tracked = (self.track == Some(true)).then(|| tracked_name(&scan)).transpose()?;
        if tracked.is_none() && !self.motion.is_empty() {
            return Err(Failure::malformed("`motion` needs `track`"));
        }
        Ok(Checked { scan, tracked, motion: motion::samples(&self.motion)? })
    }

    fn answer(
        &self,
        app: &App,
        served: &Served,
        Checked { scan, tracked, motion }: Checked,
    ) -> Result<Reply, Failure> {
        // A late scan is answered alone, so that it does not take the device back to where it was.
        let device = scan.tags.device.as_deref().unwrap_or_default();
        let tracked = tracked.filter(|_| app.devices.asked(device, &scan));
        let model = &served.model;
        let query = query(self.coverage, self.resolution);
        let (fix, row) = app.answer(served, &scan, tracked, &motion, query)?;
        if self.sample != Some(false) {
            app.drift.keep(model, &fix, &self.readings());
        }
        let square = |&SearchWindow { window, probability, .. }: &SearchWindow| Square {
            x: model.runtime.rounded(window.centre.x),
            y: model.runtime.rounded(window.centre.y),
            radius: model.runtime.rounded(window.radius),
            probability,
        };
        let belief = (self.belief == Some(true)).then(|| model.belief(&scan)).transpose()?;
        Ok(Reply {
            row: self.echo(row),
            windows: fix.windows.iter().map(square).collect(),
            belief: belief.map(|belief| belief.as_ref().map(components).unwrap_or_default()),
        })
    }
}

/// One scan, or a list that is answered in its order.
#[utoipa::path(post, path = "/v1/locate", request_body = OneOrList<Request>, responses((status = OK, body = OneOrList<Reply>)))]
pub(crate) async fn locate(State(app): Shared, body: Body) -> Result<Response, Failure> {
    let (served, (requests, is_list)) = (app.models.required()?, body.one_or_more::<Request>()?);
    let requests: Vec<Request> = requests.into_iter().collect::<Result<_, _>>()?;
    let answer = || {
        // All are checked first, so that a list that is refused has moved no device.
        let checked = requests
            .iter()
            .map(|request| request.check(&app, &served.model))
            .collect::<Result<Vec<_>, _>>()?;
        requests
            .iter()
            .zip(checked)
            .map(|(request, scan)| request.answer(&app, &served, scan))
            .collect::<Result<Vec<_>, _>>()
    };
    // One search takes well under a millisecond, less than handing it to another thread is worth.
    Ok(match is_list {
        true => Json(block_in_place(answer)?).into_response(),
        false => Json(answer()?.pop()).into_response(),
    })
}

/// Each scan of a walk in the light of all the others. Nothing is remembered.
#[utoipa::path(post, path = "/v1/smooth", request_body = Walk, responses((status = OK, body = Smoothed)))]
pub(crate) async fn smooth(State(app): Shared, body: Body) -> Result<Json<Smoothed>, Failure> {
    let Walk { scans: requests, motion, coverage, resolution } = body.json()?;
    let model = &app.models.required()?.model;
    let query = query(coverage, resolution);
    let mut scans: Vec<Scan> =
        requests.iter().map(|request| request.scan(&app, model)).collect::<Result<_, _>>()?;
    Time::settle(scans.iter_mut().filter_map(|scan| scan.tags.time.as_mut()));
    let sensed = motion.iter().chain(requests.iter().flat_map(|request| &request.motion));
    motion::attach(&motion::samples(sensed)?, &mut scans)?;
    let fixes = block_in_place(|| model.locate_along(&scans, Tracking::Smooth, query))?;
    let rows: Vec<_> = requests
        .iter()
        .zip(&fixes)
        .map(|(request, fix)| request.echo(model.runtime.row(fix, query)))
        .collect();
    Ok(Json(Smoothed { rows }))
}

fn components(belief: &Belief) -> Vec<Gaussian> {
    let component = |c: &locator::belief::Component| {
        let level = &belief.cells()[c.level].level;
        let [building, floor] =
            [&level.building, &level.floor].map(|name| name.as_deref().map(Into::into));
        Gaussian {
            building,
            floor,
            x: c.centre.x,
            y: c.centre.y,
            deviation: c.deviation,
            probability: c.probability,
        }
    };
    belief.components().iter().map(component).collect()
}
