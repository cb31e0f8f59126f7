//! `zoomloc serve --site`, and a server whose model changes, as their clients see them.

use serde_json::{Value, json};
use survey::{Record, Simulation, Survey};
use zoomloc_tests::{Folder, Serving};

const SITE: &str = "zoomloc serve --site site --listen 127.0.0.1:0";
const NONE: &Value = &Value::Null;

fn readings(survey: &Survey, record: &Record) -> Value {
    survey.access_points.named(&record.scan).collect()
}

/// A scan as find3's scanners post it, in a home where each room has a router of its own.
fn posted(room: usize, turn: usize, label: &str) -> Value {
    let wifi: Value = (0..3)
        .map(|ap| {
            (
                format!("AA:00:00:00:00:0{ap}"),
                -45 - 25 * i32::from(ap != room) - ((turn * (ap + 2)) % 7) as i32,
            )
        })
        .collect();
    json!({ "d": "Phone", "f": "home", "l": label, "t": 123_456, "s": { "wifi": wifi, "bluetooth": {} }, "gps": {} })
}

fn milliseconds_ago(seconds: u64) -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 - 1000 * seconds
}

fn train(server: &Serving) -> Value {
    assert_eq!(server.ask("POST /v1/train", NONE).0, 202);
    let status = server.wait(|status| status["job"]["running"] == false);
    assert_eq!(status["job"]["error"], Value::Null);
    status["model"].clone()
}

#[test]
fn find3_teaches_rooms_that_survive_a_kill_and_an_earlier_model_comes_back() {
    let folder = Folder::default();
    let server = Serving::start(folder.command(SITE));
    folder.run(SITE).fails(1, "another server");
    assert_eq!(
        [
            server.ask("POST /v1/train", NONE).0,
            server.ask("POST /v1/locate", &json!({ "readings": {} })).0
        ],
        [409, 503]
    );
    assert_eq!(server.send("GET /ping", "", b"").1, b"pong");
    for turn in 0..24 {
        assert_eq!(
            server.ask("POST /data", &posted(turn / 12, turn, ["hall", "../+/#"][turn / 12])).1["success"],
            true
        );
    }
    drop(server);
    assert_eq!(folder.run("zoomloc inspect site/rooms.jsonl --json").json()["scans"], 24);

    let server = Serving::start(folder.command(SITE));
    let first = train(&server);
    let backlog: Value = (0..1000).map(|turn| posted(2, turn, "attic")).collect();
    assert_eq!(server.ask("POST /data", &backlog).1["recorded"], 1000);
    assert_ne!(train(&server)["checksum"], first["checksum"]);
    let before = folder.read("site/rooms.jsonl");
    let room = || {
        (0..3).for_each(|turn| drop(server.ask("POST /data", &posted(2, turn, ""))));
        server.ask("GET /api/v1/location/any/phone", NONE).1["analysis"]["guesses"][0]["location"]
            .clone()
    };
    assert_eq!(room(), "attic");
    assert_eq!(server.ask("POST /v1/restore", NONE).1["model"], first);
    assert_ne!(room(), "attic");
    assert_eq!(server.ask("GET /api/v1/location/any/nobody", NONE).1["success"], false);
    // Where a device is goes to no file, and its name to no metric.
    assert_eq!(folder.read("site/rooms.jsonl"), before);
    let metrics = String::from_utf8(server.send("GET /metrics", "", b"").1).unwrap();
    assert!(
        metrics.contains(first["checksum"].as_str().unwrap())
            && !metrics.to_lowercase().contains("phone")
    );
    assert!(
        metrics.contains("zoomloc_requests_total{route=\"/data\",code=\"200\"} 7\n"),
        "{metrics}"
    );
    assert_eq!(folder.run("zoomloc inspect site/previous.model --json").json()["rooms"], 3);
}

