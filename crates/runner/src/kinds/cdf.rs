//! The distribution of the agent's test errors: Fig. 8.

use plot::{Figure, Mark, Panel};

use crate::Error;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::statistics::{STATISTICS, Sample};
use crate::table::{Table, number, row};

pub(super) const KIND: Kind = Kind::of_agents("cdf", findings);

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let mut numbers = Table::new(row!["series", "seed", "mean", "median", "p75", "p95"]);
    let mut summary =
        Table::new(row!["Series", "Mean", "Median", "75th percentile", "95th percentile"]);
    let (mut marks, mut metrics) = (Vec::new(), Vec::new());
    for (series, replicates) in runs.by_series() {
        let scores = replicates
            .iter()
            .map(|replicate| runs.test_agent(series, replicate))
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
        metrics.push((format!("{} test error", series.name), samples[0].mean()));
        let errors: Vec<f64> = scores.iter().flat_map(|score| score.errors()).copied().collect();
        marks.push(Mark::cdf(&series.name, marks.len(), &errors));
    }
    let panel = Panel::new(&format!("error ({})", runs.unit()), "share of test scans")
        .y_range(0.0, 1.0)
        .with_all(marks);
    let close = 4.0 * runs.design.series[0].setup.agent.env.target_radius;
    let panels = vec![
        panel.clone().titled("(a) All errors"),
        panel.titled("(b) Small errors").x_range(0.0, close),
    ];
    let about =
        "Errors on the test scans, searching without the answer. The figure pools the seeds.";
    Ok(Findings {
        sections: vec![(about.into(), summary)],
        metrics,
        ..Findings::new(Figure::new("", 2, panels), numbers)
    })
}
