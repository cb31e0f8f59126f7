//! Tables of packets, and a server that is sent them.

use serde_json::{Value, json};
use survey::{HomePacket, simulated_home};
use zoomloc_tests::{Folder, Serving};

fn home() -> Folder {
    let folder = Folder::default();
    folder.run("zoomloc simulate --home --scans 2400 -o monday.csv").ok();
    folder.run("zoomloc simulate --home --scans 2400 --seed 1 -o tuesday.csv").ok();
    folder.run("zoomloc train monday.csv -o model").ok();
    folder
}

fn read(text: &str, window: &str) -> ingest::Table {
    let source = ingest::Source::Bytes { name: "packets".into(), bytes: text.as_bytes().into() };
    let options =
        ingest::Options::default().with_all((!window.is_empty()).then_some(("window", window)));
    ingest::read(&source, &options.unwrap()).unwrap()
}

#[test]
fn a_scan_is_the_weighted_mean_of_a_window_with_the_latest_label() {
    let rows = [
        "10.2,a,-50,hall",
        "10.7,a,-60,hall",
        "10.8,b,-80,hall",
        "11.5,a,-70,den",
        "30.1,b,-40,bath",
    ];
    let text = format!("time,receiver,rssi,room\n{}", rows.join("\n"));
    let recording = read(&text, "2").recording;
    let scans = recording.observations.iter().map(|own| {
        let readings: Value = recording
            .access_points
            .named(&own.scan)
            .map(|(name, dbm)| (name, format!("{dbm}")))
            .collect();
        json!([own.scan.seconds(), own.truth.room.as_deref(), readings])
    });
    // A second earlier counts √0.1 times: (−70 − 110 × 0.316) / (1 + 2 × 0.316).
    let expected = json!([
        [11.0, "hall", { "a": "-55", "b": "-80" }],
        [12.0, "den", { "a": "-64.2", "b": "-80" }],
        [13.0, "den", { "a": "-70" }],
        [31.0, "bath", { "b": "-40" }],
    ]);
    assert_eq!(scans.collect::<Value>(), expected);

    let reversed: Vec<_> =
        rows.iter().rev().map(|row| row.replace(',', ";").replace('.', ",")).collect();
    let saved = read(
        &format!("My log\n\nTimestamp;Gateway;RSSI (dBm);Room\n{}", reversed.join("\r\n")),
        "2",
    )
    .recording;
    assert_eq!(saved.observations.len(), 4);
    assert_eq!(
        saved.access_points.named(&saved.observations[1].scan).find(|own| own.0 == "a"),
        Some(("a", -64.2))
    );
}

#[test]
fn receivers_own_headers_zeros_and_keys_are_understood_and_doubts_are_named() {
    let recording =
        read("time,id,node,rssi\n1,IRK:00ff,a,-50\n1,irk:00FF,a,0\n1,tile,a,-90", "").recording;
    let scans = recording
        .scans()
        .map(|scan| (scan.tags.device.as_deref().unwrap(), scan.readings()[0].dbm));
    assert_eq!(
        scans.collect::<Vec<_>>(),
        [(&*format!("irk-{:.8}", store::sha256(["00ff"])), -50.0), ("tile", -90.0)]
    );

    let folder = Folder::default();
    folder.write("mac.csv", "time,mac,gateway,rssi\n1,aa:bb:cc:00:00:01,hall,-50");
    folder.run("zoomloc inspect mac.csv").fails(1, "--map device=");
    assert!(
        folder
            .run("zoomloc inspect mac.csv --map device=mac")
            .ok()
            .contains("a packet in each row")
    );
    let rows = (0..100).map(|turn| format!("{},a,-50\n", 60 * (turn / 10)));
    folder.write("minutes.csv", format!("time,receiver,rssi\n{}", rows.collect::<String>()));
    folder.run("zoomloc inspect minutes.csv").fails(1, "too coarse");
}

