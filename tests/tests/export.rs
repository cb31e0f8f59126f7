//! `zoomloc export`, and the server's description of itself.

use locator::Model;
use serde_json::{Value, json};
use store::Archive;
use zoomloc_tests::{Folder, Serving};

#[test]
fn an_export_answers_as_its_model_does_and_holds_no_scan_date_or_walk() {
    let folder = Folder::default();
    folder.write("small.toml", "[zoom]\nhidden = [32]\ncode = 16\nsteps = 150\n");
    folder.run("zoomloc simulate -o survey.csv --walks --scans 600").ok();
    folder.run("zoomloc simulate -o test.csv --walks --scans 100 --seed 2").ok();
    folder.run("zoomloc train survey.csv -o model --config small.toml").ok();
    assert!(folder.run("zoomloc export model -o app").err.is_empty());
    for call in [
        "locate M test.csv",
        "locate M test.csv --smooth",
        "evaluate M test.csv --json --plot e.svg",
    ] {
        let [whole, small] = ["model", "app"]
            .map(|name| folder.run(&format!("zoomloc {}", call.replace('M', name))).ok());
        assert_eq!(whole, small);
    }
    let entries =
        |name: &str| Archive::from_bytes(&folder.read(name), "model").unwrap().to_bytes("model");
    let has_date = |name: &str| entries(name).windows(10).any(|bytes| bytes == b"2026-01-01");
    assert!(has_date("model") && !has_date("app"));
    let export = Model::load(folder.path("app")).unwrap();
    let records = &export.survey().records;
    assert!(
        records.iter().all(|record| record.scan.is_empty()) && export.survey().walks().is_empty()
    );
    assert!(records.is_sorted_by_key(|record| (record.level.floor.clone(), record.position.key())));
    let about = folder.run("zoomloc inspect app --json --plot places.svg").json();
    assert_eq!(
        [&about["export"], &about["scans"], &about["floors"]],
        [&json!(true), &json!(600), &json!(3)]
    );

    folder.run("zoomloc heal app test.csv -o healed").fails(1, "an export");
    folder.run("zoomloc drift app test.csv").fails(1, "an export");
    folder.run("zoomloc export app -o model").fails(2, "would be lost");
    folder.run("zoomloc export app -o again").ok();
    assert_eq!(folder.read("again"), folder.read("app"));
    let server =
        Serving::start(folder.command("zoomloc serve app --test test.csv --listen 127.0.0.1:0"));
    let scan = server.ask("GET /page/tests/0", &Value::Null).1;
    assert_eq!(server.ask("POST /v1/locate", &scan).1["status"], "ok");
    assert_eq!(server.ask("POST /v1/heal", &Value::Null).0, 409);
}

#[test]
fn an_export_of_rooms_pools_its_scans_and_one_of_knn_says_that_it_cannot() {
    let folder = Folder::with_knn_model();
    assert!(folder.run("zoomloc export model -o app").err.contains("single scans"));
    let [whole, small] =
        ["model", "app"].map(|name| folder.run(&format!("zoomloc locate {name} survey.csv")).ok());
    assert_eq!(whole, small);
    let export = Model::load(folder.path("app")).unwrap();
    let order = |record: &survey::Record| (record.level.floor.clone(), record.position.key());
    let floors = export.survey().records.chunk_by(|a, b| a.level == b.level);
    assert!(
        floors.clone().count() == 3
            && floors.into_iter().all(|floor| floor.is_sorted_by_key(order))
    );

    folder.run("zoomloc simulate -o home.csv --home --scans 900").ok();
    folder.run("zoomloc simulate -o later.csv --home --scans 300 --seed 2").ok();
    folder.run("zoomloc train home.csv -o home").ok();
    folder.run("zoomloc export home -o app").ok();
    let [whole, small] = ["home", "app"].map(|name| Model::load(folder.path(name)).unwrap());
    let is_single = |kept: &survey::Record| {
        whole.survey().records.iter().any(|record| record.scan.repeats(&kept.scan))
    };
    assert!(!small.survey().records.iter().any(is_single));
    let [whole, small] = ["home", "app"].map(|name| {
        folder.run(&format!("zoomloc evaluate {name} later.csv --json")).json()["room_hit"].clone()
    });
    assert_eq!(whole, small);
}

#[test]
fn the_server_describes_each_route_that_it_has_and_every_key_of_an_answer() {
    let folder = Folder::default();
    folder.run("zoomloc simulate -o survey.csv --scans 600").ok();
    folder.write("survey.csv", folder.text("survey.csv").replacen("room,device", "device,room", 1));
    std::fs::create_dir(folder.path("site")).unwrap();
    folder.run("zoomloc train survey.csv -o site/site.model --method knn --anchor 0,0=48,11 --anchor 40,0=48,11.00054").ok();
    let server = Serving::start(folder.command("zoomloc serve --site site --listen 127.0.0.1:0"));
    let api = server.ask("GET /openapi.json", &Value::Null).1;
    let request = json!({ "readings": { "02:00:00:00:00:01": -60 }, "resolution": 2, "device": "a", "walk": 1, "time": 5 });
    let mut answer = server.ask("POST /v1/locate", &request).1.as_object().unwrap().clone();
    answer.remove("windows").unwrap();
    let described = api["components"]["schemas"]["Row"]["properties"].as_object().unwrap();
    assert!(
        answer.len() == described.len() && answer.keys().all(|key| described.contains_key(key)),
        "{answer:?}"
    );

    let paths = api["paths"].as_object().unwrap();
    assert!(paths.len() > 30);
    for (path, methods) in paths {
        for (method, operation) in methods.as_object().unwrap() {
            let replies = operation["responses"].as_object().unwrap();
            assert!(replies.values().all(|reply| reply["description"].is_string()), "{path}");
            let parts: Vec<_> = path
                .split('/')
                .map(|part| if part.starts_with('{') { "1" } else { part })
                .collect();
            let (status, reply) =
                server.ask(&format!("{} {}", method.to_uppercase(), parts.join("/")), &json!({}));
            assert!(
                status != 405 && reply["error"]["errors"][0]["reason"] != "noSuchPath",
                "{method} {path}"
            );
        }
    }
    for reference in api.to_string().split("#/components/schemas/").skip(1) {
        assert!(
            api["components"]["schemas"][reference.split('"').next().unwrap()].is_object(),
            "{reference:.40}"
        );
    }
}
