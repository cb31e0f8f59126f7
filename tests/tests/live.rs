//! Devices whose scans come late, again, or by a wrong clock.

use serde_json::{Value, json};
use zoomloc_tests::{Folder, Serving};

const SITE: &str = "zoomloc serve --site site --listen 127.0.0.1:0";

/// Six routers, of which each of two rooms hears three well.
fn wifi(room: usize, turn: usize) -> Value {
    let dbm = |ap: usize| {
        -45 - 30 * i32::from(ap % 2 != room) - (survey::mix((6 * turn + ap) as u64) % 6) as i32
    };
    (0..6).map(|ap| (format!("aa:00:00:00:00:0{ap}"), dbm(ap))).collect()
}

fn now() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64()
}

fn posted(room: usize, turn: usize, seconds: f64) -> Value {
    json!({ "d": "phone", "t": (1e3 * seconds) as u64, "s": { "wifi": wifi(room, turn) } })
}

fn labelled(room: usize, turn: usize, seconds: f64) -> Value {
    let mut scan = posted(room, turn, seconds);
    scan["d"] = "surveyor".into();
    scan["l"] = ["hall", "attic"][room].into();
    scan
}

/// A site with a model of the two rooms, and the backlog that it was surveyed by.
fn trained(folder: &Folder) -> (Serving, Value) {
    let server = Serving::start(folder.command(SITE));
    let backlog: Value =
        (0..40).map(|turn| labelled(turn / 20, turn, now() - 9000.0 + 5.0 * turn as f64)).collect();
    assert_eq!(server.ask("POST /data", &backlog).1["recorded"], 40);
    server.ask("POST /v1/train", &Value::Null);
    server.wait(|status| status["job"]["running"] == false);
    (server, backlog)
}

fn shown_room(server: &Serving) -> Value {
    server.ask("GET /v1/devices", &Value::Null).1["devices"][0]["room"].take()
}

#[test]
fn a_backlog_that_is_sent_again_after_a_kill_or_an_undo_is_stored_once() {
    let folder = Folder::default();
    let (server, backlog) = trained(&folder);
    drop(server);
    let server = Serving::start(folder.command(SITE));
    assert_eq!(server.ask("POST /data", &backlog).1["recorded"], 0);
    assert_eq!(server.ask("DELETE /v1/visits/1", &Value::Null).0, 200);
    assert_eq!(server.ask("POST /data", &backlog).1["recorded"], 0);
}

#[test]
fn a_late_scan_does_not_move_a_device_back() {
    let folder = Folder::default();
    let (server, _) = trained(&folder);
    for (room, ago) in [(0, 0.0), (1, 20.0), (1, 300.0), (1, 200.0)] {
        let scan = json!({ "device": "phone", "track": true, "time": now() - ago, "readings": wifi(room, ago as usize) });
        assert_eq!(server.ask("POST /v1/locate", &scan).1["room"], ["hall", "attic"][room]);
        assert_eq!(shown_room(&server), "hall");
    }
}

#[test]
fn a_device_whose_clock_goes_back_an_hour_is_followed_and_recorded() {
    let folder = Folder::default();
    let (server, _) = trained(&folder);
    server.ask("POST /data", &posted(0, 0, now()));
    server.ask("POST /v1/visits", &json!({ "device": "phone", "room": "attic" }));
    let is_recorded = |turn: usize| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        server.ask("POST /data", &posted(1, turn, now() - 3600.0)).1["recorded"] == 1
    };
    assert!((1..50).any(is_recorded));
    assert_eq!(shown_room(&server), "attic");
}

#[test]
fn an_old_sweep_beside_fresh_bluetooth_is_neither_recorded_nor_evidence() {
    let folder = Folder::default();
    let (server, _) = trained(&folder);
    server.ask("POST /v1/visits", &json!({ "device": "phone", "room": "hall" }));
    let post = |turn: u32| {
        let mut scan = posted(0, 0, now() + 0.01 * f64::from(turn));
        scan["s"]["bluetooth"] = json!({ "cc:00:00:00:00:01": -60 - turn as i32 });
        let recorded = server.ask("POST /data", &scan).1["recorded"].as_u64().unwrap();
        let device = server.ask("GET /v1/devices", &Value::Null).1["devices"][0].take();
        (recorded, device["room_probability"].as_f64().unwrap())
    };
    let (recorded, first) = post(0);
    assert_eq!(recorded, 1);
    assert!((1..5).map(post).all(|(recorded, probability)| recorded == 0 && probability <= first));
}

#[cfg(unix)]
#[test]
fn whereabouts_are_no_more_readable_than_the_scans() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with_knn_model();
    std::fs::set_permissions(folder.path("survey.csv"), PermissionsExt::from_mode(0o600)).unwrap();
    folder.run("zoomloc locate model survey.csv -o rows.csv --plot locate.svg").ok();
    folder.run("zoomloc evaluate model survey.csv --plot evaluate.svg").ok();
    folder.run("zoomloc drift model survey.csv --plot drift.svg").ok();
    folder.run("zoomloc inspect survey.csv --plot inspect.svg").ok();
    folder.run("zoomloc score survey.csv rows.csv --plot score.svg").ok();
    for name in ["rows.csv", "locate.svg", "evaluate.svg", "drift.svg", "inspect.svg", "score.svg"]
    {
        assert_eq!(
            folder.path(name).metadata().unwrap().permissions().mode() & 0o777,
            0o600,
            "{name}"
        );
    }
}

#[test]
fn a_backlog_stays_old_and_batches_show_a_clock_that_was_set() {
    let folder = Folder::default();
    let (server, _) = trained(&folder);
    server.ask("POST /data", &posted(0, 0, now()));
    server.ask("POST /v1/visits", &json!({ "device": "phone", "room": "attic" }));
    let start = now() - 7200.0;
    for turn in 1..8 {
        let scan = posted(1, turn, start + 30.0 * turn as f64);
        assert_eq!(server.ask("POST /data", &scan).1["recorded"], 0);
    }
    assert_eq!(shown_room(&server), "hall");
    let is_recorded = |turn: usize| {
        std::thread::sleep(std::time::Duration::from_millis(300));
        let batch =
            (0..3).map(|step| posted(1, 10 * turn + step, now() - 3600.2 + 0.1 * step as f64));
        server.ask("POST /data", &batch.collect()).1["recorded"] != 0
    };
    assert!((1..30).any(is_recorded));
    assert_eq!(shown_room(&server), "attic");
}
