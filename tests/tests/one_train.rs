//! The command and a site train alike, and a site keeps what its model was trained with.

use serde_json::{Value, json};
use survey::Simulation;
use zoomloc_tests::{Folder, Serving};

const SITE: &str = "zoomloc serve --site site --listen 127.0.0.1:0";
const SURVEY: &str = "site/surveys/survey.csv";
const SMALL: &str =
    "seed = 7\nknn.k = 3\nzoom = { hidden = [32], code = 16, steps = 100, networks = 1 }";

fn site_with_survey() -> Folder {
    let folder = Folder::default();
    std::fs::create_dir_all(folder.path("site/surveys")).unwrap();
    folder.run(&format!("zoomloc simulate -o {SURVEY} --scans 432")).ok();
    folder.write("small.toml", SMALL);
    folder
}

fn finished(server: &Serving) -> Value {
    let status = server.wait(|status| status["job"]["running"] == false);
    assert_eq!(status["job"]["error"], Value::Null);
    status
}

/// Trains the site's model with the command's `options`, and then again with the site's Train.
#[track_caller]
fn assert_trains_alike(folder: &Folder, options: &str) {
    folder.run(&format!("zoomloc train {SURVEY} -o site/site.model {options}")).ok();
    let by_command = folder.read("site/site.model");
    let server = Serving::start(folder.command(SITE));
    assert_eq!(server.ask("POST /v1/train", &Value::Null).0, 202);
    finished(&server);
    assert!(folder.read("site/previous.model") == by_command, "{options}");
    assert!(folder.read("site/site.model") == by_command, "{options}");
    std::fs::remove_file(folder.path("site/previous.model")).unwrap();
}

#[test]
fn a_site_gives_the_commands_bytes_with_its_method_and_settings() {
    let folder = site_with_survey();
    assert_trains_alike(&folder, "--config small.toml");
    assert_trains_alike(&folder, "--config small.toml --method knn");
}

#[test]
fn a_site_keeps_the_marker_for_not_heard() {
    let folder = site_with_survey();
    let row =
        |x: i32| format!("{x},0,{},{},{}\n", -40 - x, x - 90, if x < 20 { -77 } else { -50 - x });
    folder.write(SURVEY, format!("x,y,AP1,AP2,AP3\n{}", (0..40).map(row).collect::<String>()));
    assert_trains_alike(&folder, "--method knn --missing=-77");
    let model = locator::Model::load(folder.path("site/site.model")).unwrap();
    let readings: usize =
        model.survey().records.iter().map(|record| record.scan.readings().len()).sum();
    // Each of the three is also −77 at one place by chance.
    assert_eq!(readings, 2 * 40 + 20 - 3);
}

#[test]
fn healing_that_waits_still_runs_when_train_is_pressed() {
    let folder = site_with_survey();
    folder.write("slow.toml", SMALL.replace("steps = 100", "steps = 3000"));
    folder.run(&format!("zoomloc train {SURVEY} -o site/site.model --config slow.toml")).ok();
    let server = Serving::start(folder.command(SITE));
    let later = Simulation { turnover: 0.4, ..Simulation::default() }.walks(1200, 2);
    let scan = |record: &survey::Record| {
        let readings: Value = later.access_points.named(&record.scan).collect();
        json!({ "readings": readings })
    };
    server.ask("POST /v1/locate", &later.records.iter().map(scan).collect());
    for job in ["POST /v1/train", "POST /v1/heal", "POST /v1/train"] {
        assert_eq!(server.ask(job, &Value::Null).0, 202);
    }
    assert_eq!(finished(&server)["model"]["healed"], true);
}

#[test]
fn a_model_that_is_fitted_again_as_it_opens_is_stored_once() {
    let folder = site_with_survey();
    let old = std::fs::read(format!("{}/tests/fixtures/format-1/knn.model", zoomloc_tests::ROOT))
        .unwrap();
    folder.write("site/site.model", old);
    drop(Serving::start(folder.command(SITE)));
    assert_eq!(folder.run("zoomloc inspect site/site.model --json").json()["format"], 3);
}
