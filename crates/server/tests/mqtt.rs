//! What a broker is told. `python/tests/test_mqtt.py` does the same with mosquitto, a password and TLS.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use locator::{Method, Settings};
use serde_json::{Value, json};
use survey::Simulation;
use zoomloc_server::*;

#[test]
fn a_device_that_stops_scanning_is_said_to_be_silent() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let survey = Simulation::default().survey(200, 1);
    let service = Service {
        model: Settings { method: Method::Knn, ..Settings::default() }.fit(&survey).unwrap(),
        test: None,
        token: None,
        read_scan: |_| Ok(Vec::new()),
        limits: Limits { idle: Duration::from_millis(200), ..Limits::default() },
    };
    let broker =
        Broker::new(&format!("mqtt://{}", listener.local_addr().unwrap()), None, None).unwrap();
    let outlets = Outlets { broker: Some(broker), ..Outlets::default() };
    let server = Server::bind_with("127.0.0.1:0".parse().unwrap(), service, outlets).unwrap();
    let url = format!("http://{}/v1/locate", server.address());
    std::thread::spawn(|| server.run_until(std::future::pending()));

    let (mut stream, _) = listener.accept().unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    // CONNACK, with the code for "accepted".
    stream.write_all(&[0x20, 2, 0, 0]).unwrap();
    let readings: Value = survey.access_points.named(&survey.records[0].scan).collect();
    ureq::post(url)
        .send(json!({ "readings": readings, "device": "Cat", "track": true }).to_string())
        .unwrap();

    let mut told = String::new();
    let mut buffer = [0; 4096];
    while !told.ends_with(r#"zoomloc/cat/state{"status":"silent"}"#) {
        let length = stream.read(&mut buffer).unwrap();
        assert!(length > 0, "{told}");
        told += &String::from_utf8_lossy(&buffer[..length]);
    }
    assert!(told.contains(r#"zoomloc/cat/state{"status":"ok""#), "{told}");
}
