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
use server::{Limits, Models, Service};
use site::Site;
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());
static OPEN: LazyLock<TowerToHyperService<Router>> = LazyLock::new(|| service(setup(None)));
static LOCKED: LazyLock<TowerToHyperService<Router>> =
    LazyLock::new(|| service(setup(Some(TOKEN))));
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static SITE: LazyLock<TowerToHyperService<Router>> = LazyLock::new(|| {
    let Service { model, test, token, read_scan, limits } = setup(None);
    model.save(FOLDER.path().join("site.model")).unwrap();
    let model = Models::Site(Site::open(FOLDER.path(), |_, _| Err(String::new())).unwrap().into());
    service(Service { model, test, token, read_scan, limits })
});
const TOKEN: &str = "secret";
const MOVING: &str = r#"{"device": "a", "track": true, "readings": {"02:00:00:00:00:01": -5},
    "motion": [{"ax": 0, "ay": 0, "az": 9, "qx": 0, "qy": 0, "qz": 0, "time": "#;

/// The survey lies on Earth, so that geolocate goes all the way.
fn setup(token: Option<&str>) -> Service {
    let survey = Survey { frame: Frame::WebMercator, ..Simulation::default().survey(60, 1) };
    Service {
        model: Settings::parse("zoom = { hidden = [8], code = 4, steps = 5, beam = 2 }")
            .unwrap()
            .fit(&survey)
            .unwrap(),
        test: None,
        token: token.map(Into::into),
        read_scan: |_| Ok(Vec::new()),
        limits: Limits::default(),
    }
}

fn service(setup: Service<impl Into<Models>>) -> TowerToHyperService<Router> {
    TowerToHyperService::new(setup.into_router().unwrap())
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
        ("/v1/locate", MOVING, "}]}", "accept"),
        ("/v1/following", r#"{"device": "tag", "name": ""#, r#""}"#, "accept"),
        (
            "/v1/packets",
            r#"[{"device": "tag", "receiver": "a", "rssi": -50, "time": "#,
            "}]",
            "accept",
        ),
        ("/v1/geolocate", "", "", ["host", "origin", "content-encoding"][bytes.len() % 3]),
    ] {
        let body = Body::from([before.as_bytes(), bytes, after.as_bytes()].concat());
        let request = Request::post(path).header(header, &value).body(body).unwrap();
        assert!(!status(&OPEN, request).is_server_error());
    }
    for (method, path, before, after) in [
        ("POST", "/data", r#"{"d": "a", "s": {"wifi": {"02:00:00:00:00:01": -5}}"#, "}"),
        ("POST", "/data", "", ""),
        ("POST", "/passive", r#"{"d": "hall", "s": {"bluetooth": {"tag": -5"#, "}}}"),
        ("POST", "/v1/visits", "", ""),
        (
            "POST",
            "/v1/locate",
            r#"{"device": "a", "track": true, "readings": {"02:00:00:00:00:01": -5}"#,
            "}",
        ),
        ("POST", "/v1/smooth", "", ""),
        ("PUT", "/v1/anchors", "", ""),
        ("POST", "/v1/edits", "", ""),
        ("POST", "/v1/edits", r#"{"edit": "rename-room", "room": "#, "}"),
        ("POST", "/v1/undo", "", ""),
        ("PUT", "/v1/plan?metres_per_pixel=1", "", ""),
    ] {
        let body = Body::from([before.as_bytes(), bytes, after.as_bytes()].concat());
        let request = Request::builder().method(method).uri(path).body(body).unwrap();
        assert!(!status(&SITE, request).is_server_error());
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
