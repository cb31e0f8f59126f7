use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use locator::{Comparison, Evaluation, HeldOutBy};
use plot::Figure;

use super::evaluate::figures;
use crate::figures::errors::cdf;
use crate::guard;
use crate::input::{ReadOptions, source};
use crate::requiring::Requiring;
use terminal::console::{note, printable};

#[derive(clap::Args)]
pub struct Args {
    /// Scans with positions: a file, `-`, or a data set. The reading options are for this
    survey: PathBuf,
    /// Tables with x and y, and perhaps scan, floor, building and room. Each is compared with the first
    #[arg(required = true)]
    predictions: Vec<PathBuf>,
    /// Print a line of JSON for each
    #[arg(long)]
    json: bool,
    /// Draw the CDFs of the errors, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    requiring: Requiring,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs = self.predictions.iter().chain([&self.survey]).chain(self.reading.positions());
        guard::plot(self.plot.as_ref(), inputs)?;
        let table = self.reading.table(&self.survey)?;
        // A CDF needs positions.
        let survey = if self.plot.is_some() {
            table.clone().into_survey()?
        } else {
            table.clone().into_survey_or_rooms()?
        };
        let mut all = Vec::new();
        for path in &self.predictions {
            let name = path.display().to_string();
            let predictions = ingest::read_predictions(&source(path), &table)?;
            let evaluation =
                Evaluation::of_predictions(survey.clone(), predictions).context(name.clone())?;
            let summary = evaluation.summary(|_| true);
            if let left @ 1.. = summary.scans - summary.located {
                note(format_args!(
                    "warning: {name}: {left} of {} scans have no answer, so they count as wrong, and the errors are over the others",
                    summary.scans
                ));
            }
            all.push((name, evaluation));
        }
        if let Some(path) = &self.plot {
            let scores: Vec<_> = all
                .iter()
                .map(|(name, evaluation)| (name.as_str(), evaluation.score(|_| true)))
                .collect();
            Figure::new("Errors of the predictions", 1, vec![cdf(&scores, survey.frame.unit())])
                .save_for(path, &guard::readers(self.predictions.iter().chain([&self.survey])))?;
        }
        let text = if self.json {
            locator::evaluate::side_by_side(&all).iter().map(|line| format!("{line}\n")).collect()
        } else {
            let table = figures(
                all.iter().map(|(name, evaluation)| (name.clone(), evaluation.summary(|_| true))),
            );
            let comparisons: String =
                all[1..].iter().map(|other| compare(other, &all[0])).collect();
            let errors = format!("\nErrors are in {}.\n{comparisons}", survey.frame.unit());
            printable(table + if survey.has_positions() { &errors } else { "" })
        };
        let written = std::io::stdout().write_all(text.as_bytes());
        self.requiring.check(all.iter().map(|(name, evaluation)| (name.as_str(), evaluation)))?;
        Ok(written?)
    }
}

fn compare(
    (name, evaluation): &(String, Evaluation),
    (first, baseline): &(String, Evaluation),
) -> String {
    let Some(Comparison { difference, interval, by, groups, scans }) =
        evaluation.compared_with(baseline)
    else {
        return format!("{name} and {first} answer no scan in common.\n");
    };
    let by = if by == HeldOutBy::Walks { "walks" } else { "places" };
    let verdict = match interval {
        None => "One place gives no interval.".into(),
        Some([low, high]) => {
            let verdict = if high < 0.0 {
                "better"
            } else if low > 0.0 {
                "worse"
            } else {
                "too close to call"
            };
            format!(
                "95% interval {low:+.2} to {high:+.2}, by a paired bootstrap over {groups} {by}: {verdict}."
            )
        }
    };
    format!("{name} against {first}: mean error {difference:+.2} on {scans} scans.\n  {verdict}\n")
}
