use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use locator::{Evaluation, Model, Query, Summary};
use plot::{Figure, Ink, Mark, Panel};
use survey::{Point, Score, Survey};

use super::{Asking, floors_to_draw, length, percent};
use crate::console::{note, table};
use crate::guard;
use crate::input::Reading;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train`
    model: PathBuf,
    /// Scans with positions that the model was not trained on: a file, `-`, or a data set
    survey: PathBuf,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    asking: Asking,
    /// Draw the CDF and a map of the errors, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

/// Locates the scans of a test survey, and says what would make its figures mislead.
pub fn evaluate(model: &Model, reading: &Reading, name: &Path, query: Query) -> Result<Evaluation> {
    let evaluation = model
        .evaluate(reading.table(name)?.into_survey()?, query)
        .with_context(|| name.display().to_string())?;
    if evaluation.in_training > 0 {
        let (seen, scans) = (evaluation.in_training, evaluation.fixes.len());
        note(format_args!(
            "warning: {seen} of these {scans} scans were in the training data, so the errors look smaller than they will be"
        ));
    }
    warn_of_strangers(model.survey(), &evaluation.survey);
    Ok(evaluation)
}

/// Positions and floors that no answer can match are more often mistakes in the test file.
fn warn_of_strangers(trained: &Survey, test: &Survey) {
    let site = trained.bounds().map(|bounds| bounds.window(0.0));
    let is_far =
        |&point: &Point| site.is_some_and(|site| site.radius_to(point) > 3.0 * site.radius);
    let far: Vec<Point> = test.positions().into_iter().filter(is_far).collect();
    if let Some(Point { x, y }) = far.first() {
        note(format_args!(
            "warning: {} of these scans lie far outside the survey, the first at {x:.1}, {y:.1}; check their positions and units",
            far.len()
        ));
    }
    let floors = |survey: &Survey| -> BTreeSet<_> {
        survey.levels().into_iter().filter_map(|level| level.floor).collect()
    };
    let known = floors(trained);
    if let Some(floor) = floors(test).difference(&known).next().filter(|_| !known.is_empty()) {
        note(format_args!("warning: the model has no floor called {floor}"));
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let query = self.asking.query()?;
        let inputs = || [&self.model, &self.survey].into_iter().chain(self.reading.positions());
        guard::plot(self.plot.as_ref(), inputs())?;
        let model = Model::load(&self.model)?;
        let reading = self.reading.following(model.markers());
        let evaluation = evaluate(&model, &reading, &self.survey, query)?;

        if let Some(path) = &self.plot {
            draw(&model, &evaluation).save(path)?;
        }
        let text = if self.json {
            format!("{}\n", evaluation.to_json())
        } else {
            describe(&evaluation, query)
        };
        Ok(std::io::stdout().write_all(text.as_bytes())?)
    }
}

/// A table with a row for each name, without the columns that apply to none.
pub fn figures(named: impl IntoIterator<Item = (String, Summary)>) -> String {
    let header = [
        "", "scans", "mean", "median", "p75", "p95", "evaal", "floor", "building", "room",
        "covered", "radius",
    ];
    let mut rows = vec![header.map(String::from).to_vec()];
    for (name, s) in named {
        let errors = [s.mean, s.median, s.p75, s.p95, s.evaal].map(length);
        let shares = [s.floor_hit, s.building_hit, s.room_hit, s.coverage].map(percent);
        rows.push(
            [&[name, s.scans.to_string()][..], &errors, &shares, &[length(s.mean_radius)]].concat(),
        );
    }
    for column in (1..header.len()).rev() {
        if rows[1..].iter().all(|row| row[column] == "-") {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    table(&rows)
}

/// The distribution of each named set of errors.
pub fn cdf(scores: &[(&str, Score)], unit: &str) -> Panel {
    let widest = scores.iter().filter_map(|(_, score)| score.quantile(0.99)).fold(0.0, f64::max);
    Panel::new(&format!("error ({unit})"), "share of scans")
        .y_range(0.0, 1.0)
        .x_range(0.0, if widest > 0.0 { 1.05 * widest } else { 1.0 })
        .with_all(
            (0..)
                .zip(scores)
                .map(|(series, (name, score))| Mark::cdf(name, series, score.errors())),
        )
}

fn describe(evaluation: &Evaluation, query: Query) -> String {
    let (all, unit) = (evaluation.summary(|_| true), evaluation.survey.frame.unit());
    let groups = [evaluation.by_floor(), evaluation.by_device()];
    let groups = groups.into_iter().filter(|groups| groups.len() > 1).flatten();
    let figures = figures([("all".into(), all.clone())].into_iter().chain(groups));
    let (silent, asked) = (all.scans - all.located, percent(Some(query.coverage)));
    let statuses = format!(
        "Unfamiliar scans: {}. Scans that heard no known access point: {silent}.",
        all.unfamiliar
    );
    let is_checked = all.floor_hit.is_some() && evaluation.survey.levels().len() > 1;
    let floors = all
        .floor_probability
        .filter(|_| is_checked)
        .map(|p| format!(" The floor was said to be right at {}.", percent(Some(p))));
    let floors = floors.unwrap_or_default();
    format!(
        "{figures}\nErrors and radii are in {unit}; the radius is to cover {asked}.{floors}\n{statuses}\n"
    )
}

fn draw(model: &Model, evaluation: &Evaluation) -> Figure {
    let (score, located) = (evaluation.score(|_| true), evaluation.located());
    let cdf = cdf(&[("", score.clone())], model.frame().unit()).titled("All scans");
    let steps = [0.5, 0.75, 0.9, 0.97].map(|p| score.quantile(p).unwrap_or_default());
    let levels = floors_to_draw(evaluation.survey.levels());
    let truths: Vec<_> =
        located.iter().map(|(record, ..)| (record.level.clone(), record.position)).collect();
    let maps = plot::floor_maps(model.survey(), &levels, Ink::Faint, &truths)
        .into_iter()
        .zip(&levels)
        .map(|(panel, level)| {
            let here = located.iter().filter(|(record, ..)| record.level == *level);
            let errors: Vec<_> = here.map(|(record, _, error)| (record.position, *error)).collect();
            panel.with_all(plot::error_map(&errors, steps))
        });
    Figure::new(
        "Errors, and where the scans were taken",
        if levels.len() > 3 { 3 } else { 2 },
        [cdf].into_iter().chain(maps).collect(),
    )
}
