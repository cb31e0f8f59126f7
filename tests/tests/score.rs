//! `zoomloc score`, against worked answers and against `evaluate`.

use serde_json::{Value, json};
use zoomloc_tests::Folder;

fn lines(text: String) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn evaal_adds_the_competitions_penalties() {
    let folder = Folder::default();
    let survey: String = (1..=5).map(|id| format!("{id},0,0,2,A,-50\n")).collect();
    folder.write("survey", format!("scan,x,y,floor,building,AP1\n{survey}"));
    // Errors of 5, 1 + 15, 2 + 30, 0 + 50 and 3: the 75th percentile is the fourth smallest.
    let rows = ["1;3;4;2;a", "2;1;0;3;A", "3;0;2;0;A", "4;0;0;2;B", "5;3,0;0;2.0;A"];
    folder.write("ordered", format!("Scan;X;Y;Floor;Building\n{}", rows.join("\n")));
    folder.write(
        "shuffled",
        format!("scan;x;y;floor;building\n{}", [4, 2, 0, 3, 1].map(|i| rows[i]).join("\n")),
    );
    for own in lines(folder.run("zoomloc score survey ordered shuffled --json").ok()) {
        assert_eq!(
            ["mean", "evaal", "floor_hit", "building_hit"].map(|key| own[key].clone()),
            [2.2, 32.0, 0.6, 0.8]
        );
    }
    // Of 5, 16, 50, 3 and no answer, the fourth smallest is now 50.
    for (missing, evaal) in [(&[2][..], json!(50.0)), (&[2, 3], Value::Null)] {
        let kept = (0..5).filter(|row| !missing.contains(row)).map(|row| rows[row]);
        folder.write(
            "some",
            format!("scan;x;y;floor;building\n{}", kept.collect::<Vec<_>>().join("\n")),
        );
        assert_eq!(folder.run("zoomloc score survey some --json").json()["evaal"], evaal);
    }
    folder.write("gaps", "x,y\n3,4\n,\n0,1\nNaN,NaN\n0,0\n");
    let ended = folder.run("zoomloc score survey gaps --json");
    assert!(ended.err.contains("2 of 5 scans have no answer"));
    let gaps = ended.json();
    assert_eq!(
        ["mean", "located", "evaal"].map(|key| gaps[key].clone()),
        [json!(2.0), json!(3), Value::Null]
    );
    for (file, cause) in [
        ("x,y\n1,2\n", "1 predictions for 5"),
        ("scan,x,y\n9,1,2\n", "no scan called 9"),
        ("scan,x,y\n1,1,2\n1,1,2\n", "two predictions"),
    ] {
        folder.write("wrong", file);
        folder.run("zoomloc score survey wrong").fails(1, cause);
    }
}

#[test]
fn the_output_of_locate_scores_as_evaluate_does_in_metres_or_degrees() {
    let folder = Folder::with_knn_model();
    folder.run("zoomloc simulate -o test.csv --scans 100 --seed 2").ok();
    let earth = |rows: std::ops::Range<i32>| {
        let row = |i: i32| format!("50.000{i},8,{},{}\n", -40 - 4 * i, -80 + 3 * i);
        "lat,lon,AP1,AP2\n".to_owned() + &rows.step_by(2).map(row).collect::<String>()
    };
    folder.write("earth", earth(0..9));
    folder.write("later", earth(5..9));
    folder.run("zoomloc train earth -o earth.model --method knn").ok();
    for (model, test) in [("model", "test.csv"), ("earth.model", "later")] {
        let expected = folder.run(&format!("zoomloc evaluate {model} {test} --json")).json();
        for name in ["a.csv", "a.json", "a.jsonl"] {
            folder.run(&format!("zoomloc locate {model} {test} -o {name}")).ok();
            let found = folder.run(&format!("zoomloc score {test} {name} --json")).json();
            for key in [
                "mean",
                "evaal",
                "floor_hit",
                "floor_probability",
                "coverage",
                "mean_radius",
                "unfamiliar",
            ] {
                let [a, b] = [&found, &expected].map(|own| own[key].as_f64().unwrap_or(-1.0));
                assert!((a - b).abs() < 2e-3, "{name}, {key}: {a} against {b}");
            }
        }
    }
}

#[test]
fn the_bootstrap_draws_places_and_not_scans() {
    // At 100 places of 20 scans each, the second is 1 worse or 0.8 better by turns. The mean difference of 0.1
    // then has a standard error of 0.9 / √100; over scans it would seem to be 0.02, and certain.
    let folder = Folder::default();
    let places = || (0..2000).map(|scan| scan / 20);
    let table = |header: &str, row: &dyn Fn(usize) -> String| {
        header.to_owned() + &places().map(row).collect::<String>()
    };
    folder.write("survey", table("x,y,AP1\n", &|x| format!("{x},0,-50\n")));
    folder.write("a", table("x,y\n", &|x| format!("{x},2\n")));
    folder.write("b", table("x,y\n", &|x| format!("{x},{}\n", [3.0, 1.2][x % 2])));
    let compared = &lines(folder.run("zoomloc score survey a b --json --plot cdf.svg").ok())[1]["against_first"];
    assert_eq!([&compared["by"], &compared["groups"]], [&json!("places"), &json!(100)]);
    for (end, expected) in [0.1 - 0.176, 0.1 + 0.176].into_iter().enumerate() {
        assert!(
            (compared["interval"][end].as_f64().unwrap() - expected).abs() < 0.02,
            "{compared}"
        );
    }
    assert!(folder.run("zoomloc score survey a b").ok().contains("too close to call"));
}

#[test]
fn a_rule_fails_a_model_that_is_worse_or_has_stopped_answering() {
    let folder = Folder::default();
    folder.write("survey", format!("x,y,floor,room,AP1\n{}", "0,0,1,hall,-50\n".repeat(5)));
    folder.write("all", format!("x,y,floor,room\n{}", "3,4,1,hall\n".repeat(5)));
    folder.write("some", format!("x,y,floor,room\n{},,,\n3,4,1,den\n", "3,4,1,hall\n".repeat(3)));
    let some = folder.run("zoomloc score survey some --json").json();
    assert_eq!(["mean", "floor_hit", "room_hit"].map(|key| some[key].clone()), [5.0, 0.8, 0.6]);
    let run = |files: &str, rules: &str| {
        folder.run(&format!(
            "zoomloc score survey {files} --require {}",
            rules.replace(' ', " --require ")
        ))
    };
    for (files, rules) in
        [("all", "mean<=5 room_hit>=1"), ("some", "median<=5"), ("some", "mean<=5 located>=4")]
    {
        assert!(run(files, rules).ok().contains("5.00"));
    }
    for (files, rules, status, cause) in [
        ("all", "median<=9 mean<=4.9", 3, "mean<=4.9 is broken: mean is 5"),
        ("all some", "mean<=5", 3, "some: mean<=5 is broken: 1 of the 5 scans"),
        ("some", "mean<=5 located>=0.99", 2, "not a share"),
        ("some", "p95<=50", 3, "have no answer"),
        ("some", "room_hit>=0.7", 3, "room_hit is 0.6"),
        ("all", "coverage>=0.5", 3, "give no coverage"),
        ("all", "maen<=5", 2, "no figure `maen`"),
        ("all", "room_hit>=90", 2, "from 0 to 1"),
        ("all", "mean<5", 2, "<= or >="),
    ] {
        let ended = run(files, rules);
        assert!(ended.status == status && ended.err.contains(cause), "{ended:?}");
        assert_eq!(ended.out.contains("5.00"), status == 3, "the figures are printed as usual");
    }
}
