//! One trained agent, stopped at each radius.

use plot::{Figure, Panel};
use survey::Score;

use super::{Runs, line, number};
use crate::Error;
use crate::report::{Claim, Findings, Table, row};
use crate::statistics::Sample;

/// We take a resolution to be served if the window holds the truth this often.
const SERVED: f64 = 0.5;

pub(super) fn findings(runs: &Runs) -> Result<Findings, Error> {
    let mut numbers =
        Table::new(row!["series", "seed", "steps", "radius", "mean", "median", "holds_truth"]);
    let mut summary =
        Table::new(row!["Series", "Steps", "Radius", "Mean error", "Window holds the truth"]);
    let x_label = format!("window radius ({})", runs.unit());
    let mut error_panel =
        Panel::new(&x_label, "mean error").titled("(a) Error of the window's centre").log_x();
    let mut hold_panel = Panel::new(&x_label, "share of test scans")
        .titled("(b) The window holds the true position")
        .log_x()
        .y_range(0.0, 1.0);
    let (mut claims, mut metrics) = (Vec::new(), Vec::new());
    for (index, (series, trials)) in runs.by_series().enumerate() {
        // For each number of steps, each seed's radius, error and share.
        let mut by_steps: Vec<Vec<[f64; 3]>> = Vec::new();
        for trial in trials {
            let agent = runs.agent(series, trial)?;
            let paths = trial.split.test.records.iter().map(|record| {
                Ok((agent.search(&record.scan, agent.resolution())?, record.position))
            });
            let paths = paths.collect::<Result<Vec<_>, Error>>()?;
            for steps in 0..paths.iter().map(|(path, _)| path.len()).min().unwrap_or(0) {
                let windows = || paths.iter().map(|(path, truth)| (path[steps], *truth));
                let score =
                    Score::of(windows().map(|(window, truth)| (Some(window.centre), truth)));
                let radius = windows().map(|(window, _)| window.radius).collect::<Sample>().mean();
                let holds = windows()
                    .map(|(window, truth)| f64::from(window.holds(truth)))
                    .collect::<Sample>()
                    .mean();
                numbers.push(
                    [
                        row![series.name, trial.seed, steps],
                        [Some(radius), score.mean(), score.quantile(0.5), Some(holds)]
                            .map(number)
                            .into(),
                    ]
                    .concat(),
                );
                by_steps.resize(by_steps.len().max(steps + 1), Vec::new());
                by_steps[steps].push([radius, score.mean().unwrap_or(f64::NAN), holds]);
            }
        }
        let points: Vec<[Sample; 3]> = by_steps
            .iter()
            .map(|seeds| [0, 1, 2].map(|i| seeds.iter().map(|values| values[i]).collect()))
            .collect();
        for (steps, [radius, error, holds]) in points.iter().enumerate() {
            summary.push(row![
                series.name,
                steps,
                format!("{:.2}", radius.mean()),
                error.show(2),
                holds.show(2)
            ]);
            metrics.push((format!("{} holds after {steps}", series.name), holds.mean()));
        }
        let against_radius = |i: usize| {
            line(
                &series.name,
                index,
                points.iter().map(|point| (point[0].mean(), point[i].clone())),
            )
        };
        (error_panel, hold_panel) =
            (error_panel.with(against_radius(1)), hold_panel.with(against_radius(2)));

        let served = points.iter().take_while(|point| point[2].mean() >= SERVED).count();
        let (finest, last) = (&points[served.saturating_sub(1)], &points[points.len() - 1]);
        claims.push(Claim {
            says: "One model serves every resolution (the window holds the truth at least half the time)",
            measured: format!(
                "{}: down to radius {:.2}; at the last radius, {:.2}, it holds the truth for {:.0}%",
                series.name, finest[0].mean(), last[0].mean(), 100.0 * last[2].mean()
            ),
            holds: Some(served == points.len()),
        });
    }
    let sections = vec![(
        "Each agent is trained once. Its search on the test scans is stopped after each step."
            .into(),
        summary,
    )];
    Ok(Findings {
        sections,
        claims,
        metrics,
        ..Findings::new(Figure::new("", 2, vec![error_panel, hold_panel]), numbers)
    })
}
