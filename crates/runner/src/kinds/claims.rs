//! What the paper's text says of Figs. 5 and 7, as tests on the curves.

use super::learning_curves::{Curves, ERROR, Quantity, REWARD, STEPS};
use crate::design::Claims;
use crate::findings::Claim;

/// "Near" an iteration, and errors that are "alike", mean within this share.
const NEAR: f64 = 0.25;
/// The length of the paper's runs.
const ITERATIONS: usize = 1000;

pub(super) fn test(claims: Claims, all: &[Curves]) -> Vec<Claim> {
    let named = |name: &str| all.iter().find(|curves| curves.name == name);
    let tested = match claims {
        Claims::Scalings => named("hard")
            .zip(named("soft"))
            .zip(named("adaptive"))
            .map(|((hard, soft), adaptive)| scalings(hard, soft, adaptive)),
        Claims::Initialisations => {
            named("general").zip(named("knn")).map(|(general, knn)| initialisations(general, knn))
        }
    };
    let names = match claims {
        Claims::Scalings => "hard, soft and adaptive",
        Claims::Initialisations => "general and knn",
    };
    let measured = format!("Nothing: the claims are about series named {names}, without a sweep");
    tested.unwrap_or_else(|| vec![Claim { says: "All", measured, holds: None }])
}

fn listed(all: &[&Curves], quantity: Quantity) -> String {
    all.iter()
        .map(|curves| format!("{} {}", curves.name, curves.late(quantity).show(2)))
        .collect::<Vec<_>>()
        .join(", ")
}

/// A claim about where training ends up needs the whole run.
fn at_the_end(says: &'static str, all: &[&Curves], quantity: Quantity, holds: bool) -> Claim {
    let whole = all.iter().all(|curves| curves.iterations() >= ITERATIONS);
    Claim { says, measured: listed(all, quantity), holds: whole.then_some(holds) }
}

/// The claim that the IoW passes 0.5 near iteration `expected`, or not within the paper's run.
fn crossing(says: &'static str, curves: &Curves, expected: Option<usize>) -> Claim {
    let (found, ran) = (curves.crossing(), curves.iterations());
    let holds = match (found, expected) {
        (Some(found), Some(expected)) => {
            Some(found.abs_diff(expected) as f64 <= NEAR * expected as f64)
        }
        (Some(found), None) => Some(found > ITERATIONS),
        (None, Some(expected)) => (ran as f64 >= (1.0 + NEAR) * expected as f64).then_some(false),
        (None, None) => (ran >= ITERATIONS).then_some(true),
    };
    let measured =
        found.map_or(format!("Not in {ran} iterations"), |found| format!("At iteration {found}"));
    Claim { says, measured, holds: holds.filter(|_| curves.threshold == 0.5) }
}

fn scalings(hard: &Curves, soft: &Curves, adaptive: &Curves) -> Vec<Claim> {
    let all = [hard, adaptive, soft];
    let [steps, errors] =
        [STEPS, ERROR].map(|quantity| all.map(|curves| curves.late(quantity).mean()));
    let rewards = all.map(|curves| (curves.early(REWARD).mean(), curves.late(REWARD).mean()));
    let rises = all
        .iter()
        .zip(rewards)
        .map(|(curves, (early, late))| format!("{} {early:.1} to {late:.1}", curves.name));
    let alike = errors.iter().all(|a| errors.iter().all(|b| *a <= (1.0 + NEAR) * b));
    vec![
        at_the_end(
            "Hard scaling needs the fewest steps",
            &all,
            STEPS,
            steps[0] < steps[1].min(steps[2]),
        ),
        Claim {
            says: "Rewards rise",
            measured: rises.collect::<Vec<_>>().join(", "),
            holds: Some(rewards.iter().all(|(early, late)| late > early)),
        },
        crossing(
            "Hard: the mean IoW passes 0.5 near iteration 300 (within a quarter)",
            hard,
            Some(300),
        ),
        crossing(
            "Adaptive: it passes 0.5 near iteration 800 (within a quarter)",
            adaptive,
            Some(800),
        ),
        crossing("Soft: it does not pass 0.5 within 1,000 iterations", soft, None),
        at_the_end("The distance errors are alike (within a quarter)", &all, ERROR, alike),
        at_the_end(
            "Adaptive scaling has the smallest distance error",
            &all,
            ERROR,
            errors[1] < errors[0].min(errors[2]),
        ),
    ]
}

fn initialisations(general: &Curves, knn: &Curves) -> Vec<Claim> {
    let fewer = knn.late(STEPS).mean() < general.late(STEPS).mean();
    vec![at_the_end("KNN initialisation needs fewer steps", &[general, knn], STEPS, fewer)]
}
