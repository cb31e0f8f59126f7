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

#[test]
fn more_iterations_extend_a_finished_run_and_its_curves_can_be_read_meanwhile() {
    let folder = with_sweep();
    folder.run("xtask reproduce sweep.toml --out whole").ok();
    folder.run("xtask reproduce sweep.toml --out extended --iterations 25").ok();
    let short = folder.text("extended/sweep-simulated/curves.csv");
    let tested =
        |csv: &str| csv.lines().skip(1).filter(|line| line.rsplit(',').nth(2) != Some("")).count();
    assert!(
        short.lines().next().unwrap().ends_with("test_error,loss,mean_q")
            && tested(&short) == 3 * 3
    );

    // Only a run that goes on from these can have this mark in its first iteration.
    folder.run("xtask reproduce sweep.toml --out marked --iterations 25").ok();
    for file in
        std::fs::read_dir(folder.path("marked/runs")).unwrap().map(|file| file.unwrap().path())
    {
        let mut run = store::Archive::from_bytes(&std::fs::read(&file).unwrap(), "run").unwrap();
        let mut curve: serde_json::Value = run.get_json("curve").unwrap();
        curve[0]["greedy"]["steps"] = 777.into();
        run.put_json("curve", &curve);
        std::fs::write(file, run.to_bytes("run")).unwrap();
    }
    let mut child = folder
        .command("xtask reproduce sweep.toml --out marked --iterations 900000")
        .spawn()
        .unwrap();
    while !folder.text("marked/sweep-simulated/curves.csv").contains(",1,40,") {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(folder.text("marked/sweep-simulated/curves.csv").contains(",1,1,777.0"));

    folder.run("xtask reproduce sweep.toml --out extended").ok();
    let [whole, extended] =
        ["whole", "extended"].map(|out| folder.text(&format!("{out}/sweep-simulated/curves.csv")));
    assert!(whole == extended && tested(&whole) == 3 * 15);
}

#[test]
fn a_runs_model_answers_its_test_scans_as_the_run_did_under_their_own_names() {
    let folder = Folder::default();
    folder.run("zoomloc simulate -o plain.csv --scans 300").ok();
    // So weak a radio is raised for training. The model and the splits must take it as it was heard.
    let weaken = |line: &str| {
        let (rest, dbm) = line.rsplit_once(',').unwrap();
        dbm.parse::<f32>().map_or(format!("{line}\n"), |dbm| format!("s{rest},{}\n", dbm - 20.0))
    };
    folder.write("survey.csv", folder.text("plain.csv").lines().map(weaken).collect::<String>());
    let experiment = "title = 'Mine'\nkind = 'curves'\ndata.files = ['survey.csv']
        agent = { iterations = 20, learner.hidden = [16] }\nsweep.agent.env.moves = ['five', 'bisection-3d']";
    folder.write("mine.toml", experiment);
    let ended = folder.run("xtask reproduce mine.toml --models --splits --out out");
    assert!(ended.err.contains("floors, which are merged"), "{ended:?}");
    assert!(folder.text("out/mine/report.md").contains("on the right floor"));
    let survey = folder.text("survey.csv");
    assert!(folder.text("out/mine/splits/1/test.csv").lines().all(|line| survey.contains(line)));
    for (number, name) in [(1, "five"), (2, "bisection-3d")] {
        let model = format!("out/mine/models/{name}-1.model");
        folder
            .run(&format!("zoomloc locate {model} out/mine/splits/1/test.csv -o {name}.csv"))
            .ok();
        let scores =
            [format!("{name}.csv"), format!("out/mine/splits/1/{number}-{name}.series.csv")].map(
                |file| {
                    folder
                        .run(&format!("zoomloc score out/mine/splits/1/test.csv {file} --json"))
                        .json()["mean"]
                        .as_f64()
                },
            );
        assert!((scores[0].unwrap() - scores[1].unwrap()).abs() < 1e-3, "{scores:?}");
    }
    assert!(
        folder.text("out/mine/splits/1/2-bisection-3d.series.csv").starts_with("scan,x,y,floor")
    );

    // The next call keeps its own files up, and leaves the user's.
    let model = folder.read("out/mine/models/five-1.model");
    folder.write("out/mine/splits/1/3-mine.series.csv", "x,y");
    folder.write("mine.toml", experiment.replace(", 'bisection-3d'", ""));
    folder.run("xtask reproduce mine.toml --iterations 21 --out out").ok();
    assert!(folder.read("out/mine/models/five-1.model") != model);
    let files = [
        "models/bisection-3d-1.model",
        "splits/1/2-bisection-3d.series.csv",
        "splits/1/3-mine.series.csv",
    ];
    assert_eq!(files.map(|name| folder.path("out/mine").join(name).exists()), [false, false, true]);
}

#[test]
fn figures_fit_a_paper_and_a_sweep_has_one_of_its_own() {
    let folder = with_sweep();
    let figure = |options: &str, name: &str| {
        folder
            .run(format!("xtask reproduce sweep.toml --iterations 3 --out out {options}").trim())
            .ok();
        folder.text(&format!("out/sweep-simulated/{name}.svg"))
    };
    let page = figure("", "sweep");
    // 774 pixels in 516 points make text of 12 pixels one of 8 points.
    assert!(page.contains(r#"width="516pt""#) && page.contains(r#"viewBox="0 0 774 "#));
    assert!(page.split("font-size=").skip(1).all(|rest| rest.starts_with(r#""12""#)));
    assert!(!page.contains("A sweep") && page.contains(r#"stroke-dasharray="7 3""#));
    assert!(
        String::from_utf8_lossy(&folder.read("out/sweep-simulated/sweep.pdf"))
            .contains("[0 0 516 ")
    );
    let column = figure("--width column --title", "sweep");
    assert!(column.contains(r#"width="252pt""#) && column.contains("A sweep"));
    assert!(figure("", "sweep-sweep").contains("agent.env.scaling.alpha"));
}