#[test]
fn a_tap_records_the_next_fresh_scans_and_can_be_undone() {
    let folder = Folder::default();
    let survey = Simulation { floors: 1, spacing: 12.0, ..Simulation::default() }.survey(48, 1);
    let server = Serving::start(folder.command(SITE));
    let post = |record: usize, t: Option<u64>| {
        let scan = json!({ "d": "laptop", "t": t, "s": { "wifi": readings(&survey, &survey.records[record]) } });
        server.ask("POST /data", &scan).1["recorded"] == 1
    };
    let mut last = 0;
    assert!(!post(last, None));
    for place in survey.places().into_iter().rev() {
        let tap = json!({ "device": "Laptop", "x": place.position.x, "y": place.position.y, "floor": 2, "scans": 5 });
        assert_eq!(server.ask("POST /v1/visits", &tap).0, 200);
        assert!(!post(last, None) && !post(place.records[0], Some(milliseconds_ago(600))));
        assert_eq!(
            place.records.iter().map(|&record| post(record, None)).collect::<Vec<_>>(),
            [true, true, true, true, true, false]
        );
        last = place.records[5];
    }
    assert_eq!(server.ask("DELETE /v1/visits/3", NONE).1["visits"].as_array().unwrap().len(), 7);
    let counts = ["places", "undone-places"].map(|name| {
        folder.run(&format!("zoomloc inspect site/{name}.jsonl --json")).json()["scans"].take()
    });
    assert_eq!(counts, [35, 5]);
    assert!(train(&server)["held_out_mean"].as_f64() > Some(1.0));

    let scan =
        json!({ "readings": readings(&survey, &survey.records[survey.places()[7].records[5]]) });
    let before = server.ask("POST /v1/locate", &scan).1;
    let anchors = json!({ "anchors": [{ "x": 0, "y": 0, "lat": 0, "lon": 9 }, { "x": 0, "y": 110.574, "lat": 0.001, "lon": 9 }] });
    assert_eq!(server.ask("PUT /v1/anchors", &anchors).0, 200);
    let after = server.ask("POST /v1/locate", &scan).1;
    assert!(
        after["y"] == before["y"]
            && (after["lat"].as_f64().unwrap() * 110_574.0 - after["y"].as_f64().unwrap()).abs()
                < 0.01
    );
}

