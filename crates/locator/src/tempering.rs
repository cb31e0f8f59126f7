//! Calibrates the probability of each floor, or of each room.

use serde::{Deserialize, Serialize};

const SMOOTHINGS: [f64; 9] = [1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0];
const POWERS: [f64; 6] = [0.5, 0.75, 1.0, 1.5, 2.0, 3.0];

/// What a method gives the probability p gets the weight (p + smoothing × misfit)^power.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tempering {
    smoothing: f64,
    power: f64,
}

/// What a method gave the true answer and the other possible ones, and the scan's misfit.
pub(crate) struct Case {
    pub right: f64,
    pub others: Vec<f64>,
    pub misfit: f64,
    /// The share of one independent draw, such as a place or a walk, that it stands for.
    pub weight: f64,
}

impl Tempering {
    /// The one with the least log loss on the `cases`.
    pub fn fit(cases: impl Iterator<Item = Case>) -> Self {
        // A pseudo-count of half a confident mistake, so that a perfect holdout gives no probability of 1.
        let prior = Case { right: 0.0, others: vec![1.0], misfit: 1.0, weight: 0.5 };
        let cases: Vec<Case> = cases.chain([prior]).collect();
        let loss = |tempering: Self| {
            let of = |case: &Case| {
                let weight = tempering.calibrate(case.misfit);
                case.weight
                    * (case.others.iter().map(|&p| weight(p)).sum::<f64>() / weight(case.right))
                        .ln_1p()
            };
            (cases.iter().map(of).sum::<f64>(), tempering)
        };
        let all = SMOOTHINGS
            .into_iter()
            .flat_map(|smoothing| POWERS.map(|power| Self { smoothing, power }));
        all.map(loss).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are some to choose from").1
    }

    pub fn is_sound(self) -> bool {
        (1e-9..=1.0).contains(&self.smoothing) && (0.1..=10.0).contains(&self.power)
    }

    pub fn calibrate(self, misfit: f64) -> impl Fn(f64) -> f64 {
        move |probability| (probability + self.smoothing * misfit).powf(self.power)
    }
}
