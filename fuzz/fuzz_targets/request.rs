//! Any bytes as the body and the headers of a request, through the real routes and with no socket.

#![no_main]

use std::sync::LazyLock;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderValue, Request, StatusCode};
use hyper::service::Service as _;
use hyper_util::service::TowerToHyperService;
use locator::Settings;
use locator::survey::{Frame, Simulation, Survey};
use server::{Limits, Service};
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());
static OPEN: LazyLock<TowerToHyperService<Router>> = LazyLock::new(|| service(None));
static LOCKED: LazyLock<TowerToHyperService<Router>> = LazyLock::new(|| service(Some(TOKEN)));
const TOKEN: &str = "secret";

/// The survey lies on Earth, so that geolocate goes all the way.
fn service(token: Option<&str>) -> TowerToHyperService<Router> {
    let survey = Survey { frame: Frame::WebMercator, ..Simulation::default().survey(60, 1) };
    let service = Service {
        model: Settings::parse("zoom = { hidden = [8], code = 4, steps = 5, beam = 2 }")
            .unwrap()
            .fit(&survey)
            .unwrap(),
        test: None,
        token: token.map(Into::into),
        read_scan: |_| Ok(Vec::new()),
        limits: Limits::default(),
    };
    TowerToHyperService::new(server::Setup::from(service).into_router().unwrap())
}

fn status(service: &TowerToHyperService<Router>, request: Request<Body>) -> StatusCode {
    RUNTIME.block_on(async { service.call(request).await }).unwrap().status()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let value = HeaderValue::from_bytes(bytes).unwrap_or(HeaderValue::from_static("gzip"));
    for (path, before, after, header) in [
        ("/v1/locate", "", "", "accept"),
        ("/v1/locate", r#"{"readings": {"02:00:00:00:00:01": -5"#, "}", "accept"),
        (
            "/v1/geolocate",
            r#"{"wifiAccessPoints": [{"macAddress": "020000000001""#,
            "}]}",
            "accept",
        ),
        ("/v1/geolocate", "", "", ["host", "origin", "content-encoding"][bytes.len() % 3]),
    ] {
        let body = Body::from([before.as_bytes(), bytes, after.as_bytes()].concat());
        let request = Request::post(path).header(header, &value).body(body).unwrap();
        assert!(!status(&OPEN, request).is_server_error());
    }
    let text = String::from_utf8_lossy(bytes);
    let request = Request::get(format!("/page/survey?key={text}")).header("authorization", value);
    if let Ok(request) = request.body(Body::empty()) {
        // The fuzzer may find the token, plain or with escapes.
        assert!(
            status(&LOCKED, request) == StatusCode::UNAUTHORIZED
                || text.contains(TOKEN)
                || text.contains('%')
        );
    }
});
