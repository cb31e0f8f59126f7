//! The service over real sockets on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use locator::{Method, Model, Query, Settings, Tracking};
use serde_json::{Value, json};
use survey::{Frame, LatLon, Point, Record, Simulation, Survey};
use zoomloc_server::*;

struct Running {
    address: SocketAddr,
    stop: tokio::sync::oneshot::Sender<()>,
    thread: std::thread::JoinHandle<()>,
}

fn model(survey: &Survey) -> Model {
    Settings { method: Method::Knn, ..Settings::default() }.fit(survey).unwrap()
}

fn building() -> Survey {
    Simulation::default().survey(400, 1)
}

fn start(survey: &Survey, token: Option<&str>, limits: Limits) -> Running {
    let service = Service {
        model: model(survey),
        test: None,
        token: token.map(Into::into),
        read_scan: |_| Ok(Vec::new()),
        limits,
    };
    let server = Server::bind("127.0.0.1:0".parse().unwrap(), service).unwrap();
    let (address, (stop, stopped)) = (server.address(), tokio::sync::oneshot::channel());
    Running {
        address,
        stop,
        thread: std::thread::spawn(|| server.run_until(async { stopped.await.unwrap_or(()) })),
    }
}

fn answer(mut stream: TcpStream) -> (u16, Value) {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    (
        text[9..12].parse().unwrap(),
        serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).unwrap_or_default(),
    )
}

impl Running {
    /// Sends a request's head, which promises `length` bytes.
    fn begin(&self, path: &str, headers: &str, length: usize) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).unwrap();
        let host = if headers.contains("Host") { "" } else { "Host: localhost\r\n" };
        write!(stream, "POST {path} HTTP/1.1\r\n{host}{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n").unwrap();
        stream
    }

    fn post(&self, path: &str, headers: &str, body: impl AsRef<[u8]>) -> (u16, Value) {
        let mut stream = self.begin(path, headers, body.as_ref().len());
        stream.write_all(body.as_ref()).unwrap();
        answer(stream)
    }
}

