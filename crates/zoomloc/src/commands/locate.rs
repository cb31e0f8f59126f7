use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use locator::upkeep::{FEWEST_SCANS, Verdict};
use locator::{Model, Tracking};
use plot::Figure;
use survey::{Observation, Recording};
use terminal::console::{note, wrong_call};

use super::Asking;
use crate::answers::{Answers, Drawn};
use crate::input::{ReadOptions, source, with_steps};
use crate::rows::{Format, Rows};
use crate::{figures, guard};

/// Scans of a file that are enough to notice a stale survey by.
const DRIFT_SAMPLE: usize = 2000;
/// Scans that are enough to miss a transmitter by that every scan should hear.
const FEWEST_TO_MISS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train`
    model: PathBuf,
    /// A table, JSON Lines or a scanner's output: a file, `-`, or a data set
    scans: PathBuf,
    /// Print JSON Lines, not CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    asking: Asking,
    /// Draw the answers, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Write the rows to a file, as its name says: .csv, .tsv, .json, .jsonl or .geojson
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let query = self.asking.query()?;
        let tracking = self.asking.tracking();
        let out = self.checked_output()?;
        let format = Format::of(out, self.json)?;
        let model = Model::load(&self.model)?;
        let reading = self.reading.clone().following(model.runtime.conventions.markers());

        let mut answers = Answers::new(&model, Rows::new(&model, query, format)?, tracking, query);
        answers.is_printed = out.is_none();
        answers.drawn = self.plot.is_some().then(Drawn::default);
        let mut motion = self.asking.sensing.read()?;
        let mut sample = None;
        reading.scans(&self.scans, |table| match table {
            Ok(table) => {
                let table = with_steps(table, motion.as_mut())?;
                sample = drift_sample(&table.recording).or(sample.take());
                answers.add(&table)
            }
            Err(error) => {
                note(format_args!("warning: {error}"));
                answers.add_unreadable()
            }
        })?;
        answers.end()?;

        let readers = guard::readers(self.inputs());
        if let Some(out) = out {
            store::replace_for(out, &readers, &answers.rows.text)
                .with_context(|| out.display().to_string())?;
        }
        if let Some((path, drawn)) = self.plot.as_ref().zip(answers.drawn) {
            self.draw(&model, &reading, drawn).on_plans(&model.plans).save_for(path, &readers)?;
        }
        if let Some(name) = sample.as_ref().and_then(|scans| silent(&model, scans)) {
            note(format_args!(
                "note: {name} was heard all over the survey, and by none of these scans; they are answered without it"
            ));
        }
        let sample = sample.filter(|scans| scans.observations.len() >= FEWEST_SCANS);
        let drift = sample.and_then(|scans| model.drift(scans, &|_| {}).ok());
        if drift.is_some_and(|drift| drift.verdict == Verdict::Stale) {
            let [model, scans] = [&self.model, &self.scans].map(|name| name.display());
            note(format_args!("note: the survey looks stale; see `zoomloc drift {model} {scans}`"));
        }
        let unreadable = answers.unreadable.len();
        ensure!(
            unreadable == 0,
            "{unreadable} line(s) could not be read, and have the status `invalid`"
        );
        Ok(())
    }

    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let others = self.reading.positions().into_iter().chain(&self.asking.sensing.motion);
        [&self.model, &self.scans].into_iter().chain(others)
    }

    /// The file for the rows, unless they are printed. Fails if it or the figure would overwrite what must stay.
    fn checked_output(&self) -> Result<Option<&Path>> {
        guard::plot(self.plot.as_ref(), self.inputs())?;
        let Some(out) = self.out.as_deref().filter(|&out| out != "-") else { return Ok(None) };
        guard::output(out, self.inputs())?;
        guard::replaceable(out, "the output of `locate`", Rows::may_begin_with)?;
        if self.plot == self.out {
            return Err(wrong_call("--out and --plot name the same file"));
        }
        Ok(Some(out))
    }

    fn draw(
        &self,
        model: &Model,
        reading: &ReadOptions,
        Drawn { scans, fixes, beliefs }: Drawn,
    ) -> Figure {
        if self.asking.tracking() == Tracking::Off && model.runtime.layout().has_positions() {
            return figures::answers::draw(model, &fixes, &beliefs);
        }
        let known = truths(model, reading, &self.scans).filter(|known| known.len() == scans.len());
        figures::along::draw(model, &known.unwrap_or(scans), &fixes)
    }
}

/// A transmitter that should be in all of the `scans`, and is in none.
fn silent<'a>(model: &'a Model, scans: &Recording) -> Option<&'a str> {
    let named = scans.scans().flat_map(|scan| scans.access_points.named(scan));
    let names = &model.runtime.conventions.access_points;
    let heard: HashSet<u32> = named.filter_map(|(name, _)| names.find(name)).collect();
    let silent = model.runtime.predictor.silent(|ap| heard.contains(&ap));
    names.names().get(*silent.first()? as usize).map(String::as_str)
}

/// Enough of an `input` to notice a change by, if it has enough.
fn drift_sample(input: &Recording) -> Option<Recording> {
    let scans = input.observations.len();
    (scans >= FEWEST_TO_MISS).then(|| Recording {
        access_points: input.access_points.clone(),
        observations: input
            .observations
            .iter()
            .step_by(scans.div_ceil(DRIFT_SAMPLE))
            .cloned()
            .collect(),
        ..*input
    })
}

/// The scans with their true positions or rooms, if they are in a file that is a survey too.
fn truths(model: &Model, reading: &ReadOptions, name: &Path) -> Option<Vec<Observation>> {
    let table =
        name.is_file().then(|| ingest::read(&source(name), &reading.options().ok()?).ok())??;
    let survey = table.into_survey_or_rooms().ok()?.aligned_with(model.survey()).ok()?;
    Some(Recording::from(survey).observations)
}
