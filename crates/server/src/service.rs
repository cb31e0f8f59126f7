use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Router};
use locator::{Evaluation, Model, Trackers};

use crate::failure::Failure;
use crate::{access, geolocate, locate, page};

/// Turns the text that was pasted into the page into access points and dBm, or says why not.
pub type ReadScan = fn(&str) -> Result<Vec<(String, f32)>, String>;

/// What a client may ask of the server.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes in a request's body, before and after unpacking.
    pub body: usize,
    /// Readings in a scan.
    pub readings: usize,
    /// Open connections. Each has one request in hand at most, so this bounds the queue too.
    pub connections: usize,
    /// The time to send a request's head, and again its body. An idle connection is closed after it.
    pub patience: Duration,
    /// Devices that are tracked. One more takes the place of the one that has been idle longest.
    pub devices: usize,
    /// A tracked device is forgotten once it has been silent for this long.
    pub idle: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        // Half of the 1,024 files that a process may usually open.
        Self {
            body: 1 << 20,
            readings: 2000,
            connections: 512,
            patience: Duration::from_secs(10),
            devices: 50_000,
            idle: Duration::from_secs(600),
        }
    }
}

/// What is served.
pub struct Service {
    /// The model that answers.
    pub model: Model,
    /// Test scans for the page.
    pub test: Option<Evaluation>,
    /// What clients must send, if anything.
    pub token: Option<String>,
    /// Reads a scan that is pasted into the page.
    pub read_scan: ReadScan,
    /// What a client may ask.
    pub limits: Limits,
}

impl Service {
    /// Every route. The page's own files hold no data, so they need no token.
    /// Whoever listens with them must call [`check_access`](crate::check_access) first.
    pub fn into_router(self) -> Router {
        let service = Arc::new(self);
        let router = Router::new()
            .route("/v1/locate", post(locate::locate).layer(Extension(trackers(service.limits))))
            .route("/v1/smooth", post(locate::smooth))
            .route("/v1/geolocate", post(geolocate::geolocate))
            .route("/geolocation/v1/geolocate", post(geolocate::geolocate))
            .route("/page/survey", get(page::survey))
            .route("/page/tests/{number}", get(page::test_scan))
            .route("/page/scan", post(page::pasted_scan))
            .route_layer(axum::middleware::from_fn_with_state(service.clone(), access::guard))
            .merge(page::files())
            .route("/healthz", get(async || "ok\n"))
            .fallback(async || {
                Failure::new(StatusCode::NOT_FOUND, "noSuchPath", "There is nothing at this path")
            })
            .layer(axum::middleware::map_response(access::add_security_headers))
            .with_state(service.clone());
        match service.token.as_deref() {
            Some(token) => router.layer(axum::middleware::from_fn_with_state(
                Arc::from(token),
                access::close_without_token,
            )),
            None => router,
        }
    }
}

/// Trackers that forget idle devices, whether or not any request comes.
fn trackers(Limits { devices, idle, .. }: Limits) -> Arc<Trackers<String>> {
    let trackers = Arc::new(Trackers::new(devices));
    let alive = Arc::downgrade(&trackers);
    std::thread::spawn(move || {
        while alive.upgrade().map(|trackers| trackers.forget_after(idle)).is_some() {
            std::thread::sleep((idle / 10).max(Duration::from_millis(1)));
        }
    });
    trackers
}
