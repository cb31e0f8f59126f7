//! Whether one set of answers is better than another, or only luckier.

use rand::seq::IndexedRandom;
use serde::Serialize;
use serde_json::{Value, json};
use survey::random::stream;
use survey::{Draws, HeldOutBy, quantile};

use crate::Evaluation;

/// The ends of the interval then move by about a twentieth of its width from seed to seed.
const RESAMPLES: u64 = 2000;

/// A paired bootstrap of the mean error, over the scans that both answered.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// This mean error minus the baseline's. Below zero, this one is better.
    pub difference: f64,
    /// The 95% interval of that, if there are two groups or more.
    pub interval: Option<[f64; 2]>,
    /// What is drawn as a whole. The errors of one place or walk are much alike, so drawing scans would
    /// give far too narrow an interval.
    pub by: HeldOutBy,
    /// How many of those there are.
    pub groups: usize,
    /// How many scans they have.
    pub scans: usize,
}

impl Evaluation {
    /// Compares these answers with a `baseline`'s for the same survey, if any scan has both.
    pub fn compared_with(&self, baseline: &Self) -> Option<Comparison> {
        let error = |of: &Self, scan: usize| {
            Some(of.fixes.get(scan)?.position?.distance(self.survey.records[scan].point()?))
        };
        let total = |group: &Vec<usize>| {
            let differences =
                group.iter().filter_map(|&scan| Some(error(self, scan)? - error(baseline, scan)?));
            differences.fold((0.0, 0), |(sum, scans), difference| (sum + difference, scans + 1))
        };
        let Draws { by, walks, places } = Draws::of(&self.survey);
        let groups = walks.iter().chain(places.iter().map(|place| &place.records));
        let groups: Vec<(f64, usize)> = groups.map(total).filter(|group| group.1 > 0).collect();
        let resampled = |number: u64| {
            let random = &mut stream(0, "bootstrap", number);
            pooled(groups.iter().filter_map(|_| groups.choose(random))).0
        };
        let means: Vec<f64> = (0..RESAMPLES).map(resampled).collect();
        let (difference, scans) = pooled(groups.iter());
        let ends = [0.025, 0.975].map(|p| quantile(means.iter().copied(), p).unwrap_or(difference));
        let interval = (groups.len() > 1).then_some(ends);
        (scans > 0).then_some(Comparison { difference, interval, by, groups: groups.len(), scans })
    }
}

/// The mean and the count over `groups`, each a sum and a count.
fn pooled<'a>(groups: impl Iterator<Item = &'a (f64, usize)>) -> (f64, usize) {
    let (sum, count) = groups.fold((0.0, 0), |all, group| (all.0 + group.0, all.1 + group.1));
    (sum / count as f64, count)
}

/// The figures of each of `all`, which answer the same survey, under the keys of `zoomloc score --json`.
pub fn side_by_side(all: &[(String, Evaluation)]) -> Vec<Value> {
    let figures = |(number, (name, evaluation)): (usize, &(String, Evaluation))| {
        let mut json = json!({ "file": name });
        for (key, value) in evaluation.to_json().as_object().into_iter().flatten() {
            json[key] = value.clone();
        }
        json["in_training"] = Value::Null;
        json["against_first"] = json!((number > 0).then(|| evaluation.compared_with(&all[0].1)));
        json
    };
    all.iter().enumerate().map(figures).collect()
}
