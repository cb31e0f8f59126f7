//! A site's edits, and what its model answers after them.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use survey::{Point, Simulation, Survey, mix};
use zoomloc_tests::{Folder, Serving};

const SITE: &str = "zoomloc serve --site site --listen 127.0.0.1:0";
const NONE: &Value = &Value::Null;
/// Metres in a degree at the equator, to the east and to the north.
const DEGREE: [f64; 2] = [111_319.5, 110_574.3];

/// A site on two floors of 48 × 24 m, which trains with KNN.
struct Site {
    server: Serving,
    folder: Folder,
    survey: Survey,
}

/// A PNG without pixels, which is all that the server reads of one.
fn picture(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &[8, 0, 0, 0, 0]].concat();
    for (kind, data) in [(b"IHDR", &header[..]), (b"IEND", &[])] {
        let body = [&kind[..], data].concat();
        let step = |crc: u32, _| (crc >> 1) ^ (0xEDB8_8320 * (crc & 1));
        let crc = !body.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
        bytes.extend([&(data.len() as u32).to_be_bytes()[..], &body, &crc.to_be_bytes()].concat());
    }
    bytes
}

impl Site {
    fn new() -> Self {
        let folder = Folder::with_knn_model();
        std::fs::create_dir(folder.path("site")).unwrap();
        folder.write("site/site.model", folder.read("model"));
        let survey = Simulation { floors: 2, spacing: 8.0, ..Simulation::default() }.survey(144, 1);
        Self { server: Serving::start(folder.command(SITE)), folder, survey }
    }

    fn restart(self) -> Self {
        let Self { server, folder, survey } = self;
        drop(server);
        Self { server: Serving::start(folder.command(SITE)), folder, survey }
    }

    #[track_caller]
    fn ok(&self, request: &str, body: Value) -> Value {
        let (status, reply) = self.server.ask(request, &body);
        assert!(status < 300, "{request}: {reply}");
        reply
    }

    fn plan(&self, query: &str, width: u32, height: u32) -> u16 {
        self.server.send(&format!("PUT /v1/plan?{query}"), "", &picture(width, height)).0
    }

    fn readings(&self, record: usize) -> Value {
        self.survey.access_points.named(&self.survey.records[record].scan).collect()
    }

    /// Visits each place of a `floor`. `label` gives a visit's keys from its true position.
    fn visit(&self, floor: &str, label: impl Fn(Point) -> Value) {
        for place in
            self.survey.places().iter().filter(|place| place.level.floor.as_deref() == Some(floor))
        {
            let mut visit = label(place.position);
            visit["device"] = json!("phone");
            self.ok("POST /v1/visits", visit);
            let scan =
                |&record: &usize| json!({ "d": "phone", "s": { "wifi": self.readings(record) } });
            self.ok("POST /data", place.records.iter().map(scan).collect());
        }
    }

    fn settled(&self) -> Value {
        let status = self.server.wait(|status| status["job"]["running"] == false);
        assert_eq!(status["job"]["error"], Value::Null);
        status
    }

    fn train(&self) -> Value {
        self.ok("POST /v1/train", json!({}));
        self.settled()
    }

    /// The answer for a surveyed scan of a `floor`, and its true position.
    fn answer(&self, floor: &str) -> (Value, Point) {
        let record = self
            .survey
            .records
            .iter()
            .rposition(|record| record.level.floor.as_deref() == Some(floor))
            .unwrap();
        (
            self.ok("POST /v1/locate", json!({ "readings": self.readings(record) })),
            self.survey.records[record].position,
        )
    }

    /// How far its degrees are off, in metres, if it has any. The building's corner is at 0° N, 9° E.
    fn off_on_earth(&self, floor: &str) -> Option<f64> {
        let (answer, truth) = self.answer(floor);
        let [lon, lat] = [answer["lon"].as_f64()?, answer["lat"].as_f64()?];
        Some(Point::new((lon - 9.0) * DEGREE[0], lat * DEGREE[1]).distance(truth))
    }

