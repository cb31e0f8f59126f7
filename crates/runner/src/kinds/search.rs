//! A picture of the windows closing in.

use agent::env::Region;
use plot::Figure;
use survey::Score;

use crate::Error;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::table::{Table, number, row};

pub(super) const KIND: Kind =
    Kind { reads: &["measure.scans"], ..Kind::of_agents("search", findings) };

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let mut numbers =
        Table::new(row!["series", "percentile", "step", "x", "y", "radius", "true_x", "true_y"]);
    let mut summary = Table::new(row!["Series", "Percentile of the error", "Steps", "Error"]);
    let mut panels = Vec::new();
    let count = runs.design.measure.scans;
    for (series, replicates) in runs.by_series() {
        let searches = runs.searches(series, &replicates[0])?;
        let split = &replicates[0].split;
        let score =
            Score::of(searches.iter().map(|(path, record)| {
                (path.last().map(|last| last.window().centre), record.position)
            }));
        let mut ranked: Vec<_> = searches.iter().zip(score.errors()).collect();
        ranked.sort_by(|a, b| a.1.total_cmp(b.1));
        for percentile in (0..count).map(|i| (100 * i + 50) / count) {
            let ((path, record), error) = ranked[percentile * ranked.len() / 100];
            for (step, window) in path.iter().map(Region::window).enumerate() {
                let values = [
                    window.centre.x,
                    window.centre.y,
                    window.radius,
                    record.position.x,
                    record.position.y,
                ];
                numbers.push(
                    [row![series.name, percentile, step], values.map(Some).map(number).into()]
                        .concat(),
                );
            }
            summary.push(row![series.name, percentile, path.len() - 1, format!("{error:.2}")]);
            let title = runs.label(&format!("Percentile {percentile}: error {error:.1}"), series);
            let outlines: Vec<_> = path.iter().map(Region::outline).collect();
            panels.push(
                plot::search_map(
                    &split.train,
                    &record.level,
                    &outlines,
                    None,
                    Some(record.position),
                )
                .titled(title),
            );
        }
    }
    let about = "The test scans of the first seed are ranked by error, and those at evenly spaced percentiles are drawn, so that they are typical.";
    Ok(Findings {
        sections: vec![(about.into(), summary)],
        ..Findings::new(Figure::new("", 3, panels), numbers)
    })
}
