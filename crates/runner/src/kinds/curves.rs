//! Training curves: Figs. 5 and 7.

use plot::{Figure, Panel};

use super::claims;
use super::learning_curves::{Curves, QUANTITIES, Quantity};
use crate::Error;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::statistics::{Sample, line};
use crate::table::{Table, number, row};
use crate::tasks::paper::{self, Iteration};

pub(super) const KIND: Kind = Kind { reads: &["claims"], ..Kind::of_agents("curves", findings) };

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let mut numbers = Table::new(row![
        "series",
        "seed",
        "iteration",
        "steps",
        "reward",
        "iow",
        "error",
        "epsilon",
        "played_steps",
        "played_reward",
        "played_iow",
        "played_error"
    ]);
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
            .map(|replicate| paper::curve(&replicate.jobs[0].result(runs.folder)?))
            .collect::<Result<Vec<_>, _>>()?;
        for (replicate, curve) in replicates.iter().zip(&seeds) {
            for (done, Iteration { greedy, played }) in curve.iter().enumerate() {
                let values =
                    |means| QUANTITIES.map(|(_, quantity)| number(Some(quantity(means)))).to_vec();
                let epsilon = number(Some(series.setup.agent.learner.epsilon(done)));
                numbers.push(
                    [
                        row![series.name, replicate.seed, done + 1],
                        values(greedy),
                        vec![epsilon],
                        values(played),
                    ]
                    .concat(),
                );
            }
        }
        let curves = Curves {
            name: series.name.clone(),
            threshold: series.setup.agent.env.threshold,
            seeds,
        };
        let tested = replicates
            .iter()
            .map(|replicate| Ok(runs.test(series, replicate)?.mean().unwrap_or(f64::NAN)));
        let tested = tested.collect::<Result<Sample, Error>>()?;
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
    Ok(Findings {
        figure: Figure::new("", 2, labels.into_iter().zip(QUANTITIES).map(panel).collect()),
        more_figures: Vec::new(),
        numbers: ("curves.csv", numbers),
        sections,
        claims: runs.design.claims.map_or_else(Vec::new, |which| claims::test(which, &all)),
        metrics,
    })
}