    /// The survey's files, and all that the page is told of the site but its model.
    fn content(&self) -> (BTreeMap<&'static str, Option<Vec<u8>>>, Value) {
        let files = ["places.jsonl", "rooms.jsonl"]
            .map(|name| (name, std::fs::read(self.folder.path("site").join(name)).ok()));
        let page = self.ok("GET /page/survey", json!({}));
        let floors = page["levels"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|level| level["is_surveyed_here"] == true);
        let floors: Value = floors.map(|level| json!([level["name"], level["plan"]])).collect();
        (files.into(), json!([floors, page["surroundings"], self.ok("GET /v1/visits", json!({}))]))
    }
}

/// Anchors at the building's corner and 40 m to the east of it, on a plan whose lengths are so many `times` too long.
fn anchors(times: f64) -> Value {
    json!({ "anchors": [{ "x": 0, "y": 0, "lat": 0, "lon": 9 }, { "x": 40.0 * times, "y": 0, "lat": 0, "lon": 9.0 + 40.0 / DEGREE[0] }] })
}

#[test]
fn places_and_anchors_follow_a_scale_and_an_older_model_gives_no_wrong_degrees() {
    let site = Site::new();
    assert_eq!(site.plan("floor=0&metres_per_pixel=0.104", 480, 240), 200);
    site.visit("0", |at| json!({ "x": 1.04 * at.x, "y": 1.04 * at.y, "floor": 0 }));
    let mut mistyped = anchors(1.04);
    mistyped["anchors"][1]["lon"] = json!(9.00836);
    assert_eq!(site.server.ask("PUT /v1/anchors", &mistyped).0, 400);
    site.ok("PUT /v1/anchors", anchors(1.04));
    site.train();

    // The same drawing with twice the pixels, at the right scale. The site trains by itself.
    assert_eq!(site.plan("floor=0&metres_per_pixel=0.05", 960, 480), 200);
    assert_eq!(site.settled()["models"][0]["outdated"], false);
    let (answer, truth) = site.answer("0");
    assert!(
        (answer["x"].as_f64().unwrap() - truth.x).abs() < 0.01
            && site.off_on_earth("0").unwrap() < 0.01
    );
    assert_eq!(site.plan("floor=0&metres_per_pixel=0.05", 960, 960), 409);

    site.ok("POST /v1/restore", json!({}));
    assert_eq!(site.off_on_earth("0"), None);
    site.ok("POST /v1/restore", json!({}));
    assert!(site.off_on_earth("0").unwrap() < 0.01);
    site.train();
    site.ok("PUT /v1/anchors", json!({ "anchors": [] }));
    site.ok("POST /v1/restore", json!({}));
    assert_eq!(site.restart().off_on_earth("0"), None);
}

#[test]
fn a_floor_gets_degrees_once_it_is_lined_up_and_then_moves_with_the_other() {
    let site = Site::new();
    assert_eq!(site.plan("floor=0&metres_per_pixel=0.1", 480, 240), 200);
    // The second plan is turned by a quarter, and has a margin of 6 m.
    assert_eq!(
        [
            site.plan("metres_per_pixel=0.1", 300, 540),
            site.plan("floor=1&metres_per_pixel=0.1", 300, 540)
        ],
        [400, 200]
    );
    let turned = |at: Point| [30.0 - at.y, 6.0 + at.x];
    site.visit("0", |at| json!({ "x": at.x, "y": at.y, "floor": 0 }));
    site.visit("1", |at| json!({ "x": turned(at)[0], "y": turned(at)[1], "floor": 1 }));
    site.ok("PUT /v1/anchors", anchors(1.0));
    site.train();
    assert!(site.off_on_earth("0").unwrap() < 0.01 && site.off_on_earth("1").is_none());

    let at = [Point::new(2.0, 3.0), Point::new(40.0, 20.0)];
    site.ok("POST /v1/edits", json!({ "edit": "line-up", "floor": 1, "with": 0, "points": at.map(turned), "at": at.map(|at| [at.x, at.y]) }));
    site.settled();
    assert!(site.off_on_earth("1").unwrap() < 0.01);
    site.ok("POST /v1/edits", json!({ "edit": "scale", "floor": 0, "factor": 1.03 }));
    site.settled();
    let site = site.restart();
    let (answer, truth) = site.answer("1");
    assert!(
        (answer["y"].as_f64().unwrap() - 1.03 * truth.y).abs() < 0.01
            && site.off_on_earth("1").unwrap() < 0.01
    );
}

