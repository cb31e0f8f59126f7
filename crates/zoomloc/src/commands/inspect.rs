use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ingest::Table;
use plot::{Figure, Ink};
use survey::{Level, Survey};

use super::floors_to_draw;
use crate::console::{note, printable, table};
use crate::facts::{Facts, RARE_BELOW};
use crate::guard;
use crate::input::Reading;

#[derive(clap::Args)]
pub struct Args {
    /// A file, `-`, or a data set such as ujiindoorloc:train
    survey: PathBuf,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    /// Draw the surveyed places, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> Result<()> {
        guard::plot(
            self.plot.as_ref(),
            [&self.survey].into_iter().chain(self.reading.positions()),
        )?;
        let table = self.reading.table(&self.survey)?;
        if let Err(error) = locator::check_positions(&table.survey) {
            note(format_args!("warning: {}: {error}", table.name));
        }
        let facts = Facts::of(&table);
        let text = if self.json {
            serde_json::to_string(&facts)? + "\n"
        } else {
            printable(describe(&table, &facts))
        };
        if let Some(path) = &self.plot {
            let title = format!(
                "Surveyed places of {}",
                self.survey.file_name().unwrap_or_default().display()
            );
            let survey = table.into_survey()?;
            let panels =
                plot::floor_maps(&survey, &floors_to_draw(survey.levels()), Ink::Series(0), &[]);
            Figure::new(title, 3, panels).save(path)?;
        }
        Ok(std::io::stdout().write_all(text.as_bytes())?)
    }
}

fn describe(Table { name, survey, understood, .. }: &Table, facts: &Facts) -> String {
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
        let (count, first) = (rare.len(), rare[..rare.len().min(5)].join(", "));
        let more = if count > 5 { ", …" } else { "" };
        fact("rarely heard", format!("{count} at fewer than {RARE_BELOW} places: {first}{more}"));
    }
    if let (Some(places), Some(width), Some(height)) = (facts.places, facts.width, facts.height) {
        fact("places", format!("{places}, over {width:.1} × {height:.1} {}", survey.frame.unit()));
        lines.push(format!("\n{}", floors(survey)));
    }
    lines.join("\n").trim_end().to_owned() + "\n"
}

fn floors(survey: &Survey) -> String {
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
        let nearby = survey::Nearby::new(places.iter().map(|place| place.position));
        let gap = survey::quantile(
            places.iter().filter_map(|place| Some(nearby.nearest(place.position, 2).get(1)?.1)),
            0.5,
        );
        let counts = [places.len(), scans().sum(), scans().min().unwrap_or(0)]
            .map(|count| count.to_string());
        rows.push(
            [level.to_string()].into_iter().chain(counts).chain([super::length(gap)]).collect(),
        );
    }
    table(&rows)
}
