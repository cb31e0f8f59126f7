//! Training curves: Figs. 5 and 7.

use agent::Means;
use plot::{Figure, Panel};

use super::{Runs, claims, line, number};
use crate::Error;
use crate::report::Findings;
use crate::statistics::Sample;
use crate::table::{Table, row};
use crate::tasks::paper::{self, Iteration};

pub(super) type Quantity = fn(&Means) -> f64;
pub(super) const STEPS: Quantity = |means| means.steps;
pub(super) const REWARD: Quantity = |means| means.reward;
pub(super) const IOW: Quantity = |means| means.iow;
pub(super) const ERROR: Quantity = |means| means.error;
const QUANTITIES: [(&str, Quantity); 4] =
    [("steps", STEPS), ("reward", REWARD), ("iow", IOW), ("error", ERROR)];

/// One iteration's mean IoW is noisy, so lines and crossings use a moving mean over this share of
/// the run.
const SMOOTHED_OVER: f64 = 0.02;

/// A series' iterations, for each seed.
pub(super) struct Curves {
    pub name: String,
    pub threshold: f64,
    seeds: Vec<Vec<Iteration>>,
}

impl Curves {
    pub fn iterations(&self) -> usize {
        self.seeds[0].len()
    }

    fn over(&self, range: std::ops::Range<usize>, quantity: Quantity) -> Sample {
        let mean = |curve: &Vec<Iteration>| {
            curve[range.clone()].iter().map(|i| quantity(&i.greedy)).collect::<Sample>().mean()
        };
        self.seeds.iter().map(mean).collect()
    }

    /// The mean over the first tenth of the run.
    pub fn early(&self, quantity: Quantity) -> Sample {
        self.over(0..self.iterations().div_ceil(10), quantity)
    }

    /// The mean over the last tenth.
    pub fn late(&self, quantity: Quantity) -> Sample {
        self.over(self.iterations() - self.iterations().div_ceil(10)..self.iterations(), quantity)
    }

    fn smoothed(&self, quantity: Quantity) -> impl Iterator<Item = (f64, Sample)> {
        let (count, reach) =
            (self.iterations(), (SMOOTHED_OVER / 2.0 * self.iterations() as f64) as usize);
        (0..count).map(move |i| {
            ((i + 1) as f64, self.over(i.saturating_sub(reach)..count.min(i + reach + 1), quantity))
        })
    }

    /// The first iteration at which the plotted IoW reaches the threshold.
    pub fn crossing(&self) -> Option<usize> {
        self.smoothed(IOW).position(|(_, iow)| iow.mean() >= self.threshold).map(|i| i + 1)
    }
}

pub(super) fn findings(runs: &Runs) -> Result<Findings, Error> {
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
    let (mut all, mut metrics) = (Vec::new(), Vec::new());
    for (series, trials) in runs.by_series() {
        let seeds = trials
            .iter()
            .map(|trial| paper::curve(&trial.jobs[0].result(runs.folder)?))
            .collect::<Result<Vec<_>, _>>()?;
        for (trial, curve) in trials.iter().zip(&seeds) {
            for (done, Iteration { greedy, played }) in curve.iter().enumerate() {
                let values =
                    |means| QUANTITIES.map(|(_, quantity)| number(Some(quantity(means)))).to_vec();
                let epsilon = number(Some(series.setup.agent.learner.epsilon(done)));
                numbers.push(
                    [
                        row![series.name, trial.seed, done + 1],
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
        let tested = trials
            .iter()
            .map(|trial| Ok(runs.test_agent(series, trial)?.mean().unwrap_or(f64::NAN)));
        let tested = tested.collect::<Result<Sample, Error>>()?;
        let late = QUANTITIES.map(|(_, quantity)| curves.late(quantity).show(2)).to_vec();
        let crossing = curves.crossing().map_or("never".into(), |iteration| iteration.to_string());
        summary.push([row![series.name], late, row![crossing, tested.show(2)]].concat());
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
    Ok(Findings {
        figure: Figure::new("", 2, labels.into_iter().zip(QUANTITIES).map(panel).collect()),
        numbers: ("curves.csv", numbers),
        sections: vec![(about.into(), summary)],
        claims: runs.experiment.claims.map_or_else(Vec::new, |which| claims::judge(which, &all)),
        metrics,
    })
}