#[test]
fn a_sharper_picture_leaves_other_floors_their_degrees_and_a_removed_floor_is_gone() {
    let site = Site::new();
    for floor in ["0", "1"] {
        assert_eq!(site.plan(&format!("floor={floor}&metres_per_pixel=0.1"), 480, 240), 200);
        site.visit(floor, |at| json!({ "x": at.x, "y": at.y, "floor": floor }));
    }
    site.ok("PUT /v1/anchors", anchors(1.0));
    site.train();
    assert_eq!(site.plan("floor=0", 960, 480), 200);
    site.settled();
    assert!(site.off_on_earth("1").unwrap() < 0.01);

    for floor in ["0", "1"] {
        site.ok("POST /v1/edits", json!({ "edit": "remove-floor", "floor": floor }));
        site.settled();
    }
    assert_eq!(site.restart().ok("GET /page/survey", json!({}))["model"]["fits"], false);
}

#[test]
fn tapped_places_and_named_rooms_make_one_model() {
    let site = Site::new();
    site.visit("0", |at| json!({ "x": at.x, "y": at.y }));
    site.visit("0", |at| json!({ "room": if at.x < 24.0 { "west" } else { "east" } }));
    site.visit("1", |_| json!({ "room": "attic" }));
    site.ok("POST /v1/edits", json!({ "edit": "leave-out", "transmitter": "02-00-00-00-00-03" }));
    assert!(site.train()["model"]["held_out_room_hit"].as_f64() > Some(0.5));
    let site = site.restart();
    let (answer, truth) = site.answer("0");
    assert!(
        answer["room"] == "east" && (answer["x"].as_f64().unwrap() - truth.x).abs() < 0.01,
        "{answer}"
    );
    assert_eq!(site.answer("1").0["room"], "attic");
    let alone = site.ok("POST /v1/locate", json!({ "readings": { "02:00:00:00:00:03": -50 } }));
    assert_eq!(alone["status"], "no-signal");

    for way in ["", " --track", " --smooth"] {
        let figures = site
            .folder
            .run(&format!("zoomloc evaluate site/site.model site/rooms.jsonl --json{way}"))
            .json();
        assert!(figures["room_hit"].as_f64() > Some(0.8), "{way}: {figures}");
    }
    let bytes = site.folder.read("site/site.model");
    assert_eq!(locator::Runtime::from_bytes(&bytes).unwrap().rooms().len(), 3);
}

