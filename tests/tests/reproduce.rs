//! `cargo xtask reproduce`, with no data and no network.

use std::time::Duration;

use zoomloc_tests::Folder;

const SWEEP: &str = "title = 'A sweep'
kind = 'curves'
data = { set = 'ujiindoorloc', building = 1, floor = 1, most_scans = 200 }
agent = { iterations = 150, learner = { hidden = [32] } }
sweep = { 'agent.env.scaling.alpha' = [0.5, 0.55, 0.6] }
";

fn with_sweep() -> Folder {
    let folder = Folder::default();
    folder.write("sweep.toml", SWEEP);
    folder
}

/// The figure, the curves and every stored run.
fn results(folder: &Folder, out: &str) -> Vec<Vec<u8>> {
    let runs =
        std::fs::read_dir(folder.path(out).join("runs")).unwrap().map(|file| file.unwrap().path());
    let mut files: Vec<_> =
        runs.filter(|file| file.extension().is_some_and(|e| e != "part")).collect();
    files.sort();
    files.extend(
        ["curves.csv", "sweep.svg"].map(|name| folder.path(out).join("sweep-simulated").join(name)),
    );
    files.iter().map(|file| std::fs::read(file).unwrap()).collect()
}

#[test]
fn without_data_fig5_runs_on_the_simulated_building_and_says_so() {
    let folder = Folder::default();
    let ended = folder.run("xtask reproduce fig5 --quick --iterations 2");
    assert!(
        ended.err.contains("archive.ics.uci.edu") && ended.err.contains("simulated building"),
        "{ended:?}"
    );
    let read =
        |name: &str| folder.text(&format!("results/quick-iterations-2/fig5-simulated/{name}"));
    assert!(read("fig5.svg").contains("lockstep schedule, quick run, simulated"));
    assert!(read("report.md").contains("no verdict") && !read("report.md").contains("Holds"));
    assert!(read("curves.csv").starts_with("series,seed,iteration,steps,reward,iow,error,"));
    assert_eq!(
        read("curves.csv").lines().map(|line| line.split(',').next().unwrap()).collect::<Vec<_>>()
            [1..],
        ["hard", "hard", "soft", "soft", "adaptive", "adaptive"]
    );
}

#[test]
fn missing_data_is_a_failure_wherever_it_was_asked_for() {
    let folder = Folder::default();
    for line in [
        "xtask reproduce fig5 --data here",
        "xtask reproduce unfamiliar",
        "xtask check",
        "xtask data",
    ] {
        folder.run(line).fails(1, "trainingData.csv was not found");
    }
    folder.run("xtask reproduce fig9").fails(2, "fig5");
    folder.run("xtask reproduce fig5 --shard 3/2").fails(2, "K/N");
    folder.run("xtask reproduce fig5 --cuda").fails(1, "no CUDA support");
}

