//! A survey of rooms is a survey like any other.

use zoomloc_tests::Folder;

/// A hall and an office on each of two floors, each with a router of its own. The floors' `names` are given.
fn two_floors(names: [u32; 2]) -> String {
    let row = |turn: usize| {
        let cell = turn / 15;
        let dbm = |ap: usize| {
            (-45 - 25 * i32::from(ap != cell) - (turn * (ap + 2) % 7) as i32).to_string()
        };
        let readings: Vec<String> = (0..4).map(dbm).collect();
        format!("{},{},{}\n", names[cell / 2], ["hall", "office"][cell % 2], readings.join(","))
    };
    format!("floor,room,AP1,AP2,AP3,AP4\n{}", (0..60).map(row).collect::<String>())
}

#[test]
fn the_hall_of_the_wrong_floor_is_the_wrong_room() {
    let folder = Folder::default();
    folder.write("survey.csv", two_floors([1, 2]));
    folder.write("swapped.csv", two_floors([2, 1]));
    folder.run("zoomloc train survey.csv -o model").ok();
    let room_hit = |file| {
        folder.run(&format!("zoomloc evaluate model {file} --json")).json()["room_hit"].take()
    };
    assert_eq!([room_hit("survey.csv"), room_hit("swapped.csv")], [1.0, 0.0]);
}

#[test]
fn settings_that_rooms_have_no_use_for_are_named() {
    let folder = Folder::default();
    folder.write("survey.csv", two_floors([1, 2]));
    folder.write("zoom.toml", "zoom.beam = 3");
    let warnings = folder.run("zoomloc train survey.csv -o model --config zoom.toml").err;
    assert!(warnings.contains("`zoom.beam`"), "{warnings}");
    assert!(!folder.run("zoomloc train survey.csv -o model").err.contains("zoom."));
}
