//! The agent and KNN on each way of setting test scans apart.

use knn_init::Settings;
use plot::{Figure, Panel};
use survey::Score;

use crate::Error;
use crate::data::Data;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::{Replicate, Runs};
use crate::statistics::{STATISTICS, Sample};
use crate::table::{Table, distinct, number, row};
use crate::tasks::answers::score;

pub(super) const KIND: Kind = Kind::of_agents("splits", findings);

fn findings(runs: &Runs) -> Result<Findings, Error> {
    // Each split, with each method's score under each seed.
    let mut results: Vec<(String, String, Vec<Score>)> = Vec::new();
    let mut overlap = Table::new(row![
        "Test scans",
        "At a place of a training scan",
        "Exact repeats of a training scan"
    ]);
    for (series, replicates) in runs.by_series() {
        let split = name_of_split(&series.setup.data, runs);
        if results.iter().all(|result| result.0 != split) {
            for (name, settings) in
                [("KNN, Euclidean", Settings::paper()), ("KNN, Sørensen", Settings::default())]
            {
                let test = |Replicate { split, .. }: &Replicate| {
                    let model = settings.fit_survey(&split.train)?;
                    score(&split.train, &split.test, |scan| Ok(model.locate(scan)?))
                };
                results.push((
                    split.clone(),
                    name.into(),
                    replicates.iter().map(test).collect::<Result<_, _>>()?,
                ));
            }
            let [same_place, same_scan] = [false, true].map(|exact| {
                replicates
                    .iter()
                    .map(|replicate| seen(replicate, exact))
                    .collect::<Sample>()
                    .show(2)
            });
            overlap.push(row![split, same_place, same_scan]);
        }
        let taken = results.iter().any(|result| result.0 == split && result.1 == series.own);
        let scores = replicates
            .iter()
            .map(|replicate| runs.test(series, replicate))
            .collect::<Result<_, _>>()?;
        results.push((split, if taken { &series.name } else { &series.own }.clone(), scores));
    }

    let splits = distinct(results.iter().map(|r| r.0.clone()));
    let methods = distinct(results.iter().map(|r| r.1.clone()));
    results.sort_by_key(|result| splits.iter().position(|split| *split == result.0));
    let mut numbers = Table::new(row!["split", "method", "seed", "mean", "median", "p75", "p95"]);
    let mut summary = Table::new(row!["Test scans", "Method", "Mean", "Median", "Share within 1"]);
    let mut metrics = Vec::new();
    for (split, method, scores) in &results {
        for (seed, score) in runs.design.seeds.iter().zip(scores) {
            numbers.push(
                [
                    row![split, method, seed],
                    STATISTICS.map(|statistic| number(statistic(score))).into(),
                ]
                .concat(),
            );
        }
        let [mean, median, ..] =
            STATISTICS.map(|statistic| scores.iter().filter_map(statistic).collect::<Sample>());
        let close: Sample =
            scores.iter().filter_map(|score| Some(1.0 - score.share_over(1.0)?)).collect();
        summary.push(row![split, method, mean.show(2), median.show(2), close.show(2)]);
        metrics.push((format!("{method} on {split}"), mean.mean()));
    }
    let bar = |split: &String, method: &String| {
        let name = format!("{method} on {split}");
        metrics.iter().find(|metric| metric.0 == name).map_or(0.0, |metric| metric.1)
    };
    let groups = splits
        .iter()
        .map(|split| (split.clone(), methods.iter().map(|method| bar(split, method)).collect()))
        .collect();
    let panel = Panel::bars(&format!("mean error ({})", runs.unit()), methods.clone(), groups);
    let hidden = "A random split hides that its test scans come from the very places that the model was trained on, so it measures \
        recall of surveyed places, not localisation. These are the shares of each split's test scans that training has already seen.";
    let sections = vec![("Errors on the test scans.".into(), summary), (hidden.into(), overlap)];
    Ok(Findings { sections, metrics, ..Findings::new(Figure::new("", 1, vec![panel]), numbers) })
}

/// How `data` sets test scans apart, and all else in which another series' data differs from it.
fn name_of_split(data: &Data, runs: &Runs) -> String {
    let varying = |part: fn(&Data) -> String| {
        let differs = runs.design.series.iter().any(|s| part(&s.setup.data) != part(data));
        differs.then(|| part(data))
    };
    let parts = [
        varying(Data::describe),
        Some(data.split.describe().into()),
        varying(|data| format!("test share {}", data.test_share)),
        varying(|data| data.most_scans.map_or("all scans".into(), |most| format!("{most} scans"))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The share of test scans at a training place or, if `exact`, with a training scan's readings too.
fn seen<'a>(replicate: &'a Replicate, exact: bool) -> f64 {
    let key = |r: &'a survey::Record| (r.place(), exact.then(|| r.scan.key()));
    let trained: std::collections::HashSet<_> =
        replicate.split.train.records.iter().map(key).collect();
    let seen =
        replicate.split.test.records.iter().map(|record| f64::from(trained.contains(&key(record))));
    seen.collect::<Sample>().mean()
}