#[test]
fn any_edits_are_undone_and_redone_exactly_through_restarts() {
    for seed in 0..4 {
        let mut site = Site::new();
        let mut draws = (0..).map(|i| mix(seed << 20 | i) as usize);
        let mut draw = |below: usize| draws.next().unwrap() % below;
        let mut states = vec![site.content()];
        for turn in 0..60 {
            let [floor, other] = [(); 2].map(|()| ["A", "a", "B", "C"][draw(4)]);
            let [room, to] = [(); 2].map(|()| ["hall", "Hall", "den", "bath"][draw(4)]);
            let [x, y] = [(); 2].map(|()| 1.0 + draw(80) as f64 / 10.0);
            let visit = 1 + draw(1 + turn / 4);
            let device = ["phone", "laptop"][draw(2)];
            let edits = [
                json!({ "edit": "scale", "floor": floor, "factor": x / 4.0 }),
                json!({ "edit": "line-up", "floor": floor, "with": other, "points": [[0, 0], [9, 9]], "at": [[x, 0], [9, y + 9.0]] }),
                json!({ "edit": "rename-floor", "floor": floor, "to": other }),
                json!({ "edit": "remove-floor", "floor": floor }),
                json!({ "edit": "rename-room", "room": room, "to": to }),
                json!({ "edit": "remove-room", "room": room }),
                json!({ "edit": "move-visit", "visit": visit, "x": x, "y": y, "floor": floor }),
                json!({ "edit": "name-visit", "visit": visit, "room": room }),
                json!({ "edit": "remove-visit", "visit": visit }),
                json!({ "edit": "remove-visits-of", "device": device }),
                json!({ "edit": "leave-out", "transmitter": room }),
                json!({ "edit": "anchors", "anchors": [{ "x": x, "y": y, "lat": 1, "lon": 2, "floor": floor }] }),
            ];
            match draw(22) {
                number @ ..12 => drop(site.server.ask("POST /v1/edits", &edits[number])),
                12..15 => drop(site.plan(
                    &format!("floor={floor}&metres_per_pixel=0.1"),
                    200 + 100 * draw(2) as u32,
                    200,
                )),
                15 => site = site.restart(),
                kind => {
                    let at = (kind > 17).then_some([x, y]);
                    let visit = json!({ "device": device, "x": at.map(|at| at[0]), "y": at.map(|at| at[1]), "floor": at.map(|_| floor), "room": room, "scans": 1 });
                    site.server.ask("POST /v1/visits", &visit);
                    site.ok(
                        "POST /data",
                        json!({ "d": device, "s": { "wifi": site.readings(turn) } }),
                    );
                }
            }
            states.push(site.content());
            states.dedup();
        }
        assert!(states.len() > 20);
        for (way, order) in [
            ("POST /v1/undo", states.iter().rev().collect::<Vec<_>>()),
            ("POST /v1/redo", states.iter().collect()),
        ] {
            site = site.restart();
            let mut seen = vec![site.content()];
            while site.server.ask(way, NONE).0 == 200 {
                seen.push(site.content());
                seen.dedup();
            }
            assert!(seen.iter().eq(order), "seed {seed}, {way}");
        }
    }
}

#[test]
fn lines_without_a_visit_or_with_a_reused_one_and_floors_of_one_name_stay_apart() {
    let folder = Folder::default();
    std::fs::create_dir(folder.path("site")).unwrap();
    let line = |keys: &str| format!(r#"{{{keys},"walk":"w","readings":{{"a":-50}}}}"#) + "\n";
    let lines = [
        r#""x":1,"y":1,"floor":"Ground""#,
        r#""x":2,"y":1,"floor":"Ground""#,
        r#""visit":1,"x":3,"y":1,"floor":"ground""#,
    ];
    folder.write("site/places.jsonl", lines.map(line).concat());
    folder.write("site/undone-places.jsonl", line(r#""visit":1,"x":9,"y":9"#));
    folder.write("site/plan-1.png", picture(100, 100));
    folder.write("site/plan-1.pgw", "0.1 0 0 -0.1 0.05 9.95");
    folder.write("site/site.json", json!({ "plans": (["Ground", "ground"].map(|floor| json!({ "floor": floor, "picture": "plan-1.png" }))), "anchors": [] }).to_string());
    let server = Serving::start(folder.command(SITE));
    for way in ["undo", "undo", "undo", "redo", "redo", "redo"] {
        assert_eq!(server.ask(&format!("POST /v1/{way}"), NONE).0, 200);
    }
    let facts = folder.run("zoomloc inspect site/places.jsonl --json").json();
    assert_eq!([&facts["scans"], &facts["places"], &facts["floors"]], [3, 3, 2]);
    assert_eq!(folder.text("site/places.jsonl").matches(r#""walk":"w""#).count(), 3);
}

#[test]
fn a_change_that_was_decided_before_a_kill_is_carried_out() {
    let site = Site::new();
    site.visit("0", |_| json!({ "room": "hall" }));
    let before = site.folder.text("site/rooms.jsonl");
    site.folder.write("site/.rooms.jsonl.new", before.replace("hall", "den"));
    let site = site.restart();
    assert_eq!(site.folder.text("site/rooms.jsonl"), before);
    site.folder.write("site/.decided", r#"[["rooms.jsonl", true], ["site.json", true]]"#);
    assert_eq!(site.restart().ok("GET /v1/visits", json!({}))["visits"][0]["room"], "den");
}
