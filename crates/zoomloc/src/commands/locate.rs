use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use locator::upkeep::{FEWEST_SCANS, Verdict};
use locator::{Belief, Fix, Model, Status, Trackers, Tracking};
use survey::{Label, Observation, Recording, Scan, Tags};

use super::Asking;
use crate::console::{note, wrong_call};
use crate::figures::{along, answers};
use crate::guard;
use crate::input::{ReadOptions, source};
use crate::rows::{Format, Rows};

/// Scans located at a time, so that output starts early and paths do not pile up.
const BATCH: usize = 4096;
/// Scans of a file that are enough to notice a stale survey by.
const DRIFT_SAMPLE: usize = 2000;
/// The most walks and devices that are followed at a time on a pipe.
const SEQUENCES: usize = 100_000;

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
        let inputs = || [&self.model, &self.scans].into_iter().chain(self.reading.positions());
        guard::plot(self.plot.as_ref(), inputs())?;
        let out = self.out.as_ref().filter(|out| *out != Path::new("-"));
        if let Some(out) = out {
            guard::output(out, inputs())?;
            guard::replaceable(out, "the output of `locate`", Rows::may_begin_with)?;
            if self.plot.as_ref() == Some(out) {
                return Err(wrong_call("--out and --plot name the same file"));
            }
        }
        let format = Format::of(out.map(PathBuf::as_path), self.json)?;
        let model = Model::load(&self.model)?;
        let reading = self.reading.following(model.markers());

        let (tracking, trackers) =
            (self.asking.tracking(), Trackers::<(Label, Label)>::new(SEQUENCES));
        let mut output = Output {
            model: &model,
            rows: Rows::new(&model, query, format)?,
            is_printed: out.is_none(),
            drawn: self.plot.is_some().then(Drawn::default),
        };
        // What waits for the end of the input. A line that could not be read is a scan that heard nothing.
        let (mut waiting, mut invalid, mut sample) = (Vec::new(), Vec::new(), None);
        reading.scans(&self.scans, |table| {
            let Ok(table) = table.inspect_err(|error| note(format_args!("warning: {error}")))
            else {
                invalid.push(waiting.len());
                if tracking == Tracking::Smooth {
                    waiting.push(Scan::default());
                    return Ok(());
                }
                return output.push(
                    &[Scan::default()],
                    vec![Fix { status: Status::Invalid, ..Fix::default() }],
                );
            };
            let input = &table.recording;
            let scans =
                model.scans(&input.access_points, input.scans()).context(table.name.clone())?;
            let known = model.access_points().len() as u32;
            if scans.len() > 1
                && scans.iter().flat_map(Scan::readings).all(|reading| reading.ap >= known)
            {
                note(format_args!(
                    "note: {}: no scan heard an access point that the model knows",
                    table.name
                ));
            }
            output.rows.begin(input)?;
            if scans.len() >= FEWEST_SCANS {
                let observations = input
                    .observations
                    .iter()
                    .step_by(scans.len().div_ceil(DRIFT_SAMPLE))
                    .cloned()
                    .collect();
                sample = Some(Recording {
                    access_points: input.access_points.clone(),
                    observations,
                    frame: input.frame,
                });
            }
            match (tracking, &scans[..]) {
                (Tracking::Off, _) => scans
                    .chunks(BATCH)
                    .try_for_each(|scans| output.push(scans, model.locate_all(scans, query)?)),
                (Tracking::Smooth, _) => {
                    waiting.extend(scans);
                    Ok(())
                }
                // A pipe gives its scans one at a time, and a file all at once.
                (Tracking::Track, [scan @ Scan { tags: Tags { device, walk, .. }, .. }]) => output
                    .push(
                        &scans,
                        vec![trackers.track(
                            &model,
                            (device.clone(), walk.clone()),
                            scan,
                            query,
                        )?],
                    ),
                (Tracking::Track, _) => {
                    output.push(&scans, model.locate_along(&scans, tracking, query)?)
                }
            }
        })?;
        if !waiting.is_empty() {
            let mut fixes = model.locate_along(&waiting, tracking, query)?;
            invalid.iter().for_each(|&line| fixes[line].status = Status::Invalid);
            output.push(&waiting, fixes)?;
        }
        output.rows.end()?;
        output.flush()?;
        if let Some(out) = out {
            store::replace(out, &output.rows.text).with_context(|| out.display().to_string())?;
        }
        if let Some((path, Drawn { scans, fixes, beliefs })) = self.plot.as_ref().zip(output.drawn)
        {
            let figure = if tracking == Tracking::Off && model.survey().has_positions() {
                answers::draw(&model, &fixes, &beliefs)
            } else {
                let known = truths(&model, &reading, &self.scans)
                    .filter(|known| known.len() == scans.len());
                along::draw(&model, &known.unwrap_or(scans), &fixes)
            };
            figure.on_plans(model.plans()).save(path)?;
        }
        if sample
            .and_then(|scans| model.drift(scans, &|_| {}).ok())
            .is_some_and(|drift| drift.verdict == Verdict::Stale)
        {
            let [model, scans] = [&self.model, &self.scans].map(|name| name.display());
            note(format_args!("note: the survey looks stale; see `zoomloc drift {model} {scans}`"));
        }
        ensure!(
            invalid.is_empty(),
            "{} line(s) could not be read, and have the status `invalid`",
            invalid.len()
        );
        Ok(())
    }
}

/// The scans with their true positions or rooms, if they are in a file that is a survey too.
fn truths(model: &Model, reading: &ReadOptions, name: &Path) -> Option<Vec<Observation>> {
    let table =
        name.is_file().then(|| ingest::read(&source(name), &reading.options().ok()?).ok())??;
    let survey = table.into_survey_or_rooms().ok()?.aligned_with(model.survey()).ok()?;
    Some(Recording::from(survey).observations)
}

/// Where the answers go.
struct Output<'a> {
    model: &'a Model,
    rows: Rows<'a>,
    is_printed: bool,
    drawn: Option<Drawn>,
}

/// What is kept for a figure.
#[derive(Default)]
struct Drawn {
    /// Their tags alone.
    scans: Vec<Observation>,
    fixes: Vec<Fix>,
    beliefs: Vec<Belief>,
}

impl Output<'_> {
    fn push(&mut self, scans: &[Scan], fixes: Vec<Fix>) -> Result<()> {
        for (scan, fix) in scans.iter().zip(fixes) {
            self.rows.push(&fix, &scan.tags)?;
            let Some(drawn) = &mut self.drawn else { continue };
            if drawn.beliefs.len() < answers::MOST_SEARCHES {
                drawn.beliefs.extend(self.model.belief(scan)?);
            }
            drawn.scans.push(Observation { scan: scan.with([]), ..Observation::default() });
            drawn.fixes.push(fix);
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        if self.is_printed {
            std::io::stdout().write_all(&std::mem::take(&mut self.rows.text))?;
        }
        Ok(())
    }
}
