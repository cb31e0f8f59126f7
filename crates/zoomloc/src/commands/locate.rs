use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use locator::{Fix, Method, Model, Status};
use plot::{Figure, Ink, Mark};

use super::{Asking, floors_to_draw};
use crate::console::{note, wrong_call};
use crate::guard;
use crate::input::Reading;
use crate::rows::Rows;

/// Up to this many scans are drawn with their searches. More are drawn as dots.
const MOST_SEARCHES: usize = 6;
/// Scans located at a time, so that output starts early and paths do not pile up.
const BATCH: usize = 4096;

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
        let model = Model::load(&self.model)?;
        let reading = self.reading.like(&model);
        if query.resolution.is_some() && model.settings().method == Method::Knn {
            note("note: KNN has no search to stop, so --resolution changes nothing");
        }

        let (mut rows, mut drawn) = (Rows::new(self.json), Vec::new());
        let flush = |rows: &mut Rows| match out {
            None => Ok(std::io::stdout().write_all(&std::mem::take(&mut rows.text))?),
            Some(_) => anyhow::Ok(()),
        };
        reading.scans(&self.scans, |table| {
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
                drawn.extend(fixes.into_iter().filter(|_| self.plot.is_some()));
                flush(&mut rows)?;
            }
            if located == 0 && records.len() > 1 {
                note(format_args!(
                    "note: {}: no scan heard an access point that the model knows",
                    table.name
                ));
            }
            flush(&mut rows)
        })?;
        if let Some(out) = out {
            store::replace(out, &rows.text).with_context(|| out.display().to_string())?;
        }
        self.plot.iter().try_for_each(|path| draw(&model, &drawn, path))
    }
}

fn draw(model: &Model, fixes: &[Fix], path: &Path) -> Result<()> {
    let survey = model.survey();
    let located: Vec<_> = (1..).zip(fixes).filter(|(_, fix)| fix.position.is_some()).collect();
    let figure = if (1..=MOST_SEARCHES).contains(&located.len()) {
        let panel = |(row, fix): (usize, &Fix)| {
            let circle = fix
                .position
                .zip(fix.radius)
                .map(|(centre, radius)| Mark::circle("radius", Ink::Series(1), centre, radius));
            plot::search_map(survey, &fix.level, &fix.windows, None)
                .with_all(circle)
                .titled(format!("Row {row}: {}", fix.level))
        };
        Figure::new("The search", 3, located.into_iter().map(panel).collect())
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
