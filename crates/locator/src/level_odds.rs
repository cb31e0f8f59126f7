//! Calibrates the probability of each floor.

use serde::{Deserialize, Serialize};

use crate::familiarity::Resemblance;
use crate::holdout::HeldOutScan;

const SMOOTHINGS: [f64; 9] = [1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0];
const POWERS: [f64; 6] = [0.5, 0.75, 1.0, 1.5, 2.0, 3.0];

/// A level that a method gives the probability p gets the weight (p + smoothing × misfit)^power.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LevelOdds {
    smoothing: f64,
    power: f64,
}

/// What a method gave the true level and the other possible ones, the scan's misfit, and its weight.
struct Case {
    right: f64,
    others: Vec<f64>,
    misfit: f64,
    weight: f64,
}

impl LevelOdds {
    /// The odds with the least log loss on the `samples`, which come from so many independent `draws`.
    pub fn fit(samples: &[HeldOutScan], draws: usize, misfit: impl Fn(Resemblance) -> f64) -> Self {
        let case = |sample: &HeldOutScan| {
            let mut possible = sample.layout.possible_levels(&sample.prediction.evidence);
            let right = possible
                [sample.layout.levels().iter().position(|level| *level == sample.level)?]
            .take()?;
            let weight = draws as f64 / samples.len() as f64;
            Some(Case {
                right,
                others: possible.into_iter().flatten().collect(),
                misfit: misfit(sample.fit),
                weight,
            })
        };
        // Half an imagined draw that is sure and wrong: holdouts without a mistake do not rule one out.
        let imagined = Case { right: 0.0, others: vec![1.0], misfit: 1.0, weight: 0.5 };
        let cases: Vec<Case> = samples.iter().filter_map(case).chain([imagined]).collect();
        let loss = |odds: Self| {
            let of = |case: &Case| {
                let weight = odds.calibrate(case.misfit);
                case.weight
                    * (case.others.iter().map(|&p| weight(p)).sum::<f64>() / weight(case.right))
                        .ln_1p()
            };
            (cases.iter().map(of).sum::<f64>(), odds)
        };
        let all = SMOOTHINGS
            .into_iter()
            .flat_map(|smoothing| POWERS.map(|power| Self { smoothing, power }));
        all.map(loss).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are odds to choose from").1
    }

    pub fn is_sound(self) -> bool {
        (1e-9..=1.0).contains(&self.smoothing) && (0.1..=10.0).contains(&self.power)
    }

    pub fn calibrate(self, misfit: f64) -> impl Fn(f64) -> f64 {
        move |probability| (probability + self.smoothing * misfit).powf(self.power)
    }
}
