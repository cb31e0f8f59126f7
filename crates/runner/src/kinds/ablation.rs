//! What each ingredient of `zoom` buys. The first series is the whole method.

use plot::{Figure, Panel};

use super::grid::{Grid, Quantity};
use crate::Error;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::table::{Table, row};
use crate::tasks::Task;

pub(super) const KIND: Kind = Kind {
    tasks: |setup| vec![Task::Bare(setup.locator.clone().into())],
    ..Kind::of_methods("ablation", findings)
};

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let grid = Grid::new(runs)?;
    let error: Quantity = &|measured| measured.score.mean();
    let damaged: Quantity = &|measured| survey::mean(measured.damaged.iter().flatten().copied());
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
    let mut times = Table::new(row!["Series", "Training", "One answer"]);
    for method in &grid.methods[1..] {
        let seconds: [Quantity; 2] = [&|m| Some(m.training_seconds), &|m| Some(m.answer_seconds)];
        times.push(
            [row![method], seconds.map(|seconds| grid.overall(method, seconds).show(2)).into()]
                .concat(),
        );
    }
    let sections = vec![
        ("Mean error over that of the first series, as a geometric mean over the sets. Above 1, the ingredient buys something.".into(), grid.ratios()),
        ("The same ratio set by set, on the scans as they are.".into(), grid.ratios_by_set()),
        ("Time over that of the first series, as a geometric mean over the sets.".into(), times),
    ];
    Ok(Findings {
        sections,
        ..Findings::new(Figure::new("", 1, vec![panel]), grid.numbers(&runs.design.seeds))
    })
}
