//! Every method on every data set. The first series is the baseline that the others are divided by.

use plot::{Figure, Ink, Mark, Panel};

use super::grid::{CALIBRATED, Grid, Quantity};
use crate::Error;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::statistics::Sample;
use crate::table::{Table, row};
use crate::tasks::method::{Calibrated, DAMAGE};
use crate::tasks::reliability::Reliability;

pub(super) const KIND: Kind = Kind::of_methods("suite", findings);

pub(super) fn findings(runs: &Runs) -> Result<Findings, Error> {
    let grid = Grid::new(runs)?;
    let (baseline, error): (_, Quantity) = (&grid.methods[0], &|m| m.score.mean());
    let mut errors = Table::new([row!["Set"], grid.methods.clone()].concat());
    let mut trust = Table::new(
        [row!["Set", "Series"], CALIBRATED.map(|column| column.title.into()).into()].concat(),
    );
    let mut damaged =
        Table::new([row!["Set", "Series"], DAMAGE.map(|damage| damage.0.into()).into()].concat());
    let mut metrics = Vec::new();
    for set in &grid.sets {
        errors.push(
            [
                row![set],
                grid.methods.iter().map(|method| grid.sample(set, method, error).show(2)).collect(),
            ]
            .concat(),
        );
        for method in &grid.methods {
            let cells = CALIBRATED.map(|column| {
                Sample::from_iter([grid.sample(set, method, &column.of).mean()])
                    .show(column.decimals)
            });
            trust.push([row![set, method], cells.into()].concat());
            let ratios = (0..DAMAGE.len())
                .map(|i| format!("{:.2}", grid.ratio(set, method, &|m| m.damaged[i])));
            if method != baseline {
                damaged.push(row![set, method].into_iter().chain(ratios).collect());
            }
            metrics
                .push((format!("{method} error on {set}"), grid.sample(set, method, error).mean()));
        }
    }
    // One set's coverage turns on a few held-out places, so the check compares the mean over the sets.
    for method in &grid.methods {
        let of = |set: &String| grid.sample(set, method, &|m| m.summary()?.coverage).mean();
        metrics.push((
            format!("{method} coverage"),
            grid.sets.iter().map(of).collect::<Sample>().mean(),
        ));
    }
    let group = |set: &String| {
        (
            set.clone(),
            grid.methods
                .iter()
                .map(|method| grid.ratio(set, method, error))
                // A method without a result keeps its place, or the next would get its colour.
                .map(|ratio| if ratio.is_finite() { ratio } else { 0.0 })
                .collect(),
        )
    };
    let panel = Panel::bars(
        &format!("mean error ÷ that of {baseline}"),
        grid.methods.clone(),
        grid.sets.iter().map(group).collect(),
    );
    let mut sections = vec![
        ("Mean error over the test scans that were given a position, in each set's units.".to_owned(), errors),
        ("Shares of the test scans, means over seeds. The radius is asked to cover 0.9. Training includes calibration; runs share the machine, with a thread each.".into(), trust),
    ];
    if grid.methods.len() > 1 {
        sections.insert(1, ("Mean error over that of the first series, as a geometric mean over the sets. Both get the same damaged scans.".into(), grid.ratios()));
        sections.push(("The same ratio under damage, set by set.".into(), damaged));
    }
    let about = "Reliability diagrams: test scans are put into ten bins by the probability that they were given, and each bin \
        with 50 cases or more is drawn at the share that came true. The windows' worst gap is the largest distance from the diagonal.";
    Ok(Findings {
        more_figures: vec![("reliability".into(), about.into(), reliability(&grid))],
        sections,
        metrics,
        ..Findings::new(
            Figure::new("", 1, vec![panel.level(1.0)]),
            grid.numbers(&runs.design.seeds),
        )
    })
}

/// A row for each method, and a line for each set.
fn reliability(grid: &Grid) -> Figure {
    type Statement = fn(&Calibrated) -> &Reliability;
    let statements: [(&str, Statement); 2] =
        [("the window holds the device", |c| &c.windows), ("the floor is right", |c| &c.floors)];
    let panel = |method: &String, (title, statement): (&str, Statement)| {
        let marks = grid.sets.iter().enumerate().flat_map(|(number, set)| {
            let runs: Vec<_> = grid
                .seeds(set, method)
                .iter()
                .filter_map(|m| m.calibrated.as_ref().map(statement))
                .collect();
            let (points, ink): (Vec<_>, _) =
                (Reliability::mean(&runs).points().collect(), Ink::Series(number));
            [Mark::line(set, ink, points.clone()), Mark::dots("", ink, 2.5, points)]
        });
        Panel::new("probability given", "share that came true")
            .titled(format!("{method}: {title}"))
            .x_range(0.0, 1.0)
            .y_range(0.0, 1.0)
            .with(Mark::line("", Ink::Faint, [(0.0, 0.0), (1.0, 1.0)]))
            .with_all(marks)
    };
    let panels =
        grid.methods.iter().flat_map(|method| statements.map(|statement| panel(method, statement)));
    Figure::new("", 2, panels.collect())
}
