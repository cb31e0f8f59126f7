//! The distribution of the test errors: Fig. 8. A series that sets `locator.method` is that method's,
//! and any other the paper's agent's.

use plot::{Figure, Mark, Panel};
use survey::Score;

use crate::Error;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::statistics::{STATISTICS, Sample, line};
use crate::table::{Table, number, row};
use crate::tasks::Task;

pub(super) const KIND: Kind = Kind {
    tasks: |setup| {
        vec![if setup.names_method {
            Task::method(setup)
        } else {
            Task::Agent(setup.agent.clone())
        }]
    },
    ..Kind::of_agents("cdf", findings)
};

/// A line over several seeds is drawn through this many quantiles of their errors.
const POINTS: usize = 300;

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let mut numbers = Table::new(row!["series", "seed", "mean", "median", "p75", "p95"]);
    let mut summary =
        Table::new(row!["Series", "Mean", "Median", "75th percentile", "95th percentile"]);
    let mut marks = Vec::new();
    let mut metrics = Vec::new();
    let close = 4.0 * runs.design.series[0].setup.agent.env.target_radius;
    for (series, replicates) in runs.by_series() {
        let scores = replicates
            .iter()
            .map(|replicate| runs.test(series, replicate))
            .collect::<Result<Vec<_>, _>>()?;
        for (replicate, score) in replicates.iter().zip(&scores) {
            numbers.push(
                [
                    row![series.name, replicate.seed],
                    STATISTICS.map(|statistic| number(statistic(score))).into(),
                ]
                .concat(),
            );
        }
        let samples =
            STATISTICS.map(|statistic| scores.iter().filter_map(statistic).collect::<Sample>());
        summary.push(
            [row![series.name], samples.iter().map(|sample| sample.show(2)).collect()].concat(),
        );
        // A few errors across the whole floor sway the mean, so the check compares steadier figures.
        let within =
            scores.iter().filter_map(|score| score.share_over(close)).map(|over| 1.0 - over);
        metrics.push((format!("{} median test error", series.name), samples[1].mean()));
        metrics.push((
            format!("{} share within {close}", series.name),
            within.collect::<Sample>().mean(),
        ));
        marks.push(cdf(&series.name, marks.len(), &scores));
    }
    let panel = Panel::new(&format!("error ({})", runs.unit()), "share of test scans")
        .y_range(0.0, 1.0)
        .with_all(marks);
    let panels = vec![
        panel.clone().titled("(a) All errors"),
        panel.titled("(b) Small errors").x_range(0.0, close),
    ];
    let about = "Errors on the test scans, searching without the answer.";
    Ok(Findings {
        sections: vec![(about.into(), summary)],
        metrics,
        ..Findings::new(Figure::new("", 2, panels), numbers)
    })
}

fn cdf(name: &str, series: usize, scores: &[Score]) -> Mark {
    let mut errors: Vec<f64> = scores.iter().flat_map(Score::errors).copied().collect();
    if scores.len() == 1 {
        return Mark::cdf(name, series, &errors);
    }
    errors.sort_by(f64::total_cmp);
    let limits = errors.iter().rev().step_by(errors.len().div_ceil(POINTS).max(1)).rev();
    let within = |limit| scores.iter().filter_map(|s| Some(1.0 - s.share_over(limit)?)).collect();
    line(name, series, limits.map(|&limit| (limit, within(limit))))
}
