//! Wrong calls, kills and a full disk harm nothing that was stored.

use std::io::Write;
use std::time::Duration;

use zoomloc_tests::Folder;

const SCAN: &str = "BSS 04:00:00:00:00:00(on wlan0)\n\tsignal: -50.00 dBm\n";

#[test]
fn wrong_calls_exit_2_failures_exit_1_and_no_file_is_harmed() {
    let folder = Folder::with_knn_model();
    let model = folder.read("model");
    folder.write("cut", &model[..model.len() / 2]);
    folder.write("mine.csv", "x,y,AP1\n1,2,-40\n");
    folder.write("typo.toml", "[knn]\nkk = 3");
    let files = || ["survey.csv", "model", "mine.csv"].map(|name| folder.read(name));
    let before = files();
    for (line, status, words) in [
        ("train survey.csv -o ./survey.csv", 2, "would be overwritten"),
        ("train survey.csv -o mine.csv", 2, "is not a model"),
        ("locate model survey.csv -o model", 2, "would be overwritten"),
        ("simulate -o mine.csv", 2, "not a simulated survey"),
        ("train mine.csv -o model", 1, "1 place"),
        ("train survey.csv -o model --config typo.toml", 1, "kk"),
        ("train survey.csv -o nowhere/model", 1, "cannot be written"),
        ("train survey.csv -o model --method magic", 2, "magic"),
        ("train survey.csv -o model --method paper --cuda", 1, "no CUDA support"),
        ("train ujiindoorloc:train -o model", 1, "ZOOMLOC_OFFLINE"),
        ("locate model survey.csv -o a.svg --plot a.svg", 2, "the same file"),
        ("locate cut survey.csv", 1, "cut: the file is cut short or corrupt"),
        ("locate survey.csv survey.csv", 1, "not a zoomloc model"),
        ("locate model absent.csv", 1, "absent.csv"),
        ("locate model survey.csv --coverage 90", 2, "coverage"),
        ("inspect survey.csv --columns x,z", 2, "`z` is not a role"),
        ("inspect survey.csv --plot map.gif", 2, ".svg, .png or .pdf"),
        ("record survey.csv --at 1,2", 1, "nothing to read"),
        ("record survey.csv", 2, "--at"),
        ("serve model --listen 0.0.0.0:0", 2, "token"),
    ] {
        folder.run(&format!("zoomloc {line}")).fails(status, words);
    }
    assert!(files() == before);
}

#[test]
fn a_killed_command_leaves_the_old_file_or_a_whole_new_one() {
    let folder = Folder::with_knn_model();
    let scan = "BSS 02:00:00:00:00:02(on wlan0)\n\tsignal: -50.00 dBm\nBSS 02:00:00:00:00:01(on wlan0)\n\tsignal: -60.00 dBm\n";
    let readings =
        || folder.run("zoomloc inspect survey.csv --json").json()["readings"].as_u64().unwrap();
    let mut before = readings();
    for turn in 0..24 {
        let model = folder.read("model");
        let line = [
            "zoomloc record survey.csv --at 1,2 --floor 0",
            "zoomloc train survey.csv -o model --method knn",
        ][turn % 2];
        let mut child = folder.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(scan.as_bytes()).ok();
        std::thread::sleep(Duration::from_micros(survey::mix(turn as u64) % 40_000));
        child.kill().unwrap();
        child.wait().unwrap();
        let after = readings();
        assert!([0, 2].contains(&(after - std::mem::replace(&mut before, after))));
        if folder.read("model") != model {
            folder.pipe(scan, "zoomloc locate model -").ok();
        }
    }
}

#[test]
fn a_survey_is_never_overwritten_whatever_its_name() {
    let folder = Folder::with_knn_model();
    folder.pipe(SCAN, "zoomloc record walk --at 1,2").ok();
    folder.run("zoomloc simulate -o mixed --scans 200").ok();
    folder.run("zoomloc simulate -o mixed --scans 300").ok();
    folder.pipe(SCAN, "zoomloc record mixed --at 1,2").ok();
    folder.write("needs-options", "0.5,0.5,-40\n");
    let files = || ["walk", "mixed", "needs-options"].map(|name| folder.read(name));
    let before = files();
    for name in ["walk", "mixed", "needs-options"] {
        for command in ["train survey.csv", "locate model survey.csv", "simulate"] {
            folder.run(&format!("zoomloc {command} -o {name}")).fails(2, "would be overwritten");
        }
    }
    assert!(files() == before);
    for format in ["", " --json", ""] {
        folder.run(&format!("zoomloc locate model survey.csv -o answers{format}")).ok();
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_files() {
    let folder = Folder::with_knn_model();
    let experiment = "title = ''\nkind = 'neighbours'\ndata.files = ['survey.csv']\nmeasure.k = ";
    folder.write("k.toml", format!("{experiment}2"));
    folder.run("xtask reproduce k.toml --out .").ok();
    // Its table fits on the disk, and the other files do not.
    folder.write("k.toml", format!("{experiment}3"));
    folder.write("scan", SCAN);
    let files = || {
        let count = |name| std::fs::read_dir(folder.path(name)).unwrap().count();
        let names = ["survey.csv", "model", "k/table.csv", "k/k.svg", "k/report.md"];
        (names.map(|name| folder.read(name)), count("k"))
    };
    let before = files();
    for (line, file) in [
        ("zoomloc train survey.csv -o model --method knn --seed 2", "model"),
        ("zoomloc record survey.csv --at 1,2 < scan", "survey.csv"),
        ("zoomloc simulate -o survey.csv", "survey.csv"),
        ("zoomloc heal model survey.csv -o k/healed", "healed"),
        ("zoomloc locate model survey.csv -o k/answers.json", "answers.json"),
        ("zoomloc evaluate model survey.csv --plot k/k.svg", "k.svg"),
        ("xtask reproduce k.toml --out .", "errors.csv"),
    ] {
        folder.run_on_full_disk(line).fails(1, &format!("{file}: File too large"));
    }
    assert!(files() == before);
}

#[cfg(unix)]
#[test]
fn a_model_is_no_more_readable_than_the_least_readable_of_its_surveys() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with_knn_model();
    let set = |name, mode| {
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap()
    };
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    folder.write("secret.csv", folder.read("survey.csv"));
    set("model", 0o644);
    for secret in [0o640, 0o600] {
        set("secret.csv", secret);
        folder.run("zoomloc train survey.csv secret.csv -o model --method knn").ok();
        assert_eq!(mode("model"), secret);
    }
    locator::Model::load(folder.path("model")).unwrap().save(folder.path("copy")).unwrap();
    assert_eq!(mode("copy"), 0o600);
}

#[test]
fn a_survey_that_begins_like_a_model_is_not_taken_for_one() {
    let folder = Folder::with_knn_model();
    folder.write("lines", r#"{"gps": {"a": 1}, "x": 0, "y": 0, "readings": {"AP1": -50}}"#);
    folder.run("zoomloc train survey.csv -o lines --method knn").fails(2, "not a model");
    assert_eq!(folder.run("zoomloc inspect lines --json").json()["scans"], 1);
}