#[test]
fn a_plan_is_a_picture_under_a_name_of_ours_that_train_takes_too() {
    let folder = Folder::with_knn_model();
    folder.run("zoomloc inspect survey.csv --plot picture.png").ok();
    let server = Serving::start(folder.command(SITE));
    let picture = folder.read("picture.png");
    let put = |body: &[u8]| {
        server.send("PUT /v1/plan?floor=..%2F..%2Fx&metres_per_pixel=0.05", "", body).0
    };
    assert_eq!([put(b"<script>1</script>"), put(&picture[..2000]), put(&picture)], [400, 400, 200]);
    let key = server.ask("GET /page/survey", NONE).1["levels"][0]["plan"]["key"].take();
    assert_eq!(
        server.send(&format!("GET /page/plans/{}", key.as_str().unwrap()), "", b"").1,
        picture
    );
    let names = std::fs::read_dir(folder.path("site"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let plan = names.filter(|name| name.ends_with(".png")).collect::<String>();

    let train = "zoomloc train survey.csv -o planned --method knn --anchor 0,0=0,9 --anchor=0,110.574=0.001,9 --plan";
    folder.run(&format!("{train} site/{plan}")).fails(2, "floor 0; floor 1; floor 2");
    folder.run(&format!("{train} 1=picture.png")).fails(1, "no world file");
    folder.run(&format!("{train} 1.0=site/{plan}")).ok();
    assert!(folder.run("zoomloc inspect planned").ok().contains("one unit is 1.00 m"));
    folder.run("zoomloc train planned -o again").fails(1, "this is a model");
    folder.run("zoomloc locate planned survey.csv -o answers.geojson --plot answers.svg").ok();
    assert_eq!(folder.text("answers.svg").matches("<use ").count(), 1);
    let [with, without] = ["planned", "model"].map(|model| {
        folder.run(&format!("zoomloc evaluate {model} survey.csv --json")).json()["mean"].take()
    });
    assert_eq!(with, without);
}

#[test]
fn the_token_may_be_the_familys_name_and_guards_all_else() {
    let folder = Folder::default();
    let mut command = folder.command(SITE);
    command.env("ZOOMLOC_TOKEN", "HoMe");
    let server = Serving::start(command);
    let mut stranger = posted(0, 0, "hall");
    stranger["f"] = json!("other");
    assert_eq!(
        [
            server.ask("POST /data", &stranger).0,
            server.ask("POST /data", &json!([posted(0, 0, "hall"), stranger])).0
        ],
        [401, 401]
    );
    assert!(!folder.path("site/rooms.jsonl").exists());
    assert_eq!(
        [
            server.ask("POST /data", &posted(0, 0, "hall")).0,
            server.ask("POST /data?key=HoMe", &stranger).0
        ],
        [200, 200]
    );
    let routes = [
        "GET /api/v1/location/other/phone",
        "GET /v1/devices",
        "GET /v1/status",
        "GET /v1/visits",
        "GET /metrics",
        "GET /page/plans/0",
        "POST /v1/train",
        "POST /v1/heal",
        "POST /v1/restore",
        "POST /v1/visits",
        "DELETE /v1/visits/1",
        "PUT /v1/plan",
        "PUT /v1/anchors",
        "POST /v1/edits",
        "POST /v1/undo",
        "POST /v1/redo",
        "POST /v1/models/1/use",
        "GET /v1/transmitters",
        "DELETE /v1/devices/phone",
    ];
    assert!(routes.iter().all(|route| server.ask(route, NONE).0 == 401));
    drop(server);
    let server = Serving::start(folder.command(SITE));
    assert!(
        routes
            .iter()
            .chain(&["POST /data"])
            .all(|route| server.send(route, "Origin: http://example.com\r\n", b"{}").0 == 403)
    );
}

#[cfg(unix)]
#[test]
fn on_a_full_disk_what_was_acknowledged_is_kept_and_private() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::default();
    let server = Serving::start(folder.on_full_disk(SITE));
    let statuses: Vec<u16> =
        (0..60).map(|turn| server.ask("POST /data", &posted(0, turn, "hall")).0).collect();
    let taken = statuses.iter().filter(|&&status| status == 200).count();
    assert!(taken > 10 && statuses[59] == 507);
    drop(server);
    // As a kill in the middle of a write leaves it.
    folder.write(
        "site/rooms.jsonl",
        folder.text("site/rooms.jsonl") + "\x18\"visit\":1,\"readings\":{\"a\":-7",
    );
    let scans = || folder.run("zoomloc inspect site/rooms.jsonl --json").json()["scans"].take();
    assert_eq!(scans(), taken);
    Serving::start(folder.command(SITE)).ask("POST /data", &posted(0, 0, "hall"));
    assert_eq!(scans(), taken + 1);
    assert_eq!(folder.path("site/rooms.jsonl").metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn a_served_model_is_replaced_noticed_to_be_stale_and_healed_without_a_write() {
    let folder = Folder::with_knn_model();
    let server = Serving::start(folder.command("zoomloc serve model --listen 127.0.0.1:0"));
    let checksum = || store::sha256([folder.read("model")]);
    let first = checksum();
    let whole = folder.read("model");
    folder.write("model", &whole[..999]);
    #[cfg(unix)]
    server.hang_up();
    assert_eq!(server.wait(|_| true)["model"]["checksum"], first);
    folder.run("zoomloc train survey.csv -o model --method knn --seed 5").ok();
    let second = checksum();
    server.wait(|status| status["model"]["checksum"] == second);
    assert_eq!(server.ask("POST /data", &posted(0, 0, "hall")).0, 404);

    let later = Simulation { turnover: 0.4, ..Simulation::default() }.walks(900, 2);
    let batch = |sample: bool| {
        later
            .records
            .iter()
            .map(|own| json!({ "readings": readings(&later, own), "sample": sample }))
            .collect::<Value>()
    };
    let answers = server.ask("POST /v1/locate", &batch(false)).1;
    assert_eq!(answers[7], server.ask("POST /v1/locate", &batch(false)[7]).1);
    server.ask("POST /v1/heal", NONE);
    assert!(
        server.wait(|status| status["job"]["running"] == false)["job"]["error"]
            .as_str()
            .unwrap()
            .contains("too few")
    );
    server.ask("POST /v1/locate", &batch(true));
    server.wait(|status| status["drift"]["stale"] == true);
    server.ask("POST /v1/heal", NONE);
    server
        .wait(|status| status["model"]["healed"] == true && status["drift"]["verdict"] == "sound");
    assert_eq!(
        (checksum(), server.ask("GET /v1/devices", NONE).1["count"].take()),
        (second, json!(0))
    );
}

#[test]
fn a_backlog_is_old_and_stored_once_while_a_slow_clock_is_only_slow() {
    let folder = Folder::default();
    let server = Serving::start(folder.command(SITE));
    let at = |device: &str, turn: usize, label: &str, seconds: u64| {
        let mut scan = posted(0, turn, label);
        (scan["d"], scan["t"]) = (json!(device), json!(milliseconds_ago(seconds)));
        scan
    };
    let backlog: Value = (0..20)
        .map(|turn| at("away", turn, "hall", 9000 - 60 * turn as u64))
        .chain([json!(null), at("away", 0, "NA", 0)])
        .collect();
    let replies = [(); 2].map(|()| server.ask("POST /data", &backlog).1);
    assert_eq!(
        [&replies[0]["recorded"], &replies[0]["unreadable"], &replies[1]["recorded"]],
        [20, 2, 0]
    );
    assert_eq!(server.ask("GET /v1/devices", NONE).1["devices"][0]["silent"], true);
    server.ask(
        "POST /data",
        &(0..20)
            .map(|turn| at("away", turn, "attic", 7000 - turn as u64))
            .map(|mut scan| {
                scan["s"] = posted(1, 0, "")["s"].take();
                scan
            })
            .collect(),
    );
    train(&server);
    server.ask(
        "POST /v1/locate",
        &json!({ "device": "away", "track": true, "readings": posted(0, 0, "")["s"]["wifi"] }),
    );
    assert_eq!(server.ask("GET /v1/devices", NONE).1["devices"][0]["silent"], false);

    server.ask("POST /v1/visits", &json!({ "device": "slow", "room": "attic" }));
    let is_recorded = |turn: usize| {
        std::thread::sleep(std::time::Duration::from_millis(200));
        server.ask("POST /data", &at("slow", turn, "", 3600)).1["recorded"] == 1
    };
    assert!(!is_recorded(0) && (1..50).any(is_recorded));
}

#[test]
fn training_again_keeps_what_healing_has_learned() {
    let folder = Folder::default();
    let flat = Simulation { floors: 1, width: 24.0, ..Simulation::default() };
    let server = Serving::start(folder.command(SITE));
    let survey = flat.survey(180, 1);
    for place in survey.places() {
        server.ask(
            "POST /v1/visits",
            &json!({ "device": "a", "x": place.position.x, "y": place.position.y }),
        );
        let scan = |&record: &usize| json!({ "d": "a", "s": { "wifi": readings(&survey, &survey.records[record]) } });
        server.ask("POST /data", &place.records.iter().map(scan).collect());
    }
    train(&server);
    let later = Simulation { turnover: 0.4, ..flat }.walks(600, 2);
    server.ask(
        "POST /v1/locate",
        &later.records.iter().map(|own| json!({ "readings": readings(&later, own) })).collect(),
    );
    server.ask("POST /v1/heal", NONE);
    server.wait(|status| status["model"]["healed"] == true && status["job"]["running"] == false);
    assert_eq!(train(&server)["healed"], true);
    assert_eq!(server.wait(|status| !status["drift"].is_null())["drift"]["verdict"], "sound");
}

#[test]
fn a_tap_joins_the_building_of_an_imported_survey_with_litter_beside_it() {
    let folder = Folder::default();
    std::fs::create_dir_all(folder.path("site/surveys")).unwrap();
    let rows: String =
        (0..6).map(|x| format!("{x},0,A,2,{},{}\n", -45 - 5 * x, -75 + 5 * x)).collect();
    folder.write(
        "site/surveys/old.csv",
        format!("x,y,building,floor,AA:00:00:00:00:00,AA:00:00:00:00:01\n{rows}"),
    );
    folder.write("site/surveys/desktop.ini", "[.ShellClassInfo]");
    folder.write("site/surveys/~$old.xlsx", [0xff; 165]);
    let server = Serving::start(folder.command(SITE));
    server.ask(
        "POST /v1/visits",
        &json!({ "device": "phone", "x": 0, "y": 1, "building": "A", "floor": 2 }),
    );
    assert_eq!(server.ask("POST /data", &posted(0, 0, "")).1["recorded"], 1);
    train(&server);
    let about = folder.run("zoomloc inspect site/site.model --json").json();
    assert_eq!([&about["scans"], &about["floors"]], [7, 1]);
}

#[test]
fn stray_taps_do_not_cost_a_home_its_rooms() {
    let folder = Folder::default();
    let server = Serving::start(folder.command(SITE));
    let scans = (0..30).map(|turn| posted(turn / 10, turn, ["hall", "attic", "bath"][turn / 10]));
    server.ask("POST /data", &scans.collect());
    for x in 0..3 {
        server.ask("POST /v1/visits", &json!({ "device": "phone", "x": x, "y": 0, "scans": 1 }));
        assert_eq!(server.ask("POST /data", &posted(x, 0, "")).1["recorded"], 1);
    }
    train(&server);
    assert_eq!(folder.run("zoomloc inspect site/site.model --json").json()["rooms"], 3);
}

#[test]
fn a_model_without_its_network_answers_while_the_whole_one_trains() {
    let folder = Folder::default();
    std::fs::create_dir_all(folder.path("site/surveys")).unwrap();
    folder.run("zoomloc simulate -o site/surveys/all.csv --scans 400").ok();
    let survey = Simulation::default().survey(100, 1);
    let mut old = locator::Settings::parse("zoom.networks = 0").unwrap().fit(&survey).unwrap();
    // A training that never ends.
    old.settings = locator::Settings::parse("zoom.steps = 100000000").unwrap();
    old.save(folder.path("site/site.model")).unwrap();

    // After a kill, the training goes on unasked.
    for is_asked in [true, false] {
        let server = Serving::start(folder.command(SITE));
        if is_asked {
            server.ask("POST /v1/train", NONE);
        }
        let status = server.wait(|status| status["job"]["progress"].as_f64() > Some(0.0));
        assert_eq!([&status["model"]["preliminary"], &status["job"]["running"]], [true, true]);
        let scan = json!({ "readings": readings(&survey, &survey.records[0]) });
        assert_eq!(server.ask("POST /v1/locate", &scan).1["status"], "ok");
    }
    let scans = |name| {
        folder.run(&format!("zoomloc inspect site/{name}.model --json")).json()["scans"].take()
    };
    assert_eq!(["site", "previous"].map(scans), [400, 100]);
}
