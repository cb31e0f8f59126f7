use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ingest::Table;
use locator::Model;
use survey::{Level, Plan, Survey};

use crate::facts::{Facts, RARE_BELOW};
use crate::input::ReadOptions;
use crate::{about, figures, guard, rooms};
use terminal::console::{note, printable, table};

#[derive(clap::Args)]
pub struct Args {
    /// Files, `-` or data sets such as ujiindoorloc:train, joined as `train` joins them; or a model
    #[arg(required = true, value_name = "SURVEY | MODEL")]
    inputs: Vec<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Draw the surveyed places, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        guard::plot(self.plot.as_ref(), self.inputs.iter().chain(self.reading.positions()))?;
        let text = match &self.inputs[..] {
            [only] if store::Archive::may_begin_with(&guard::start(only)?) => {
                self.model(&Model::load(only)?)?
            }
            names => self.survey(self.reading.joined(names)?)?,
        };
        Ok(writeln!(std::io::stdout(), "{}", printable(text))?)
    }

    fn model(&self, model: &Model) -> Result<String> {
        self.draw(&model.plans, || Ok(model.survey().clone()))?;
        if self.json {
            return Ok(serde_json::to_string(&about::ModelFacts::of(model))?);
        }
        let lines = about::describe(model)
            .into_iter()
            .map(|(topic, finding)| format!("  {topic:<15}{finding}\n"));
        let name = self.inputs[0].display();
        let floors = model.whole_survey().map(floors).unwrap_or_default();
        Ok(format!("The model {name}\n{}\n{}", lines.collect::<String>(), floors.trim_end()))
    }

    fn survey(&self, table: Table) -> Result<String> {
        let survey = table.clone().into_survey_or_rooms().ok();
        let facts = Facts::of(&table, survey.as_ref());
        facts
            .findings
            .iter()
            .for_each(|finding| note(format_args!("warning: {}: {finding}", table.name)));
        let text = if self.json {
            serde_json::to_string(&facts)?
        } else {
            describe(&table, survey.as_ref(), &facts)
        };
        self.draw(&[], || Ok(table.into_survey_or_rooms()?))?;
        Ok(text)
    }

    fn draw(&self, plans: &[Plan], survey: impl FnOnce() -> Result<Survey>) -> Result<()> {
        let Some(path) = &self.plot else { return Ok(()) };
        let survey = survey()?;
        let name = self.inputs[0].file_name().unwrap_or_default().display();
        Ok(figures::surveyed(&survey, &name.to_string())
            .on_plans(plans)
            .save_for(path, &guard::readers(&self.inputs))?)
    }
}

fn describe(
    Table { name, understood, .. }: &Table,
    survey: Option<&Survey>,
    facts: &Facts,
) -> String {
    let mut lines = vec![format!("How {name} was read")];
    lines.extend(understood.iter().map(|(topic, finding)| format!("  {topic:<15}{finding}")));
    lines.push("\nWhat it holds".into());
    let mut fact = |topic: &str, finding: String| lines.push(format!("  {topic:<15}{finding}"));
    let Facts { scans, empty_scans, repeats, readings, rarely_heard: rare, .. } = facts;
    fact(
        "scans",
        format!(
            "{scans}; {empty_scans} heard nothing, and {repeats} repeat another at the same place"
        ),
    );
    fact("access points", format!("{} heard", facts.access_points));
    if let (Some(weakest), Some(strongest)) = (facts.rssi_min, facts.rssi_max) {
        fact("readings", format!("{readings}, from {weakest} to {strongest} dBm"));
    }
    if !rare.is_empty() {
        let count = rare.len();
        let first = rare[..rare.len().min(5)].join(", ");
        let more = if count > 5 { ", …" } else { "" };
        fact("rarely heard", format!("{count} at fewer than {RARE_BELOW} places: {first}{more}"));
    }
    if let Some(walks @ 1..) = facts.walks {
        fact("walks", walks.to_string());
    }
    if let Some(rooms @ 1..) = facts.rooms {
        fact("rooms", rooms.to_string());
    }
    if let (Some(survey), Some(places), Some(width), Some(height)) =
        (survey, facts.places, facts.width, facts.height)
    {
        fact("places", format!("{places}, over {width:.1} × {height:.1} {}", survey.frame.unit()));
    }
    lines.extend(survey.map(|survey| format!("\n{}", floors(survey))));
    lines.join("\n").trim_end().to_owned()
}

/// A row for each floor, or for each room of a survey without positions.
fn floors(survey: &Survey) -> String {
    if !survey.has_positions() {
        let rooms =
            rooms::sizes(survey).into_iter().map(|(room, scans)| vec![room, scans.to_string()]);
        return table(
            &[vec!["room".into(), "scans".into()]].into_iter().chain(rooms).collect::<Vec<_>>(),
        );
    }
    let mut by_level: HashMap<Level, Vec<survey::Place>> = HashMap::new();
    survey
        .places()
        .into_iter()
        .for_each(|place| by_level.entry(place.level.clone()).or_default().push(place));
    let mut rows =
        vec![["", "places", "scans", "fewest at a place", "usual gap"].map(String::from).to_vec()];
    for level in survey.levels() {
        let places = &by_level[&level];
        let scans = || places.iter().map(|place| place.records.len());
        let gap = survey::usual_gap(&places.iter().map(|place| place.position).collect::<Vec<_>>());
        let counts = [places.len(), scans().sum(), scans().min().unwrap_or(0)]
            .map(|count| count.to_string());
        rows.push(
            [level.to_string()]
                .into_iter()
                .chain(counts)
                .chain([terminal::console::length(gap)])
                .collect(),
        );
    }
    table(&rows)
}
