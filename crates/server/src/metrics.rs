//! Figures for Prometheus. No label comes from a request, so none names a device.

use locator::Status;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

/// The histogram's bounds, in seconds.
const BUCKETS: [f64; 8] = [0.0005, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.5, 2.5];
const STATUSES: [Status; 4] = [Status::Ok, Status::Unfamiliar, Status::NoSignal, Status::Predicted];

pub(crate) struct Metrics {
    requests: Family<[(&'static str, String); 2], Counter>,
    durations: Family<[(&'static str, String); 1], Histogram>,
    answers: Family<[(&'static str, &'static str); 1], Counter>,
}

impl Default for Metrics {
    fn default() -> Self {
        let durations = Family::new_with_constructor((|| Histogram::new(BUCKETS)) as fn() -> _);
        Self { requests: Family::default(), durations, answers: Family::default() }
    }
}

impl Metrics {
    pub fn count(&self, status: Status) {
        for known in STATUSES {
            self.answers
                .get_or_create(&[("status", known.name())])
                .inc_by((known == status).into());
        }
    }

    pub fn request(&self, route: String, code: u16, seconds: f64) {
        self.durations.get_or_create(&[("route", route.clone())]).observe(seconds);
        self.requests.get_or_create(&[("route", route), ("code", code.to_string())]).inc();
    }

    /// All figures as text, with those that are only looked up when they are asked for.
    pub fn report(&self, devices: usize, checksum: Option<&str>, is_stale: bool) -> String {
        let mut all = Registry::with_prefix("zoomloc");
        all.register("requests", "Requests, by route and HTTP status", self.requests.clone());
        all.register(
            "request_duration_seconds",
            "The time from a request's head to its answer",
            self.durations.clone(),
        );
        all.register("answers", "Scans that were answered, by status", self.answers.clone());
        all.register("devices", "Devices that are followed", ConstGauge::new(devices as i64));
        all.register(
            "stale",
            "1 if recent scans show the survey to be stale",
            ConstGauge::new(i64::from(is_stale)),
        );
        if let Some(checksum) = checksum {
            let model =
                all.sub_registry_with_label(("checksum".into(), checksum.to_owned().into()));
            model.register("model_info", "The SHA-256 of the model's file", ConstGauge::new(1_i64));
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &all)
            .expect("a string takes any text");
        text
    }
}