#[test]
fn two_shards_at_once_give_what_one_process_gives_on_one_thread() {
    let folder = with_sweep();
    assert!(
        folder
            .command("xtask reproduce sweep.toml --out whole")
            .env("RAYON_NUM_THREADS", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    let shards = [1, 2].map(|k| {
        folder
            .command(&format!("xtask reproduce sweep.toml --out shared --shard {k}/2"))
            .spawn()
            .unwrap()
    });
    assert!(shards.into_iter().all(|shard| shard.wait_with_output().unwrap().status.success()));
    assert!(
        folder
            .run("xtask reproduce sweep.toml --out shared")
            .err
            .contains("runs to do: 0; finished before: 3")
    );
    assert!(results(&folder, "whole") == results(&folder, "shared"));
}

#[test]
fn a_killed_run_resumes_to_the_same_bytes() {
    let folder = with_sweep();
    folder.run("xtask reproduce sweep.toml --out whole").ok();
    let checkpoints = || {
        let files = std::fs::read_dir(folder.path("killed/runs"))
            .into_iter()
            .flatten()
            .map(|file| file.unwrap().path());
        files
            .filter(|file| file.extension().is_some_and(|e| e == "checkpoint"))
            .map(std::fs::read)
            .filter_map(Result::ok)
            .collect::<Vec<_>>()
    };
    for _ in 0..3 {
        let before = checkpoints();
        let mut child = folder
            .command("xtask reproduce sweep.toml --out killed --checkpoint 0")
            .spawn()
            .unwrap();
        while checkpoints() == before {
            assert!(child.try_wait().unwrap().is_none(), "it ended without a checkpoint");
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    folder.run("xtask reproduce sweep.toml --out killed").ok();
    assert!(results(&folder, "whole") == results(&folder, "killed"));
}

#[test]
fn survey_files_are_read_and_checked_as_by_the_command() {
    let folder = Folder::default();
    let rows: String = (0..9).map(|x| format!("{x},0,a,-4{x},ND\n")).collect();
    folder.write("survey", format!("a,b,note,AP1,AP2\n{rows}"));
    let data = "{ files = ['survey'], reading = { map = 'x=a,y=b', missing = 'ND' } }";
    folder.write("k.toml", format!("title = ''\nkind = 'neighbours'\ndata = {data}"));
    let ended = folder.run("xtask reproduce k.toml");
    assert!(ended.status == 0 && ended.err.contains("not read: `note`"), "{ended:?}");
    folder.write("survey", folder.text("survey") + "900,0,a,-50,ND\n");
    folder.run("xtask reproduce k.toml").fails(1, "mistyped");
}

#[test]
fn sites_takes_any_folder_of_sites() {
    let folder = Folder::default();
    for site in ["mall", "home"] {
        std::fs::create_dir_all(folder.path(format!("mine/{site}"))).unwrap();
    }
    for (seed, part) in ["train", "test", "before"].into_iter().enumerate() {
        folder
            .run(&format!(
                "zoomloc simulate -o mine/mall/{part}.csv --walks --scans 300 --seed {seed}"
            ))
            .ok();
        folder
            .write(&format!("mine/home/{part}.csv"), "room,AP1,AP2\nhall,-40,-70\nstudy,-70,-40\n");
    }
    folder.run("xtask reproduce sites --quick --data mine --out out").ok();
    let report = folder.text("out/sites/report.md");
    assert!(
        report.contains("| mall, before |") && report.contains("home, which has no positions"),
        "{report}"
    );
    assert!(folder.read("out/sites/reliability.png").starts_with(b"\x89PNG"));

    folder.run("zoomloc train mine/mall/train.csv -o model --method knn").ok();
    let mean = folder.run("zoomloc evaluate model mine/mall/test.csv --json").json()["mean"]
        .as_f64()
        .unwrap();
    assert!(folder.text("out/sites/table.csv").contains(&format!("mall,knn,1,300,{mean:.5}")));
    folder.run("xtask reproduce sites --data mine/mall").fails(1, "no folder of sites");
}

#[test]
fn a_series_is_the_method_that_it_names_on_the_splits_that_are_written() {
    let folder = Folder::default();
    let series = "[{ name = 'agent' }, { name = 'knn', locator.method = 'knn' }]";
    let data = "{ set = 'simulated', floor = 1, split = 'places' }";
    folder.write("c.toml", format!("title = ''\nkind = 'cdf'\ndata = {data}\nseries = {series}"));
    folder.run("xtask reproduce c.toml --iterations 1 --seeds 2 --splits --out .").ok();
    let errors = folder.text("c-simulated/errors.csv");
    let report = folder.text("c-simulated/report.md");
    for seed in [1, 2] {
        let split = format!("c-simulated/splits/{seed}");
        folder.run(&format!("zoomloc train {split}/train.csv -o model --method knn")).ok();
        let own = errors
            .lines()
            .filter(|line| line.starts_with("series") || line.starts_with(&format!("knn,{seed},")));
        folder.write("own", own.clone().collect::<Vec<_>>().join("\n"));
        let listed =
            survey::mean(own.filter_map(|line| line.rsplit(',').next()?.parse().ok())).unwrap();
        for line in [
            format!("evaluate model {split}/test.csv"),
            format!("score {split}/test.csv own"),
            format!("score {split}/test.csv {split}/2-knn.series.csv"),
        ] {
            let mean =
                folder.run(&format!("zoomloc {line} --json")).json()["mean"].as_f64().unwrap();
            assert!((mean - listed).abs() < 1e-4, "{line}: {mean} against {listed}");
        }
        assert!(report.contains(&format!("held-out places | {seed} |")));
    }

    // A later call leaves no split that it did not use, and nothing of the user's is lost.
    let test = "c-simulated/splits/1/test.csv";
    let mine = "c-simulated/splits/2/mine.csv";
    let before = folder.read(test);
    folder.write(mine, "x,y");
    folder.write("c.toml", folder.text("c.toml").replace("places", "random"));
    folder.run("xtask reproduce c.toml --iterations 1 --out .").ok();
    assert!(folder.read(test) != before && folder.text(mine) == "x,y");
    assert!(!folder.path("c-simulated/splits/2/test.csv").exists());
}

#[test]
fn series_are_compared_with_the_first_seed_by_seed() {
    let folder = Folder::default();
    let series = "[{ name = 'a' }, { name = 'τ = 1', agent.noise = 2.0, agent.iterations = 3 }]";
    let small = "data = { set = 'simulated', most_scans = 60 }\nagent.learner.hidden = [8]\nquick.agent.iterations = 2";
    folder.write("c.toml", format!("title = ''\nkind = 'curves'\n{small}\nseries = {series}"));
    let ended = folder.run("xtask reproduce c.toml --quick --seeds 2 --out .");
    assert!(ended.err.contains("the same `agent.iterations`"), "{ended:?}");

    let errors = folder.text("c-simulated/errors.csv");
    let [first, second] = [1, 2].map(|seed| {
        let mean = |name: &str| {
            let own = errors.lines().filter(|line| line.starts_with(&format!("{name},{seed},")));
            survey::mean(own.map(|line| line.rsplit(',').next().unwrap().parse().unwrap())).unwrap()
        };
        mean("τ = 1") - mean("a")
    });
    // Student's t for one degree of freedom.
    let cell = format!(
        "& {:.2} $\\pm$ {:.2} ",
        (first + second) / 2.0,
        12.71 * (first - second).abs() / 2.0
    );
    let table = folder.text("c-simulated/table.tex");
    assert!(
        table.lines().any(|line| line.starts_with("$\\tau$ = 1") && line.contains(&cell)),
        "{cell}: {table}"
    );
}
