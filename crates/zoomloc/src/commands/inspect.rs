use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use ingest::Table;
use plot::{Figure, Ink};
use serde_json::json;
use survey::{Level, Survey};

use super::floors_to_draw;
use crate::console::{printable, table};
use crate::guard;
use crate::input::Reading;

/// An access point heard at fewer places than this says little, and may be a passing hotspot.
const RARE_BELOW: usize = 3;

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
        let facts = facts(&table);
        let text =
            if self.json { format!("{facts}\n") } else { printable(describe(&table, &facts)) };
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

fn facts(Table { survey, has_positions, understood, notes, .. }: &Table) -> serde_json::Value {
    let dbm = || {
        survey.records.iter().flat_map(|record| record.scan.readings()).map(|reading| reading.dbm)
    };
    // Through its decimal spelling, so that −57.3 does not come out as −57.29999923706055.
    let exact = |dbm: Option<f32>| dbm.and_then(|dbm| dbm.to_string().parse::<f64>().ok());
    let (places, hearing, bounds) =
        (survey.places(), survey.places_hearing(), survey.bounds().filter(|_| *has_positions));
    let distinct = |place: &survey::Place| {
        place.records.iter().map(|&i| survey.records[i].scan.key()).collect::<HashSet<_>>().len()
    };
    let rare = survey
        .access_points
        .names()
        .iter()
        .zip(&hearing)
        .filter(|(_, places)| (1..RARE_BELOW).contains(*places));
    json!({
        "scans": survey.records.len(),
        "access_points": hearing.iter().filter(|&&places| places > 0).count(),
        "readings": dbm().count(),
        "places": has_positions.then_some(places.len()),
        "floors": has_positions.then(|| survey.levels().len()),
        "rssi_min": exact(dbm().reduce(f32::min)),
        "rssi_max": exact(dbm().reduce(f32::max)),
        "width": bounds.map(|bounds| bounds.width()),
        "height": bounds.map(|bounds| bounds.height()),
        "empty_scans": survey.records.iter().filter(|record| record.scan.is_empty()).count(),
        "repeats": survey.records.len() - places.iter().map(distinct).sum::<usize>(),
        "rarely_heard": rare.filter(|_| places.len() > RARE_BELOW).map(|(name, _)| name).collect::<Vec<_>>(),
        "understood": understood.iter().map(|(topic, finding)| format!("{topic}: {finding}")).chain(notes.clone()).collect::<Vec<_>>(),
    })
}

fn describe(
    Table { name, survey, has_positions, understood, .. }: &Table,
    facts: &serde_json::Value,
) -> String {
    let mut lines = vec![format!("How {name} was read")];
    lines.extend(understood.iter().map(|(topic, finding)| format!("  {topic:<15}{finding}")));
    lines.push("\nWhat it holds".into());
    let mut fact = |topic: &str, finding: String| lines.push(format!("  {topic:<15}{finding}"));
    fact(
        "scans",
        format!(
            "{}; {} heard nothing, and {} repeat another at the same place",
            facts["scans"], facts["empty_scans"], facts["repeats"]
        ),
    );
    fact("access points", format!("{} heard", facts["access_points"]));
    if !facts["rssi_min"].is_null() {
        fact(
            "readings",
            format!(
                "{}, from {} to {} dBm",
                facts["readings"], facts["rssi_min"], facts["rssi_max"]
            ),
        );
    }
    let rare: Vec<&str> = facts["rarely_heard"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|name| name.as_str())
        .collect();
    if !rare.is_empty() {
        let more = if rare.len() > 5 { ", …" } else { "" };
        fact(
            "rarely heard",
            format!(
                "{} at fewer than {RARE_BELOW} places: {}{more}",
                rare.len(),
                rare[..rare.len().min(5)].join(", ")
            ),
        );
    }
    if let Some(bounds) = survey.bounds().filter(|_| *has_positions) {
        fact(
            "places",
            format!(
                "{}, over {:.1} × {:.1} {}",
                facts["places"],
                bounds.width(),
                bounds.height(),
                survey.frame.unit()
            ),
        );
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
