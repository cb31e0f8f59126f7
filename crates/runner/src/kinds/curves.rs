//! Training curves: Figs. 5 and 7.

use plot::{Figure, Panel};

use super::claims;
use super::learning_curves::{Curves, QUANTITIES, Quantity};
use crate::curve::{Iteration, curve};
use crate::design::Series;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::{Replicate, Runs};
use crate::statistics::{Sample, line};
use crate::table::{Table, row};
use crate::{Error, curve_file};

pub(super) const KIND: Kind = Kind { reads: &["claims"], ..Kind::of_agents("curves", findings) };

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let mut numbers = Table::new(curve_file::header());
    let mut floors = Table::new(row!["Series", "Test scans on the right floor"]);
    let mut summary = Table::new(row![
        "Series",
        "Steps",
        "Reward",
        "IoW",
        "Error",
        "IoW first reaches δ at",
        "Mean test error"
    ]);
    let mut paired =
        Table::new(row!["Series", "Steps", "Reward", "IoW", "Error", "Mean test error"]);
    let mut all = Vec::new();
    let mut metrics = Vec::new();
    let mut first = None;
    for (series, replicates) in runs.by_series() {
        let seeds = replicates
            .iter()
            .map(|replicate| curve(&replicate.jobs[0].result(runs.folder)?))
            .collect::<Result<Vec<_>, _>>()?;
        for (replicate, curve) in replicates.iter().zip(&seeds) {
            for (done, iteration) in curve.iter().enumerate() {
                numbers.push(curve_file::row(series, replicate.seed, done, iteration));
            }
        }
        if series.setup.agent.env.moves.find_floors() {
            let hits = replicates.iter().map(|replicate| floor_hit(runs, series, replicate));
            floors.push(row![series.name, hits.collect::<Result<Sample, _>>()?.show(3)]);
        }
        let curves = Curves {
            name: series.name.clone(),
            threshold: series.setup.agent.env.threshold,
            seeds,
        };
        let tested = runs.test_errors(series, replicates)?;
        let late = QUANTITIES.map(|(_, quantity)| curves.late(quantity).show(2)).to_vec();
        summary.push([row![series.name], late, row![curves.crossing(), tested.show(2)]].concat());
        let figures =
            [&QUANTITIES.map(|(_, quantity)| curves.late(quantity))[..], &[tested]].concat();
        if let Some(first) = &first {
            let differences =
                figures.iter().zip(first).map(|(figures, first)| figures.minus(first).show(2));
            paired.push([row![series.name], differences.collect()].concat());
        }
        first.get_or_insert(figures);
        metrics.extend(QUANTITIES.map(|(name, quantity)| {
            (format!("{} {name}", series.name), curves.late(quantity).mean())
        }));
        all.push(curves);
    }

    let error_label = format!("mean error ({})", runs.unit());
    let labels = [
        ("(a) Steps", "mean steps"),
        ("(b) Reward", "mean reward"),
        ("(c) Final IoW", "mean IoW"),
        ("(d) Distance error", &*error_label),
    ];
    let longest = all.iter().map(Curves::iterations).max().unwrap_or(1) as f64;
    let panel = |((title, label), (name, quantity)): ((&str, &str), (&str, Quantity))| {
        let lines = all
            .iter()
            .enumerate()
            .map(|(i, curves)| line(&curves.name, i, curves.smoothed(quantity)));
        let panel =
            Panel::new("iteration", label).titled(title).x_range(0.0, longest).with_all(lines);
        if name == "iow" { panel.level(all[0].threshold) } else { panel }
    };
    let about = "The figure shows a greedy pass over the training scans, with noise, after each iteration, as a moving mean over a \
        fiftieth of the run; `curves.csv` has every iteration as it was, and the ε-greedy episodes too. The table gives means over the last \
        tenth of the run. The test error is that of a search without the answer.";
    let mut sections = vec![(about.into(), summary)];
    if paired.has_rows() && runs.design.seeds.len() > 1 {
        let about = "Each series minus the first, seed by seed. Where the interval takes in zero, it is too close to call.";
        sections.push((about.into(), paired));
    }
    if floors.has_rows() {
        sections.push((
            "The floor that the search ends on, in whichever building. Errors are as seen from above.".into(),
            floors,
        ));
    }
    let about = "The mean error on the test scans, searching without the answer, after every tenth iteration. Beside it \
        are the loss of the updates, and the mean of the highest Q in the greedy pass.";
    Ok(Findings {
        figure: Figure::new("", 2, labels.into_iter().zip(QUANTITIES).map(panel).collect()),
        more_figures: vec![(
            format!("{}-learning", runs.design.name),
            about.into(),
            learning(&all, runs.unit()),
        )],
        numbers: (curve_file::NAME, numbers),
        sections,
        claims: runs.design.claims.map_or_else(Vec::new, |which| claims::test(which, &all)),
        metrics,
    })
}

/// What the paper's panels leave out.
fn learning(all: &[Curves], unit: &str) -> Figure {
    let panel = |title: &str, label: &str, quantity: fn(&Iteration) -> Option<f64>| {
        let lines = (0..).zip(all).map(|(i, curves)| line(&curves.name, i, curves.raw(quantity)));
        let longest = all.iter().map(Curves::iterations).max().unwrap_or(1) as f64;
        Panel::new("iteration", label).titled(title).x_range(0.0, longest).with_all(lines)
    };
    let panels = vec![
        panel("(a) Test error", &format!("mean error ({unit})"), |at| at.test_error),
        panel("(b) Loss", "mean loss", |at| at.played.loss),
        panel("(c) Q", "mean of the highest Q", |at| at.greedy.q),
    ];
    Figure::new("", 3, panels)
}

fn floor_hit(runs: &Runs, series: &Series, replicate: &Replicate) -> Result<f64, Error> {
    let pairs = runs.floors(series, replicate)?.into_iter().zip(&replicate.split.test.records);
    Ok(pairs
        .map(|(floor, record)| f64::from(floor == record.level.floor))
        .collect::<Sample>()
        .mean())
}
