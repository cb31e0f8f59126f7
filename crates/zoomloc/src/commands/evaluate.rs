use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ingest::Table;
use locator::{Evaluation, Model, Query, RoomChanges, Summary, Tracking};
use survey::{Point, Recording, Survey};

use super::Asking;
use crate::figures::{along, errors};
use crate::input::ReadOptions;
use crate::requiring::Requiring;
use crate::{guard, rooms};
use terminal::console::{length, note, percent, printable, table};

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train`
    model: PathBuf,
    /// Scans with positions or rooms that the model was not trained on: a file, `-`, or a data set
    survey: PathBuf,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    asking: Asking,
    /// Draw the CDF and a map of the errors, or the trails or rooms beside the truth, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    requiring: Requiring,
    #[command(flatten)]
    reading: ReadOptions,
}

/// Locates the scans of a test survey, and says what would make its figures mislead.
pub fn evaluate(
    model: &Model,
    scans: Table,
    tracking: Tracking,
    query: Query,
) -> Result<Evaluation> {
    let name = scans.name.clone();
    let evaluation =
        model.evaluate_along(scans.into_survey_or_rooms()?, tracking, query).context(name)?;
    if evaluation.in_training > 0 {
        let seen = evaluation.in_training;
        let scans = evaluation.fixes.len();
        note(format_args!(
            "warning: {seen} of these {scans} scans were in the training data, so the errors look smaller than they will be"
        ));
    }
    warn_of_outliers(model.survey(), &evaluation.survey);
    Ok(evaluation)
}

/// Positions and floors that no answer can match are more often mistakes in the test file.
fn warn_of_outliers(trained: &Survey, test: &Survey) {
    let site = trained.bounds().filter(|_| test.has_positions()).map(|bounds| bounds.window(0.0));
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
        let inputs = || {
            let others = self.reading.positions().into_iter().chain(&self.asking.sensing.motion);
            [&self.model, &self.survey].into_iter().chain(others)
        };
        guard::plot(self.plot.as_ref(), inputs())?;
        let model = Model::load(&self.model)?;
        let reading = self.reading.clone().following(model.runtime.conventions.markers());
        let tracking = self.asking.tracking();
        let scans = self.asking.sensing.attached(reading.table(&self.survey)?)?;
        let evaluation = evaluate(&model, scans, tracking, query)?;

        if let Some(path) = &self.plot {
            let figure = if tracking == Tracking::Off && evaluation.survey.has_positions() {
                errors::draw(&model, &evaluation)
            } else {
                along::draw(
                    &model,
                    &Recording::from(evaluation.survey.clone()).observations,
                    &evaluation.fixes,
                )
            };
            figure.on_plans(&model.plans).save_for(path, &guard::readers(inputs()))?;
        }
        let text = if self.json {
            let mut json = evaluation.to_json();
            if let Some(nearest) = nearest_receiver(&model, &evaluation).map(|rule| rule.to_json())
            {
                let keys = ["room_hit", "room_changes", "room_change_seconds"];
                json["nearest_receiver"] =
                    keys.map(|key| (key, nearest[key].clone())).into_iter().collect();
            }
            format!("{json}\n")
        } else {
            printable(describe(&model, &evaluation, query))
        };
        // A reader that has left must not turn a broken rule into success.
        let written = std::io::stdout().write_all(text.as_bytes());
        self.requiring.check([(&*self.model.to_string_lossy(), &evaluation)])?;
        Ok(written?)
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

/// For a model of packets, if the scans have rooms.
fn nearest_receiver(model: &Model, evaluation: &Evaluation) -> Option<Evaluation> {
    model
        .runtime
        .conventions
        .window
        .filter(|_| !model.report.is_export)
        .and(evaluation.room_changes())?;
    Some(evaluation.by_nearest_receiver(model.survey()))
}

fn changes_in_words(evaluation: &Evaluation) -> String {
    let Some(RoomChanges { answered, real, delay, seconds }) = evaluation.room_changes() else {
        return String::new();
    };
    let seconds = seconds.map_or(String::new(), |seconds| format!(", or {seconds:.1} s"));
    let delay =
        delay.map(|delay| format!(" A true change shows after {delay:.1} scan(s){seconds}."));
    format!(
        "The room changes {answered} time(s), and in truth {real}.{}\n",
        delay.unwrap_or_default()
    )
}

fn describe(model: &Model, evaluation: &Evaluation, query: Query) -> String {
    let all = evaluation.summary(|_| true);
    let unit = evaluation.survey.frame.unit();
    let groups = [evaluation.by_floor(), evaluation.by_device()];
    let groups = groups.into_iter().filter(|groups| groups.len() > 1).flatten();
    let figures = figures([("all".into(), all.clone())].into_iter().chain(groups));
    let said = |what: &str, probability: Option<f64>| {
        probability.map(|p| format!("The {what} was said to be right at {}.", percent(Some(p))))
    };
    let has_floors = all.floor_hit.is_some() && evaluation.survey.levels().len() > 1;
    let statements = [
        all.mean.map(|_| {
            format!(
                "Errors and radii are in {unit}; the radius is to cover {}.",
                percent(Some(query.coverage))
            )
        }),
        said("floor", all.floor_probability.filter(|_| has_floors)),
        said("room", all.room_hit.and(all.room_probability)),
    ];
    let mut changes = changes_in_words(evaluation);
    if let Some(nearest) = nearest_receiver(model, evaluation) {
        let hit = percent(nearest.summary(|_| true).room_hit);
        changes += &format!(
            "The nearest receiver's room is right for {hit}. {}",
            changes_in_words(&nearest)
        );
    }
    format!(
        "{figures}\n{}\nUnfamiliar scans: {}. Scans that heard no known access point: {}.\n{}{}",
        statements.into_iter().flatten().collect::<Vec<_>>().join(" "),
        all.unfamiliar,
        all.scans - all.located,
        changes,
        rooms::confusion(&evaluation.by_room(), model.survey()),
    )
}
