//! The agent and its rivals as the test scans get noise and lose access points.

use plot::{Figure, Panel};
use survey::Damage;

use crate::Error;
use crate::claim::Claim;
use crate::design::Series;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::{Replicate, Runs, answer};
use crate::statistics::{Sample, line};
use crate::table::{Table, number, row};
use crate::tasks::Task;
use crate::tasks::answers::score;
use crate::tasks::rivals::Rivals;

pub(super) const KIND: Kind = Kind {
    tasks: |setup| vec![Task::Agent(setup.agent.clone()), Task::Rivals(setup.agent.clone())],
    reads: &["measure.noise", "measure.switched_off"],
    ..Kind::of_agents("robustness", findings)
};

const METHODS: [&str; 4] = ["agent", "weighted KNN", "regressor", "grid classifier"];

/// Each method's mean error under each damage.
fn errors(
    runs: &Runs,
    series: &Series,
    replicate: &Replicate,
    damages: &[(f64, Damage)],
) -> Result<Vec<[f64; 4]>, Error> {
    let train = &replicate.split.train;
    let agent = runs.agent(series, replicate)?;
    let knn = knn_init::Settings::paper().fit_survey(train)?;
    let rivals = Rivals::load(
        &series.setup.agent,
        &replicate.split.train,
        &replicate.jobs[1].result(runs.folder)?,
    )?;
    let under = |(_, damage): &(f64, Damage)| {
        let test = damage.apply(&replicate.split.test, replicate.seed);
        let scores = [
            score(train, &test, |scan| answer(&agent, scan))?,
            score(train, &test, |scan| Ok(knn.locate(scan)?))?,
            score(train, &test, |scan| Ok(Some(rivals.locate(scan)?[0])))?,
            score(train, &test, |scan| Ok(Some(rivals.locate(scan)?[1])))?,
        ];
        Ok(scores.map(|score| score.mean().unwrap_or(f64::NAN)))
    };
    damages.iter().map(under).collect()
}

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let measure = &runs.design.measure;
    let axes: [(&str, &str, Vec<_>); 2] = [
        (
            "noise",
            "noise on the test scans (dB)",
            measure.noise.iter().map(|&db| (db.into(), Damage::Noise(db))).collect(),
        ),
        (
            "switched off",
            "share of access points switched off",
            measure.switched_off.iter().map(|&share| (share, Damage::SwitchedOff(share))).collect(),
        ),
    ];
    let mut numbers = Table::new(row!["series", "seed", "damage", "amount", "method", "mean"]);
    let mut summary =
        Table::new([row!["Series", "Damage"], METHODS.map(Into::into).into()].concat());
    let mut panels = Vec::new();
    let mut claims = Vec::new();
    let mut metrics = Vec::new();
    for (series, replicates) in runs.by_series() {
        for (kind, label, damages) in &axes {
            let by_seed = replicates
                .iter()
                .map(|replicate| errors(runs, series, replicate, damages))
                .collect::<Result<Vec<_>, _>>()?;
            let sample = |damage: usize, method: usize| {
                by_seed.iter().map(|errors| errors[damage][method]).collect::<Sample>()
            };
            for (damage, (amount, _)) in damages.iter().enumerate() {
                for (replicate, errors) in replicates.iter().zip(&by_seed) {
                    for (method, error) in METHODS.iter().zip(errors[damage]) {
                        numbers.push(row![
                            series.name,
                            replicate.seed,
                            kind,
                            amount,
                            method,
                            number(Some(error))
                        ]);
                    }
                }
                summary.push(
                    [
                        row![series.name, format!("{kind} {amount}")],
                        (0..4).map(|method| sample(damage, method).show(2)).collect(),
                    ]
                    .concat(),
                );
            }
            let marks = METHODS.iter().enumerate().map(|(m, name)| {
                line(
                    name,
                    m,
                    damages.iter().enumerate().map(|(d, (amount, _))| (*amount, sample(d, m))),
                )
            });
            panels.push(
                Panel::new(label, &format!("mean error ({})", runs.unit()))
                    .titled(&series.name)
                    .with_all(marks),
            );

            let overall = [0, 1, 2, 3].map(|method| {
                let mean = |errors: &Vec<[f64; 4]>| survey::mean(errors.iter().map(|e| e[method]));
                by_seed.iter().filter_map(mean).collect::<Sample>()
            });
            metrics.extend(METHODS.iter().zip(&overall).map(|(method, error)| {
                (format!("{}, {kind}: {method}", series.name), error.mean())
            }));
            if *kind == "noise" {
                let [agent, _, regressor, classifier] = overall;
                claims.push(Claim {
                    says: "The agent withstands RSSI fluctuation better than a regressor and a classifier (a lower error, averaged over the noise levels)".into(),
                    measured: format!("{}: agent {}, regressor {}, classifier {}", series.name, agent.show(2), regressor.show(2), classifier.show(2)),
                    margins: vec![regressor.minus(&agent), classifier.minus(&agent)],
                });
            }
        }
    }
    let about = "Mean error on damaged test scans. The regressor and the classifier have the agent's hidden layers, input and \
        training noise; the classifier's cells are as large as the agent's target.";
    Ok(Findings {
        sections: vec![(about.into(), summary)],
        claims,
        metrics,
        ..Findings::new(Figure::new("", 2, panels), numbers)
    })
}
