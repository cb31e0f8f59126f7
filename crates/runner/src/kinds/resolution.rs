//! One trained agent, stopped at each radius.

use plot::{Figure, Panel};
use survey::Score;

use crate::Error;
use crate::claim::Claim;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::statistics::{Sample, line};
use crate::table::{Table, number, row};

pub(super) const KIND: Kind = Kind::of_agents("resolution", findings);

/// We take a resolution to be served if the window holds the truth this often.
const SERVED: f64 = 0.5;

/// The searches after some number of steps, with a value for each seed.
#[derive(Default)]
struct Stop {
    radius: Sample,
    error: Sample,
    /// The share of windows that hold the truth.
    holds: Sample,
}

fn findings(runs: &Runs) -> Result<Findings, Error> {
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
    let mut claims = Vec::new();
    let mut metrics = Vec::new();
    for (index, (series, replicates)) in runs.by_series().enumerate() {
        let mut stops: Vec<Stop> = Vec::new();
        for replicate in replicates {
            let paths = runs.searches(series, replicate)?;
            for steps in 0..paths.iter().map(|(path, _)| path.len()).min().unwrap_or(0) {
                let windows = || paths.iter().map(|(path, record)| (path[steps], record.position));
                let score = Score::of(
                    windows().map(|(window, truth)| (Some(window.window().centre), truth)),
                );
                let radius =
                    windows().map(|(window, _)| window.window().radius).collect::<Sample>().mean();
                let holds = windows()
                    .map(|(window, truth)| f64::from(window.outline().distance(truth) == 0.0))
                    .collect::<Sample>()
                    .mean();
                numbers.push(
                    [
                        row![series.name, replicate.seed, steps],
                        [Some(radius), score.mean(), score.quantile(0.5), Some(holds)]
                            .map(number)
                            .into(),
                    ]
                    .concat(),
                );
                stops.resize_with(stops.len().max(steps + 1), Stop::default);
                stops[steps].radius.push(radius);
                stops[steps].error.push(score.mean().unwrap_or(f64::NAN));
                stops[steps].holds.push(holds);
            }
        }
        for (steps, Stop { radius, error, holds }) in stops.iter().enumerate() {
            summary.push(row![
                series.name,
                steps,
                format!("{:.2}", radius.mean()),
                error.show(2),
                holds.show(2)
            ]);
            metrics.push((format!("{} holds after {steps}", series.name), holds.mean()));
        }
        let against_radius = |quantity: fn(&Stop) -> &Sample| {
            let points = stops.iter().map(|stop| (stop.radius.mean(), quantity(stop).clone()));
            line(&series.name, index, points)
        };
        error_panel = error_panel.with(against_radius(|stop| &stop.error));
        hold_panel = hold_panel.with(against_radius(|stop| &stop.holds));

        let served = stops.iter().take_while(|stop| stop.holds.mean() >= SERVED).count();
        let finest = &stops[served.saturating_sub(1)];
        let last = &stops[stops.len() - 1];
        claims.push(Claim {
            says: "One model serves every resolution (the window holds the truth at least half the time)".into(),
            measured: format!(
                "{}: down to radius {:.2}; at the last radius, {:.2}, it holds the truth for {}%",
                series.name, finest.radius.mean(), last.radius.mean(), last.holds.map(|share| 100.0 * share).show(0)
            ),
            margins: stops.iter().map(|stop| stop.holds.map(|share| share - SERVED)).collect(),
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
