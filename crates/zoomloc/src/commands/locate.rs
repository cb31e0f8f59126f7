use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use locator::{Belief, Fix, Model, Status};
use plot::{Figure, Ink, Mark, Panel};
use survey::{Tags, Window};

use super::{Asking, floors_to_draw, percent};
use crate::console::{note, wrong_call};
use crate::guard;
use crate::input::Reading;
use crate::rows::{Format, Rows};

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
    /// Draw the answers, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Write the rows to a file, as its name says: .csv, .tsv, .json, .jsonl or .geojson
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
        let format = Format::of(out.map(PathBuf::as_path), self.json)?;
        let model = Model::load(&self.model)?;
        let reading = self.reading.following(model.markers());

        let mut rows = Rows::new(&model, query, format)?;
        let (mut drawn, mut beliefs, mut invalid) = (Vec::new(), Vec::new(), 0);
        let flush = |rows: &mut Rows| match out {
            None => Ok(std::io::stdout().write_all(&std::mem::take(&mut rows.text))?),
            Some(_) => anyhow::Ok(()),
        };
        reading.scans(&self.scans, |table| {
            let Ok(table) = table.inspect_err(|error| note(format_args!("warning: {error}")))
            else {
                invalid += 1;
                rows.push(&Fix { status: Status::Invalid, ..Fix::default() }, &Tags::default())?;
                return flush(&mut rows);
            };
            let input = &table.recording;
            let scans =
                model.scans(&input.access_points, input.scans()).context(table.name.clone())?;
            rows.begin(input)?;
            let mut located = 0;
            for scans in scans.chunks(BATCH) {
                let fixes = model.locate_all(scans, query)?;
                for (scan, fix) in scans.iter().zip(&fixes) {
                    rows.push(fix, &scan.tags)?;
                    if self.plot.is_some() && beliefs.len() < MOST_SEARCHES {
                        beliefs.extend(model.belief(scan)?);
                    }
                }
                located += fixes.iter().filter(|fix| fix.position.is_some()).count();
                drawn.extend(fixes.into_iter().filter(|_| self.plot.is_some()));
                flush(&mut rows)?;
            }
            if located == 0 && scans.len() > 1 {
                note(format_args!(
                    "note: {}: no scan heard an access point that the model knows",
                    table.name
                ));
            }
            flush(&mut rows)
        })?;
        rows.end()?;
        flush(&mut rows)?;
        if let Some(out) = out {
            store::replace(out, &rows.text).with_context(|| out.display().to_string())?;
        }
        self.plot.iter().try_for_each(|path| draw(&model, &drawn, &beliefs, path))?;
        ensure!(invalid == 0, "{invalid} line(s) could not be read, and have the status `invalid`");
        Ok(())
    }
}

/// `beliefs` are those of the first few scans that were given a position.
fn draw(model: &Model, fixes: &[Fix], beliefs: &[Belief], path: &Path) -> Result<()> {
    let survey = model.survey();
    let located: Vec<_> = (1..).zip(fixes).filter(|(_, fix)| fix.position.is_some()).collect();
    let figure = if (1..=MOST_SEARCHES).contains(&located.len()) {
        let panels = located
            .into_iter()
            .zip(beliefs)
            .flat_map(|((row, fix), belief)| search(model, row, fix, belief));
        Figure::new("The belief, and the search through it", 2, panels.collect())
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

/// One scan's search over the whole site, and from the last window that is wider than its radius.
fn search(model: &Model, row: usize, fix: &Fix, belief: &Belief) -> [Panel; 2] {
    let windows: Vec<Window> = fix.windows.iter().map(|step| step.window).collect();
    let (centre, radius) = fix.position.zip(fix.radius).unwrap_or_default();
    let close = windows
        .iter()
        .rposition(|window| window.radius - window.radius_to(centre) >= radius)
        .unwrap_or(0);
    let panel = |from: usize| {
        plot::search_map(model.survey(), &fix.level, &windows[from..], Some(belief), None)
            .with(Mark::circle("radius", Ink::Series(3), centre, radius))
    };
    let floor = fix.floor_probability.map(|p| format!(": {} ({})", fix.level, percent(Some(p))));
    let inside = percent(Some(fix.windows[close].probability));
    [
        panel(0).titled(format!("Row {row}{}", floor.unwrap_or_default())),
        panel(close).titled(format!("After {close} move(s), the window holds it at {inside}")),
    ]
}
