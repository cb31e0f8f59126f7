//! Smooths and sharpens the probabilities of cells until they are as often right as they say.

use runtime::calibration::Tempering;
use survey::Survey;

use crate::holdout::HeldOutScan;

const SMOOTHINGS: [f64; 9] = [1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0];
const POWERS: [f64; 6] = [0.5, 0.75, 1.0, 1.5, 2.0, 3.0];

/// What a method gave the true cell and the other possible ones, and the scan's misfit.
struct Case {
    right: f64,
    others: Vec<f64>,
    misfit: f64,
    /// The share of one independent draw, such as a place or a walk, that it stands for.
    weight: f64,
}

impl Case {
    fn loss(&self, tempering: Tempering) -> f64 {
        let weight = |&share: &f64| tempering.weight(share, self.misfit);
        self.weight * (self.others.iter().map(weight).sum::<f64>() / weight(&self.right)).ln_1p()
    }
}

/// The tempering with the least log loss on the `answers`, which are of so many independent `draws` and
/// usually have this `mismatch`.
pub(super) fn fit(
    survey: &Survey,
    answers: &[HeldOutScan],
    mismatch: f64,
    draws: usize,
) -> Tempering {
    let case = |HeldOutScan { prediction, layout, record, .. }: &HeldOutScan| {
        let truth = survey.records[*record].cell();
        let mut possible = layout.possible_cells(&prediction.evidence);
        Some(Case {
            right: possible[layout.cells().iter().position(|cell| *cell == truth)?].take()?,
            others: possible.into_iter().flatten().collect(),
            misfit: prediction.resemblance.misfit(mismatch),
            weight: draws as f64 / answers.len() as f64,
        })
    };
    // A pseudo-count of half a confident mistake, so that a perfect holdout gives no probability of 1.
    let prior = Case { right: 0.0, others: vec![1.0], misfit: 1.0, weight: 0.5 };
    let cases: Vec<Case> = answers.iter().filter_map(case).chain([prior]).collect();
    let all = SMOOTHINGS
        .into_iter()
        .flat_map(|smoothing| POWERS.map(|power| Tempering { smoothing, power }));
    let losses = all
        .map(|tempering| (cases.iter().map(|case| case.loss(tempering)).sum::<f64>(), tempering));
    losses.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are some to choose from").1
}
