use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use locator::agent::Schedule;
use runner::{Event, Experiment, Overrides, Runner, Shard, Width};
use terminal::console::{note, wrong_call};
use terminal::progress::{self, Progress};

use crate::{print, root};

/// The paper's figures and the experiments on its claims.
const ALL: [&str; 8] =
    ["fig5", "fig6", "fig7", "fig8", "splits", "resolution", "robustness", "search"];

#[derive(clap::Args)]
pub struct Args {
    /// An experiment in experiments/, a TOML file, or `all`
    #[arg(value_name = "NAME | FILE.toml | all")]
    experiment: String,
    /// Where each experiment gets its folder [default: results, or a subfolder named for the options]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// A smaller run, labelled so
    #[arg(long)]
    quick: bool,
    /// The first seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many seeds; more than one adds bands and intervals
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: Option<u64>,
    /// How playing and learning take turns; `online` is Algorithm 1 to the letter, and takes about 100 times as long
    #[arg(long, value_parser = PossibleValuesParser::new(["lockstep", "online"]).map(|name| if name == "online" { Schedule::Online } else { Schedule::Lockstep }))]
    schedule: Option<Schedule>,
    /// Train for this many iterations, whatever the file says. A finished shorter run is extended
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// Also write the training and test scans of each run, as surveys
    #[arg(long)]
    splits: bool,
    /// Also write each run's agent as a model. Calibrating one trains a second agent
    #[arg(long)]
    models: bool,
    /// The figures' width in a paper [default: column for one panel, page for more]
    #[arg(long, value_parser = PossibleValuesParser::new(["column", "page"]).map(|name| if name == "page" { Width::Page } else { Width::Column }))]
    width: Option<Width>,
    /// Put the experiment's title over its figure
    #[arg(long)]
    title: bool,
    /// Do only this share of the runs. A later call without it draws the figure
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Where to look for the data sets first. With it, missing data is an error
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The most work that a killed run loses
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    checkpoint: u64,
    /// Train the agent on an NVIDIA GPU
    #[arg(long)]
    cuda: bool,
}

/// The TOML files of a folder, in order.
pub fn experiments_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();
    Ok(files)
}

/// Shows a runner's notes and progress.
pub fn show_events() -> impl Fn(Event) + Sync {
    let progress = Progress::new("training");
    move |event| match event {
        Event::Note(text) => note(text),
        Event::Progress(share) => progress.set(share),
        Event::Figures(figures) => progress.say(figures),
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self {
            quick,
            seed,
            seeds,
            schedule,
            iterations,
            cuda,
            splits,
            models,
            width,
            title,
            ..
        } = self;
        if cuda {
            locator::Backend::Cuda.check()?;
        }
        let overrides = Overrides {
            quick,
            seed,
            seeds,
            schedule,
            iterations,
            cuda,
            splits,
            models,
            width,
            title,
        };
        let experiments = self
            .files()?
            .iter()
            .map(|file| Experiment::load(file, &overrides))
            .collect::<Result<Vec<_>, _>>()?;
        let results = Path::new("results");
        let runner = Runner {
            may_simulate: self.data.is_none(),
            library: progress::library(self.data),
            runs: self.out.as_deref().unwrap_or(results).join("runs"),
            out: self.out.unwrap_or_else(|| results.join(overrides.folder())),
            checkpoint_every: Duration::from_secs(self.checkpoint),
            events: &show_events(),
        };
        match self.shard {
            Some(shard) => Ok(runner.run_shard(&experiments, shard)?),
            None => runner
                .reproduce(&experiments)?
                .iter()
                .try_for_each(|finished| print(finished.folder.join("report.md").display())),
        }
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let folder = root().join("experiments");
        let named = |name: &str| folder.join(format!("{name}.toml"));
        match self.experiment.as_str() {
            "all" => Ok(ALL.map(named).into()),
            file if file.ends_with(".toml") => Ok(vec![file.into()]),
            name if named(name).is_file() => Ok(vec![named(name)]),
            name => {
                let known: Vec<_> = experiments_in(&folder)?
                    .iter()
                    .filter_map(|file| Some(file.file_stem()?.display().to_string()))
                    .collect();
                Err(wrong_call(format!(
                    "no experiment is called `{name}`\n  Give all, a .toml file, or one of: {}.",
                    known.join(", ")
                )))
            }
        }
    }
}
