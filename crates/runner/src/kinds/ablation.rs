//! What each ingredient of `zoom` buys. The first series is the whole method.

use plot::{Figure, Panel};

use super::Runs;
use super::grid::{Grid, Quantity};
use crate::Error;
use crate::report::Findings;
use crate::table::{Table, row};

pub(super) fn findings(runs: &Runs) -> Result<Findings, Error> {
    let grid = Grid::new(runs)?;
    let error: Quantity = &|measured| measured.score.mean();
    let damaged: Quantity = &|measured| survey::mean(measured.damaged.iter().flatten().copied());
    let mut by_set = Table::new([row!["Series"], grid.sets.clone()].concat());
    for method in &grid.methods[1..] {
        by_set.push(
            [
                row![method],
                grid.sets
                    .iter()
                    .map(|set| format!("{:.2}", grid.ratio(set, method, error)))
                    .collect(),
            ]
            .concat(),
        );
    }
    let change = |method: &String| {
        (
            method.clone(),
            [error, damaged]
                .map(|quantity| 100.0 * (grid.overall(method, quantity).mean() - 1.0))
                .into(),
        )
    };
    let names = row!["scans as they are", "damaged scans"];
    let panel = Panel::bars(
        "change in mean error (%)",
        names,
        grid.methods[1..].iter().map(change).collect(),
    );
    let sections = vec![
        ("Mean error over that of the first series, as a geometric mean over the sets. Above 1, the ingredient buys something.".into(), grid.ratios()),
        ("The same ratio set by set, on the scans as they are.".into(), by_set),
    ];
    Ok(Findings {
        sections,
        ..Findings::new(Figure::new("", 1, vec![panel]), grid.numbers(&runs.experiment.seeds))
    })
}