#[test]
fn a_window_bridges_the_gaps_of_slow_receivers() {
    let rows = (0..200).map(|turn| format!("{},tag,r{},-60\n", 1000 + 3 * turn, turn % 2));
    let recording =
        read(&format!("time,device,receiver,rssi\n{}", rows.collect::<String>()), "").recording;
    assert_eq!(recording.window, Some(6.0));
    assert!(recording.scans().skip(3).all(|scan| scan.readings().len() == 2));
}

#[test]
fn a_wearer_is_followed_better_than_by_the_nearest_receiver() {
    let folder = home();
    let figures = folder.run("zoomloc evaluate model tuesday.csv --track --json").json();
    let figure = |key: &str| figures[key].as_f64().unwrap();
    assert!(
        figure("room_hit") > 0.9 && figures["nearest_receiver"]["room_hit"].as_f64() < Some(0.8),
        "{figures}"
    );
    assert!(figure("room_changes") < 1.5 * figure("true_room_changes"), "{figures}");
    assert!(
        figure("room_change_seconds") < 3.5 && figure("unfamiliar") < 0.005 * figure("scans"),
        "{figures}"
    );
    folder.run("zoomloc locate model tuesday.csv --track -o answers.csv").ok();
    let scored = folder.run("zoomloc score tuesday.csv answers.csv --json").json();
    assert_eq!(scored["room_change_seconds"], figures["room_change_seconds"]);
    folder.run("zoomloc evaluate model tuesday.csv --window 0").fails(2, "no window");
    folder.write("untimed.csv", "device,receiver,rssi,room\ntag,a,-50,hall");
    folder.run("zoomloc inspect untimed.csv").fails(1, "no time");
}

#[test]
fn a_dead_receiver_is_told_from_one_that_does_not_hear_the_device() {
    // In the den, the receiver `far` hears nothing of the tag. In the hall it does, and `near` hears much the same.
    let packets = |room: &str, start: usize, far_hears: &[&str]| {
        let second = |turn: usize| {
            let near = if room == "den" { -62 } else { -58 } - (turn % 3) as i32;
            let time = start + turn;
            let far = far_hears.iter().map(|device| {
                format!("{time},{device},far,-70,{}\n", if *device == "tag" { room } else { "" })
            });
            format!(
                "{time},tag,near,{near},{room}\n{time},tv,near,-80,\n{}",
                far.collect::<String>()
            )
        };
        (0..100).map(second).collect::<String>()
    };
    let header = "time,device,receiver,rssi,room\n";
    let folder = Folder::default();
    folder.write(
        "survey.csv",
        [header, &packets("den", 0, &["tv"]), &packets("hall", 1000, &["tag", "tv"])].concat(),
    );
    folder.run("zoomloc train survey.csv -o model --method knn").ok();
    for (far_hears, room) in [(&["tv"][..], "den"), (&[], "hall")] {
        folder.write("now.csv", [header, &packets("hall", 5000, far_hears)].concat());
        let rows = folder.run("zoomloc locate model now.csv").ok();
        let last = rows.lines().rfind(|row| row.contains("tag")).unwrap();
        assert!(last.contains(room), "{last}");
    }
}

fn sent(packets: &[HomePacket]) -> Value {
    let json = |own: &HomePacket| json!({ "device": own.device, "receiver": own.receiver, "rssi": own.dbm, "time": own.seconds });
    packets.iter().map(json).collect()
}

