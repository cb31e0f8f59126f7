//! What the paper's text says of Figs. 5 and 7, as tests on the curves.

use super::learning_curves::{Curves, ERROR, Quantity, REWARD, STEPS};
use crate::claim::Claim;
use crate::design::Claims;
use crate::statistics::Sample;

/// "Near" an iteration, and errors that are "alike", mean within this share.
const NEAR: f64 = 0.25;
/// The length of the paper's runs.
const ITERATIONS: usize = 1000;

pub(super) fn test(claims: Claims, all: &[Curves]) -> Vec<Claim> {
    let named = |name: &str| all.iter().find(|curves| curves.name == name);
    let needs = |names: &str| {
        let measured =
            format!("Nothing: the claims are about series named {names}, without a sweep");
        vec![Claim { says: "All".into(), measured, margins: Vec::new() }]
    };
    match claims {
        Claims::Scalings => match ["hard", "soft", "adaptive"].map(named) {
            [Some(hard), Some(soft), Some(adaptive)] => scalings(hard, soft, adaptive),
            _ => needs("hard, soft and adaptive"),
        },
        Claims::Initialisations => match ["general", "knn"].map(named) {
            [Some(general), Some(knn)] => {
                vec![least("KNN initialisation needs fewer steps", STEPS, &[knn, general])]
            }
            _ => needs("general and knn"),
        },
        Claims::AdaptiveCrossing => all.iter().map(|curves| passes_near(800, curves)).collect(),
    }
}

fn scalings(hard: &Curves, soft: &Curves, adaptive: &Curves) -> Vec<Claim> {
    let all = [hard, adaptive, soft];
    let rise = |curves: &Curves| curves.late(REWARD).minus(&curves.early(REWARD));
    let rises = all.map(|curves| format!("{} by {}", curves.name, rise(curves).show(1)));
    let errors = all.map(|curves| curves.late(ERROR));
    let alike =
        errors.iter().flat_map(|a| errors.iter().map(|b| b.map(|b| (1.0 + NEAR) * b).minus(a)));
    vec![
        least("Hard scaling needs the fewest steps", STEPS, &all),
        Claim {
            says: "Rewards rise".into(),
            measured: rises.join(", "),
            margins: all.map(rise).into(),
        },
        passes_near(300, hard),
        passes_near(800, adaptive),
        crossing("does not pass 0.5 within 1,000 iterations", soft, ITERATIONS, None),
        at_the_end(
            "The distance errors are alike (within a quarter)",
            ERROR,
            &all,
            alike.collect(),
        ),
        least("Adaptive scaling has the smallest distance error", ERROR, &[adaptive, hard, soft]),
    ]
}

/// The claim that the first of `all` ends with the least of a `quantity`.
fn least(says: &str, quantity: Quantity, all: &[&Curves]) -> Claim {
    let margins = all[1..].iter().map(|other| other.late(quantity).minus(&all[0].late(quantity)));
    let margins: Vec<Sample> = margins.collect();
    let gaps: Vec<String> = margins.iter().map(|margin| margin.show(2)).collect();
    let mut claim = at_the_end(says, quantity, all, margins);
    claim.measured += &format!("; over {}, seed by seed: {}", all[0].name, gaps.join(" and "));
    claim
}

/// A claim about where training ends up needs the whole run.
fn at_the_end(says: &str, quantity: Quantity, all: &[&Curves], margins: Vec<Sample>) -> Claim {
    let is_whole = all.iter().all(|curves| curves.iterations() >= ITERATIONS);
    let values =
        all.iter().map(|curves| format!("{} {}", curves.name, curves.late(quantity).show(2)));
    Claim {
        says: says.into(),
        measured: values.collect::<Vec<_>>().join(", "),
        margins: if is_whole { margins } else { Vec::new() },
    }
}

fn passes_near(iteration: usize, curves: &Curves) -> Claim {
    let [earliest, latest] =
        [1.0 - NEAR, 1.0 + NEAR].map(|share| (share * iteration as f64) as usize);
    let says = format!("passes 0.5 near iteration {iteration} (within a quarter)");
    crossing(&says, curves, earliest - 1, Some(latest))
}

/// The claim that the IoW stays below 0.5 for `below` iterations, and has passed it `by` a later one.
/// Its margins are heights of the curve, since a seed that never passes has no iteration to average.
fn crossing(says: &str, curves: &Curves, below: usize, by: Option<usize>) -> Claim {
    let ran = curves.iterations();
    let last = by.unwrap_or(below);
    let mut margins = vec![curves.peak(below).map(|iow| 0.5 - iow)];
    margins.extend(by.map(|by| curves.peak(by).map(|iow| iow - 0.5)));
    let peaks = [Some(below), by].into_iter().flatten().filter(|&until| until <= ran);
    let peaks =
        peaks.map(|until| format!("; highest IoW by {until}: {}", curves.peak(until).show(3)));
    Claim {
        says: format!("{}: the mean IoW {says}", curves.name),
        measured: format!("First passes: {}{}", curves.crossing(), peaks.collect::<String>()),
        margins: if ran >= last && curves.threshold == 0.5 { margins } else { Vec::new() },
    }
}