fn readings(survey: &Survey) -> impl Iterator<Item = (String, f32)> {
    survey.access_points.named(&survey.records[9].scan).map(|(name, dbm)| (name.into(), dbm))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

const NOTHING: &str = r#"{"readings": {}}"#;

#[test]
fn locate_gives_the_librarys_answer() {
    let survey = building();
    let server = start(&survey, None, Limits::default());
    let (status, reply) = server.post(
        "/v1/locate",
        "",
        json!({ "readings": readings(&survey).collect::<Value>() }).to_string(),
    );
    let fix = model(&survey).locate(&survey.records[9].scan, Query::default()).unwrap();
    let millimetres = |length: f64| json!((1e3 * length).round() / 1e3);
    assert_eq!(
        (status, &reply["x"], &reply["radius"]),
        (200, &millimetres(fix.position.unwrap().x), &millimetres(fix.radius.unwrap()))
    );
    let windows = reply["windows"].as_array().unwrap();
    assert_eq!(
        (&windows[windows.len() - 1]["x"], &windows[3]["probability"]),
        (&reply["x"], &json!(fix.windows[3].probability))
    );
    let asking = json!({ "readings": readings(&survey).collect::<Value>(), "belief": true });
    let belief = server.post("/v1/locate", "", asking.to_string()).1["belief"].take();
    let on_floor =
        belief.as_array().unwrap().iter().filter(|component| component["floor"] == reply["floor"]);
    let share: f64 = on_floor.map(|component| component["probability"].as_f64().unwrap()).sum();
    assert!((share - reply["floor_probability"].as_f64().unwrap()).abs() <= 5e-5);
    for marker in [0.0, -100.0, 100.0] {
        let unheard = (0..40).map(|ap| (format!("02:00:00:00:00:{ap:02x}"), marker));
        let dense = json!({ "readings": unheard.chain(readings(&survey)).collect::<Value>() });
        assert_eq!(server.post("/v1/locate", "", dense.to_string()).1, reply, "{marker}");
    }
    assert_eq!(server.post("/v1/locate", "", NOTHING).1["status"], "no-signal");
    for body in [
        "",
        "[1]",
        "{}",
        r#"{"readings": {"a": 61}}"#,
        r#"{"readings": {}, "coverage": 1}"#,
        &"[".repeat(9999),
    ] {
        assert_eq!(server.post("/v1/locate", "", body).0, 400, "{body}");
    }
    assert!(
        server.post("/v1/geolocate", "", "{}").1["error"]["message"]
            .as_str()
            .unwrap()
            .contains("not georeferenced")
    );
}

#[test]
fn geolocate_speaks_the_format_of_google_and_ichnaea() {
    // At 60° north, a unit of Web Mercator is half a metre.
    let plane = building();
    let north = Frame::WebMercator.project(LatLon { lat: 60.0, lon: 0.0 }).unwrap().y;
    let shifted = plane
        .records
        .iter()
        .map(|r| Record { position: Point::new(r.position.x, r.position.y + north), ..r.clone() });
    let survey = Survey { frame: Frame::WebMercator, ..plane.with(shifted) };
    let server = start(&survey, None, Limits::default());
    let point = |(name, dbm): (String, f32)| json!({ "macAddress": name.to_uppercase().replace(':', "-"), "signalStrength": dbm });
    let mut points: Vec<Value> = readings(&survey).map(point).collect();
    points.push(json!({ "macAddress": points[0]["macAddress"].as_str().unwrap().replace('-', ""), "signalStrength": "-104" }));
    points.push(json!({ "macAddress": "02:ff:ff:ff:ff:ff" }));
    let body =
        json!({ "considerIp": true, "cellTowers": [{ "cellId": 1 }], "wifiAccessPoints": points })
            .to_string();

    let (status, reply) = server.post("/v1/geolocate?key=any", "", &body);
    let with_percent = body.replacen(
        r#"Points":["#,
        r#"Points":[{"macAddress": "02:00:00:00:00:02", "signalStrength": 45},"#,
        1,
    );
    assert_eq!(server.post("/v1/geolocate", "", with_percent).1, reply);
    let fix = model(&survey)
        .locate(&survey.records[9].scan, Query { coverage: 0.95, resolution: None })
        .unwrap();
    assert_eq!(
        (status, &reply["location"]),
        (200, &json!({ "lat": fix.degrees.unwrap().lat, "lng": fix.degrees.unwrap().lon }))
    );
    assert!((reply["accuracy"].as_f64().unwrap() / fix.radius.unwrap() - 0.5).abs() < 1e-4);
    assert_eq!(
        server
            .post("/geolocation/v1/geolocate", "Content-Encoding: gzip\r\n", gzip(body.as_bytes()))
            .1,
        reply
    );

    let unfamiliar: Vec<_> = readings(&survey)
        .take(1)
        .chain((0..40).map(|i| (format!("0400000000{i:02}"), -40.0)))
        .map(point)
        .collect();
    for (body, cause) in [
        (String::new(), "no Wi-Fi access point"),
        ("{}".into(), "no Wi-Fi access point"),
        (
            json!({ "wifiAccessPoints": unfamiliar[1..] }).to_string(),
            "no access point that the model knows",
        ),
        (json!({ "wifiAccessPoints": unfamiliar }).to_string(), "unfamiliar"),
        // All are equally old, and ages count from now.
        (body.replace(r#""macAddress""#, r#""age":600000,"macAddress""#), "so old"),
    ] {
        let (status, reply) = server.post("/v1/geolocate", "", body);
        let message = reply["error"]["message"].as_str().unwrap();
        assert!(
            status == 404 && message.starts_with("Not found") && message.contains(cause),
            "{reply}"
        );
        let errors = json!([{ "domain": "geolocation", "reason": "notFound", "message": message }]);
        assert_eq!(
            reply,
            json!({ "error": { "errors": errors, "code": 404, "message": message } })
        );
    }
    let (status, reply) = server.post("/v1/geolocate", "", r#"{"wifiAccessPoints": 7}"#);
    assert_eq!((status, &reply["error"]["errors"][0]["reason"]), (400, &json!("parseError")));
}

#[test]
fn other_sites_and_clients_without_the_token_are_refused() {
    let open = start(&building(), None, Limits::default());
    for (headers, status) in [
        ("Origin: http://localhost\r\nSec-Fetch-Site: same-origin\r\n", 200),
        ("Host: [::1]:80\r\n", 200),
        ("Origin: https://other.example\r\n", 403),
        ("Origin: null\r\n", 403),
        ("Origin: http://localhost:81\r\n", 403),
        ("Sec-Fetch-Site: cross-site\r\n", 403),
        ("Host: rebound.example\r\n", 403),
    ] {
        assert_eq!(open.post("/v1/locate", headers, NOTHING).0, status, "{headers}");
    }
    let locked = start(&building(), Some("s3+cret"), Limits::default());
    for (query, headers, status) in [
        ("", "", 401),
        ("?key=s3", "", 401),
        ("?key=s3%2Bcret", "", 200),
        ("", "Authorization: Bearer s3+cret\r\n", 200),
    ] {
        assert_eq!(locked.post(&format!("/v1/locate{query}"), headers, NOTHING).0, status);
    }
    let get = |path: &str| ureq::get(format!("http://{}{path}", locked.address)).call().is_ok();
    assert!(get("/healthz") && get("/") && !get("/page/survey"));
    for (path, kept) in [("/healthz", false), ("/nowhere", false), ("/healthz?key=s3%2Bcret", true)]
    {
        let mut stream = TcpStream::connect(locked.address).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut head =
            BufReader::new(stream).lines().map(Result::unwrap).take_while(|l| !l.is_empty());
        assert_eq!(head.all(|line| line != "connection: close"), kept, "{path}");
    }
    let everywhere = "0.0.0.0:0".parse().unwrap();
    assert!(check_access(everywhere, None).is_err() && check_access(everywhere, Some("")).is_err());
}

#[test]
fn a_broken_body_is_malformed_and_an_endless_one_too_large() {
    let server = start(&building(), None, Limits { body: 8, ..Limits::default() });
    for (chunks, status) in [("zz\r\n", 400), ("9\r\n123456789\r\n0\r\n\r\n", 413)] {
        let mut stream = TcpStream::connect(server.address).unwrap();
        let head = "POST /v1/locate HTTP/1.1\r\nConnection: close\r\nTransfer-Encoding: chunked";
        stream.write_all(format!("{head}\r\n\r\n{chunks}").as_bytes()).unwrap();
        assert_eq!(answer(stream).0, status);
    }
}

#[test]
fn large_slow_and_surplus_clients_are_refused() {
    let limits = Limits {
        body: 2000,
        readings: 3,
        patience: Duration::from_millis(400),
        ..Limits::default()
    };
    let server = start(&building(), None, limits);
    assert_eq!(answer(server.begin("/v1/locate", "", 2001)).0, 413);
    assert_eq!(
        server.post("/v1/locate", "Content-Encoding: gzip\r\n", gzip(&[b' '; 100_000])).0,
        413
    );
    assert_eq!(
        server.post("/v1/locate", "", r#"{"readings": {"a": -1, "b": -1, "c": -1, "d": -1}}"#).0,
        413
    );
    assert_eq!(answer(server.begin("/v1/locate", "", 10)).0, 408);
    assert_eq!(TcpStream::connect(server.address).unwrap().read(&mut [0]).unwrap(), 0);

    let server = start(&building(), None, Limits { connections: 2, ..Limits::default() });
    let _held = [(); 2].map(|()| server.begin("/v1/locate", "", 10));
    assert_eq!(server.post("/v1/locate", "", NOTHING).0, 503);
}

#[test]
fn a_request_in_hand_at_shutdown_is_answered() {
    let server = start(&building(), None, Limits::default());
    let mut stream = server.begin("/v1/locate", "", NOTHING.len());
    server.stop.send(()).unwrap();
    std::thread::sleep(Duration::from_millis(800));
    stream.write_all(NOTHING.as_bytes()).unwrap();
    assert_eq!(answer(stream).0, 200);
    server.thread.join().unwrap();
    assert!(TcpStream::connect(server.address).is_err());
}

#[test]
fn only_devices_that_ask_are_followed_and_only_so_many_for_so_long() {
    let survey = building();
    let walk = Simulation::default().walks(8, 2);
    let scans: Vec<_> = walk.records.iter().map(|record| record.scan.clone()).collect();
    let [single, tracked, smoothed] =
        [Tracking::Off, Tracking::Track, Tracking::Smooth].map(|tracking| {
            let fixes = model(&survey).locate_along(&scans, tracking, Query::default()).unwrap();
            fixes
                .iter()
                .map(|fix| json!((1e3 * fix.position.unwrap().x).round() / 1e3))
                .collect::<Vec<_>>()
        });
    let body = |scan: usize, device: &str, track: bool| {
        let readings: Value = walk.access_points.named(&scans[scan]).collect();
        json!({ "readings": readings, "device": device, "time": scans[scan].seconds(), "track": track })
    };
    let x = |server: &Running, body: Value| {
        let (_, reply) = server.post("/v1/locate", "", body.to_string());
        assert_eq!((&reply["device"], &reply["time"]), (&body["device"], &body["time"]));
        reply["x"].clone()
    };
    let server = start(&survey, None, Limits { devices: 2, ..Limits::default() });
    for scan in 0..6 {
        assert_eq!(x(&server, body(scan, "a", true)), tracked[scan]);
        assert_eq!(x(&server, body(scan, "b", false)), single[scan]);
    }
    assert_eq!(x(&server, body(6, "b", true)), single[6]);
    assert_eq!(x(&server, body(6, "c", true)), single[6]);
    assert!(x(&server, body(6, "a", true)) == single[6] && single[6] != tracked[6]);
    for (device, status) in [("", 400), (&*"a".repeat(300), 413)] {
        assert_eq!(server.post("/v1/locate", "", body(0, device, true).to_string()).0, status);
    }
    let all = json!({ "scans": (0..8).map(|scan| body(scan, "a", false)).collect::<Value>() });
    let rows = server.post("/v1/smooth", "", all.to_string()).1["rows"].take();
    assert!(rows.as_array().unwrap().iter().map(|row| &row["x"]).eq(&smoothed));

    let server =
        start(&survey, None, Limits { idle: Duration::from_millis(20), ..Limits::default() });
    x(&server, body(0, "a", true));
    let is_forgotten = |_| {
        std::thread::sleep(Duration::from_millis(100));
        x(&server, body(1, "a", true)) == single[1]
    };
    assert!((0..50).any(is_forgotten));
}