#[test]
fn live_packets_are_answered_as_a_file_is_and_only_for_followed_devices() {
    let folder = home();
    let rows = folder.run("zoomloc locate model tuesday.csv --track --json").ok();
    let rows: Vec<Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    let server = Serving::start(
        folder.command("zoomloc serve model --listen 127.0.0.1:0 --follow WATCH=Me"),
    );
    let packets = simulated_home(2400, 1);
    // A minute's last packet lies in the second after its last whole scan.
    let minute = |own: &HomePacket| ((own.seconds - packets[0].seconds + 59.5) / 60.0) as i64;
    for some in packets.chunk_by(|a, b| minute(a) == minute(b)).skip(1).take(10) {
        assert_eq!(server.ask("POST /v1/packets", &sent(some)).1["taken"], some.len());
        let devices = server.ask("GET /v1/devices", &Value::Null).1;
        let time = some[some.len() - 1].seconds.floor().to_string();
        let row = rows.iter().find(|row| row["device"] == "watch" && row["time"] == time.as_str());
        assert_eq!(
            (&devices["count"], &devices["devices"][0]["device"]),
            (&json!(1), &json!("Me"))
        );
        assert_eq!(devices["devices"][0]["room"], row.unwrap()["room"]);
    }
    let heard = server.ask("GET /v1/receivers", &Value::Null).1;
    assert_eq!(
        (heard["receivers"].as_array().unwrap().len(), &heard["heard"][0]["device"]),
        (4, &json!("television"))
    );
    for (device, name) in [("television", None), ("television", Some("TV")), ("tv", Some("Telly"))]
    {
        let followed = server
            .ask("POST /v1/following", &json!({ "device": device, "name": name }))
            .1["followed"]
            .take();
        assert_eq!(
            (&followed[1]["device"], &followed[1]["name"]),
            (&json!("television"), &json!(name.unwrap_or(device)))
        );
    }
    assert_eq!(server.ask("POST /v1/packets", &json!([{ "device": "watch", "rssi": -50 }])).0, 400);
}

#[test]
fn a_site_learns_rooms_from_find3s_passive_scanners_and_keeps_no_stranger() {
    let folder = Folder::default();
    let start = || Serving::start(folder.command("zoomloc serve --site site --listen 127.0.0.1:0"));
    let server = start();
    let mine = "aa:bb:cc:00:00:01";
    let mut clock = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    for (room, near, far) in [("hall", "one", "two"), ("den", "two", "one")] {
        let learning =
            json!({ "family": "home", "device": format!("wifi-{mine}"), "location": room });
        assert_eq!(server.ask("POST /api/v1/settings/passive", &learning).1["success"], true);
        let second = |turn: u64| {
            [(near, -50), (far, -80)].map(|(receiver, dbm)| json!({ "device": "AABBCC000001", "receiver": receiver, "rssi": dbm - (turn % 7) as i64, "time": clock + turn }))
        };
        server.ask("POST /v1/packets", &(0..40).flat_map(second).collect());
        clock += 40;
    }
    server.ask("POST /api/v1/settings/passive", &json!({ "family": "home", "device": mine }));
    server.ask("POST /v1/train", &json!({}));
    server.wait(|status| status["model"].is_object());
    drop(server);

    let server = start();
    for (receiver, dbm) in [("one", -81), ("two", -52)] {
        let sweep = json!({ "f": "home", "d": receiver, "s": { "wifi": { mine: dbm, "ee:ee:ee:00:00:02": -60 } } });
        assert_eq!(server.ask("POST /passive", &sweep).1["success"], true);
    }
    let basic =
        || server.ask(&format!("GET /api/v1/location_basic/home/wifi-{mine}"), &Value::Null).1;
    server.wait(|_| basic()["data"]["loc"] == "den");
    let all = server.ask("GET /api/v1/locations/home", &Value::Null).1;
    assert_eq!(all["locations"].as_array().unwrap().len(), 1);
    assert_eq!(all["locations"][0]["prediction"]["location"], "den");
    for file in ["following.json", "rooms.jsonl"] {
        let text = folder.text(&format!("site/{file}"));
        assert!(text.contains(mine) && !text.contains("ee:ee"));
    }
    server.ask(&format!("DELETE /v1/devices/{mine}"), &Value::Null);
    assert!(!folder.text("site/following.json").contains(mine));
}
