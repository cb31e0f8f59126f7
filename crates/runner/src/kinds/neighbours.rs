//! KNN and weighted KNN against k: Fig. 6.

use knn_init::{Settings, Weights};
use plot::{Figure, Panel};
use survey::Score;

use crate::Error;
use crate::claim::Claim;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::statistics::{Sample, line};
use crate::table::{Table, number, row};

pub(super) const KIND: Kind = Kind {
    tasks: |_| Vec::new(),
    reads: &["measure.k", "measure.outliers"],
    ..Kind::of_agents("neighbours", findings)
};

const VARIANTS: [(&str, Weights); 2] =
    [("KNN", Weights::Uniform), ("weighted KNN", Weights::InverseDistance)];
/// The paper's choice. We call it a good balance if its mean error is within a quarter of the best,
/// and each share of outliers within a percentage point.
const CHOSEN: usize = 5;
const MARGINS: [fn(f64) -> f64; 3] = [|best| 1.25 * best, |best| best + 0.01, |best| best + 0.01];

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let (largest, [far, farther]) = (runs.design.measure.k, runs.design.measure.outliers);
    let mut numbers = Table::new(row![
        "series",
        "seed",
        "k",
        "mean",
        format!("over_{far}"),
        format!("over_{farther}")
    ]);
    let mut summary = Table::new(row![
        "Method",
        "k",
        "Mean error",
        format!("Share over {far}"),
        format!("Share over {farther}")
    ]);
    // For each line, for each k, the three quantities.
    let mut lines: Vec<(String, Vec<[Sample; 3]>)> = Vec::new();
    for (series, replicates) in runs.by_series() {
        let mut found = Vec::new();
        for replicate in replicates {
            let model =
                Settings { k: largest, ..Settings::paper() }.fit_survey(&replicate.split.train)?;
            let neighbours = replicate
                .split
                .test
                .records
                .iter()
                .map(|record| Ok((model.neighbours(&record.scan)?, record.position)));
            found.push(neighbours.collect::<Result<Vec<_>, Error>>()?);
        }
        for (variant, weights) in VARIANTS {
            let name = runs.label(variant, series);
            let mut points = Vec::new();
            for k in 1..=largest {
                let mut by_seed = Vec::new();
                for (replicate, found) in replicates.iter().zip(&found) {
                    let score = Score::of(found.iter().map(|(near, truth)| {
                        (near.as_ref().map(|near| near.reweighed(k, weights).position()), *truth)
                    }));
                    let values = [score.mean(), score.share_over(far), score.share_over(farther)];
                    numbers
                        .push([row![name, replicate.seed, k], values.map(number).into()].concat());
                    by_seed.push(values);
                }
                let point: [Sample; 3] =
                    [0, 1, 2].map(|i| by_seed.iter().filter_map(|values| values[i]).collect());
                if [1, CHOSEN, largest].contains(&k) {
                    summary.push(row![
                        name,
                        k,
                        point[0].show(2),
                        point[1].show(3),
                        point[2].show(3)
                    ]);
                }
                points.push(point);
            }
            lines.push((name, points));
        }
    }

    let labels = [
        ("(a) Mean error".into(), runs.unit()),
        (format!("(b) Errors over {far}"), "share"),
        (format!("(c) Errors over {farther}"), "share"),
    ];
    let panel = |(quantity, (title, label)): (usize, (String, &str))| {
        let marks = lines.iter().enumerate().map(|(i, (name, points))| {
            line(name, i, (1..).map(f64::from).zip(points.iter().map(|p| p[quantity].clone())))
        });
        Panel::new("k", label).titled(title).x_range(0.0, largest as f64).with_all(marks)
    };
    let mut findings = Findings::new(
        Figure::new("", 3, labels.into_iter().enumerate().map(panel).collect()),
        numbers,
    );
    findings.sections.push((
        "Euclidean distance between dBm, as in the paper. `table.csv` has every k.".into(),
        summary,
    ));
    if let Some(chosen) = lines[1].1.get(CHOSEN - 1) {
        // The k that is best over all seeds. Each seed's own best would be its luckiest.
        let best = [0, 1, 2].map(|i| {
            let all = lines[..2].iter().flat_map(|line| &line.1).map(|point| &point[i]);
            all.min_by(|a, b| a.mean().total_cmp(&b.mean())).unwrap_or(&chosen[i])
        });
        let beside = |i: usize, decimals| {
            format!("{} (best of any k: {})", chosen[i].show(decimals), best[i].show(decimals))
        };
        findings.claims.push(Claim {
            says: "Weighted KNN with k = 5 balances error and outliers (error within a quarter of the best, shares within a point)".into(),
            measured: format!(
                "Mean error {}; over {far}: {}; over {farther}: {}",
                beside(0, 2), beside(1, 3), beside(2, 3)
            ),
            margins: (0..3).map(|i| best[i].map(MARGINS[i]).minus(&chosen[i])).collect(),
        });
        findings.metrics.push(("weighted k = 5 error".into(), chosen[0].mean()));
    }
    Ok(findings)
}
