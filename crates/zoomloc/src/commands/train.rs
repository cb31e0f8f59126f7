use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use locator::{Backend, Method, Settings};
use survey::{Markers, Survey};

use crate::input::{ReadOptions, Sensing};
use crate::surroundings::Surroundings;
use crate::{about, guard, rooms};
use terminal::console::{note, printable, wrong_call};
use terminal::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// Files, `-`, or data sets such as ujiindoorloc:train
    #[arg(required = true, value_name = "SURVEY")]
    surveys: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    out: PathBuf,
    /// How to turn a scan into a position [default: zoom]
    #[arg(long, value_parser = PossibleValuesParser::new(Method::ALL.map(Method::name)).try_map(|name| name.parse::<Method>()))]
    method: Option<Method>,
    /// The source of all randomness [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A TOML file with a table of settings for the method: zoom, paper, dqn or knn
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Train on an NVIDIA GPU
    #[arg(long)]
    cuda: bool,
    #[command(flatten)]
    sensing: Sensing,
    #[command(flatten)]
    surroundings: Surroundings,
    #[command(flatten)]
    reading: ReadOptions,
}

fn announce(method: Method, survey: Survey) {
    let scans = survey.records.len();
    note(format_args!("training {} on {scans} scans {}", method.name(), about::extent(&survey)));
    let unnamed = survey.records.iter().filter(|record| record.level.floor.is_none()).count();
    if (1..scans).contains(&unnamed) {
        note(format_args!(
            "note: {unnamed} of them name no floor, and answers near them will have none"
        ));
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let pictures = self.surroundings.files();
        guard::output(
            &self.out,
            self.surveys
                .iter()
                .chain(&self.config)
                .chain(&self.sensing.motion)
                .chain(&pictures)
                .chain(self.reading.positions()),
        )?;
        guard::replaceable(&self.out, "a model", store::Archive::may_begin_with)?;
        for path in &self.surveys {
            if store::Archive::may_begin_with(&guard::start(path)?) {
                anyhow::bail!(
                    "{}: this is a model, not a survey\n  Give the survey that it was trained on.",
                    path.display()
                );
            }
        }
        let settings = self.settings()?;
        let markers =
            Markers { inherited: settings.missing, window: settings.window, ..Markers::default() };
        let table = self.reading.clone().following(markers).joined(&self.surveys)?;
        let table = self.sensing.attached(table)?;
        let survey = table.clone().into_survey_or_rooms()?;
        let plans = self.surroundings.plans(&survey)?;
        announce(settings.method, survey);
        let progress = Progress::new("training");
        let model = locator::train(table.recording, &settings, &|share| {
            progress.set(share);
            true
        });
        drop(progress);
        let names: Vec<String> =
            self.surveys.iter().map(|name| name.display().to_string()).collect();
        let sources = self.surveys.iter().chain(&pictures).chain(self.reading.positions());
        let mut model = model
            .with_context(|| names.join(", "))?
            .anchored(&self.surroundings.anchors)?
            .as_private_as(sources.map(|name| guard::file_of(name)));
        model.plans = plans;
        model.save(&self.out)?;
        if let Some(place) =
            about::on_earth(&model).filter(|_| !self.surroundings.anchors.is_empty())
        {
            note(format_args!("the anchors put it {place}"));
        }
        about::stride(&model).into_iter().for_each(note);
        model.report.findings.iter().for_each(|finding| note(format_args!("warning: {finding}")));
        let text = if self.json {
            serde_json::to_string(&about::ModelFacts::of(&model))?
        } else {
            let rooms = rooms::confusion(&model.report.held_out.rooms, model.survey());
            printable(format!("{}\n{rooms}wrote {}", about::held_out(&model), self.out.display()))
        };
        Ok(writeln!(std::io::stdout(), "{text}")?)
    }

    fn settings(&self) -> Result<Settings> {
        let read = |path: &PathBuf| {
            let name = || path.display().to_string();
            let text = std::fs::read_to_string(path).with_context(name)?;
            Settings::parse(&text).map_err(|error| anyhow!("{}: {error}", name()))
        };
        let mut settings = self.config.as_ref().map(read).transpose()?.unwrap_or_default();
        settings.method = self.method.unwrap_or(settings.method);
        settings.seed = self.seed.unwrap_or(settings.seed);
        let changes = |method| !settings.changed(method).is_empty();
        if Method::ALL.into_iter().any(changes) && !changes(settings.method) {
            note(format_args!(
                "note: the settings are for another method than {}; choose it with --method",
                settings.method.name()
            ));
        }
        if self.cuda {
            Backend::Cuda.check()?;
            if settings.method == Method::Knn {
                return Err(wrong_call(
                    "--cuda is for the methods that train a network, not for knn",
                ));
            }
            settings.zoom.backend = Backend::Cuda;
            settings.paper.learner.backend = Backend::Cuda;
            settings.dqn.learner.backend = Backend::Cuda;
        }
        Ok(settings)
    }
}
