use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use locator::{Fix, Method, Model, Query, Status};
use plot::{Figure, Ink, Mark};
use serde_json::{Map, Value, json};
use survey::{Label, Record, Tags};

use super::floors_to_draw;
use crate::console::{note, wrong_call};
use crate::input::Reading;

/// Up to this many scans are drawn with their searches. More are drawn as dots.
const MOST_SEARCHES: usize = 6;
/// Scans located at a time, so that output starts early and paths do not pile up.
const BATCH: usize = 4096;
const ECHOED: [(&str, Tag); 3] =
    [("scan", |tags| &tags.scan), ("device", |tags| &tags.device), ("time", |tags| &tags.time)];

type Tag = fn(&Tags) -> &Label;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train`
    model: PathBuf,
    /// A table, JSON Lines or a scanner's output: a file, `-`, or a data set
    scans: PathBuf,
    /// Print JSON Lines, not CSV
    #[arg(long)]
    json: bool,
    /// The probability with which the radius holds the true position
    #[arg(long, default_value_t = 0.9, value_name = "P", allow_negative_numbers = true)]
    coverage: f64,
    /// Stop the search at windows of this radius
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    resolution: Option<f64>,
    /// Draw the answers, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Write the rows to a file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let query = Query { coverage: self.coverage, resolution: self.resolution };
        query.validate().map_err(wrong_call)?;
        self.reading.guard_plot(self.plot.as_ref(), [&self.model, &self.scans])?;
        self.out.iter().try_for_each(|out| self.reading.guard(out, [&self.model, &self.scans]))?;
        let model = Model::load(&self.model)?;
        if self.resolution.is_some() && model.settings().method == Method::Knn {
            note("note: KNN has no search to stop, so --resolution changes nothing");
        }

        let (mut rows, mut drawn) =
            (Rows { json: self.json, keys: Vec::new(), text: Vec::new() }, Vec::new());
        self.reading.scans(&self.scans, |table| {
            let (records, scans) =
                (&table.survey.records, model.scans(&table.survey).context(table.name.clone())?);
            rows.begin(&model, records)?;
            let mut located = 0;
            for (records, scans) in records.chunks(BATCH).zip(scans.chunks(BATCH)) {
                let fixes = model.locate_all(scans, query)?;
                records
                    .iter()
                    .zip(&fixes)
                    .try_for_each(|(record, fix)| rows.push(model.row(fix), &record.tags))?;
                located += fixes.iter().filter(|fix| fix.position.is_some()).count();
                drawn.extend(
                    fixes.into_iter().filter(|fix| self.plot.is_some() && fix.position.is_some()),
                );
                self.flush(&mut rows)?;
            }
            if located == 0 && records.len() > 1 {
                note(format_args!(
                    "note: {}: no scan heard an access point that the model knows",
                    table.name
                ));
            }
            self.flush(&mut rows)
        })?;
        if let Some(out) = &self.out {
            store::replace(out, &rows.text).with_context(|| out.display().to_string())?;
        }
        self.plot.iter().try_for_each(|path| draw(&model, &drawn, path))
    }

    fn flush(&self, rows: &mut Rows) -> Result<()> {
        if self.out.is_none() {
            std::io::stdout().write_all(&std::mem::take(&mut rows.text))?;
        }
        Ok(())
    }
}

/// The output so far.
struct Rows {
    json: bool,
    /// The columns, which the first table decides.
    keys: Vec<String>,
    text: Vec<u8>,
}

impl Rows {
    fn begin(&mut self, model: &Model, records: &[Record]) -> Result<()> {
        if self.keys.is_empty() {
            let echoed = ECHOED
                .iter()
                .filter(|(_, tag)| records.iter().any(|record| tag(&record.tags).is_some()));
            self.keys = model
                .row(&Fix::default())
                .keys()
                .cloned()
                .chain(echoed.map(|(key, _)| key.to_string()))
                .collect();
            if !self.json {
                writeln!(self.text, "{}", self.keys.join(","))?;
            }
        }
        Ok(())
    }

    fn push(&mut self, mut row: Map<String, Value>, tags: &Tags) -> Result<()> {
        for (key, tag) in ECHOED {
            if tag(tags).is_some() || self.keys.iter().any(|known| known == key) {
                row.insert(key.into(), json!(tag(tags).as_deref()));
            }
        }
        if self.json {
            return Ok(writeln!(self.text, "{}", Value::Object(row))?);
        }
        let cell = |key: &String| match &row[key] {
            Value::Null => String::new(),
            Value::String(text) => store::spreadsheet_text(text).into_owned(),
            number => number.to_string(),
        };
        let mut csv = csv::WriterBuilder::new().buffer_capacity(256).from_writer(&mut self.text);
        csv.write_record(self.keys.iter().map(cell))?;
        Ok(csv.flush()?)
    }
}

fn draw(model: &Model, fixes: &[Fix], path: &Path) -> Result<()> {
    let survey = model.survey();
    let figure = if (1..=MOST_SEARCHES).contains(&fixes.len()) {
        let panel = |fix: &Fix| {
            let circle = fix
                .position
                .zip(fix.radius)
                .map(|(centre, radius)| Mark::circle("radius", Ink::Series(1), centre, radius));
            plot::search_map(survey, &fix.level, &fix.windows, None)
                .with_all(circle)
                .titled(fix.level.to_string())
        };
        Figure::new("The search", 3, fixes.iter().map(panel).collect())
    } else {
        let levels = floors_to_draw(survey.levels());
        let answers: Vec<_> =
            fixes.iter().filter_map(|fix| Some((fix.level.clone(), fix.position?))).collect();
        let panels = plot::floor_maps(survey, &levels, Ink::Faint, &answers)
            .into_iter()
            .zip(&levels)
            .map(|(panel, level)| {
                panel.with_all([("ok", Status::Ok, 0), ("unfamiliar", Status::Unfamiliar, 1)].map(
                    |(name, status, series)| {
                        let here =
                            fixes.iter().filter(|fix| fix.level == *level && fix.status == status);
                        Mark::dots(
                            name,
                            Ink::Series(series),
                            2.5,
                            here.filter_map(|fix| fix.position),
                        )
                    },
                ))
            });
        Figure::new("Located scans", 3, panels.collect())
    };
    Ok(figure.save(path)?)
}
