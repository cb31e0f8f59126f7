//! `GET /metrics`, in Prometheus's text format. No label comes from a request, so none names a device.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use locator::Status;

use crate::app::Shared;
use crate::locked;

/// The histogram's bounds, in seconds.
const BUCKETS: [f64; 9] = [0.0005, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.5, 2.5, f64::INFINITY];
const STATUSES: [(Status, &str); 3] =
    [(Status::Ok, "ok"), (Status::Unfamiliar, "unfamiliar"), (Status::NoSignal, "no-signal")];

#[derive(Default)]
pub(crate) struct Metrics {
    routes: Mutex<BTreeMap<String, Route>>,
    answers: Mutex<[u64; STATUSES.len()]>,
}

#[derive(Default)]
struct Route {
    codes: BTreeMap<u16, u64>,
    /// Requests that took at most each bound.
    within: [u64; BUCKETS.len()],
    seconds: f64,
}

impl Metrics {
    pub fn count(&self, status: Status) {
        locked(&self.answers)
            .iter_mut()
            .zip(STATUSES)
            .for_each(|(count, own)| *count += u64::from(own.0 == status));
    }
}

pub(crate) async fn measure(State(app): Shared, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let (started, response) = (Instant::now(), next.run(request).await);
    let (seconds, mut routes) = (started.elapsed().as_secs_f64(), locked(&app.metrics.routes));
    let route = routes.entry(route).or_default();
    *route.codes.entry(response.status().as_u16()).or_default() += 1;
    route
        .within
        .iter_mut()
        .zip(BUCKETS)
        .for_each(|(count, bound)| *count += u64::from(seconds <= bound));
    route.seconds += seconds;
    response
}

pub(crate) async fn report(State(app): Shared) -> impl IntoResponse {
    let (mut text, served) = (String::new(), app.models.current());
    let mut metric = |name: &str, kind: &str, help: &str, samples: Vec<(String, f64)>| {
        text += &format!("# HELP zoomloc_{name} {help}\n# TYPE zoomloc_{name} {kind}\n");
        samples
            .iter()
            .for_each(|(labels, value)| text += &format!("zoomloc_{name}{labels} {value}\n"));
    };
    let (mut requests, mut latency) = (Vec::new(), Vec::new());
    for (route, Route { codes, within, seconds }) in locked(&app.metrics.routes).iter() {
        requests.extend(
            codes.iter().map(|(code, &count)| {
                (format!(r#"{{route="{route}",code="{code}"}}"#), count as f64)
            }),
        );
        for (bound, &count) in BUCKETS.iter().zip(within) {
            latency.push((
                format!(
                    r#"_bucket{{route="{route}",le="{}"}}"#,
                    bound.to_string().replace("inf", "+Inf")
                ),
                count as f64,
            ));
        }
        let totals = [("sum", *seconds), ("count", within[BUCKETS.len() - 1] as f64)];
        latency.extend(
            totals.map(|(total, value)| (format!(r#"_{total}{{route="{route}"}}"#), value)),
        );
    }
    metric("requests_total", "counter", "Requests, by route and HTTP status.", requests);
    metric(
        "request_duration_seconds",
        "histogram",
        "The time from a request's head to its answer.",
        latency,
    );
    let answers = STATUSES
        .iter()
        .zip(*locked(&app.metrics.answers))
        .map(|(own, count)| (format!(r#"{{status="{}"}}"#, own.1), count as f64));
    metric("answers_total", "counter", "Scans that were answered, by status.", answers.collect());
    metric(
        "devices",
        "gauge",
        "Devices that are followed.",
        vec![(String::new(), app.devices.count() as f64)],
    );
    let model = served.iter().map(|served| (format!(r#"{{checksum="{}"}}"#, served.checksum), 1.0));
    metric("model_info", "gauge", "The SHA-256 of the model's file.", model.collect());
    let is_stale = served
        .and_then(|served| app.drift.findings(&served))
        .is_some_and(|found| found["stale"] == true);
    metric(
        "stale",
        "gauge",
        "1 if recent scans show the survey to be stale.",
        vec![(String::new(), is_stale.into())],
    );
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}
