//! Any bytes as the body and the headers of a request, through the real routes and with no socket.

#![no_main]

use std::sync::LazyLock;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderValue, Request};
use hyper::service::Service as _;
use hyper_util::service::TowerToHyperService;
use locator::Model;
use server::{Limits, Service};
use tokio::runtime::{Builder, Runtime};

static SERVER: LazyLock<(Runtime, TowerToHyperService<Router>)> = LazyLock::new(|| {
    let model =
        Model::from_bytes(include_bytes!("../../tests/fixtures/format-1/zoom.model")).unwrap();
    let service = Service {
        model,
        test: None,
        token: None,
        read_scan: |_| Ok(Vec::new()),
        limits: Limits::default(),
    };
    (
        Builder::new_current_thread().enable_all().build().unwrap(),
        TowerToHyperService::new(service.into_router()),
    )
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (runtime, service) = &*SERVER;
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
        let value = HeaderValue::from_bytes(bytes).unwrap_or(HeaderValue::from_static("gzip"));
        let body = Body::from([before.as_bytes(), bytes, after.as_bytes()].concat());
        let response = runtime.block_on(async {
            service.call(Request::post(path).header(header, value).body(body).unwrap()).await
        });
        assert!(!response.unwrap().status().is_server_error());
    }
});
