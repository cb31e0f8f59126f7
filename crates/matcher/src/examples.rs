//! What the matcher is asked in training, and the right answers.

use std::collections::HashSet;

use anyhow::Result;
use rand::Rng;
use rand::seq::IndexedRandom;
use runtime::belief::Estimate;
use runtime::zoom::candidates::{Candidate, Vector};
use runtime::zoom::matcher::{Matcher, ROUNDING};
use runtime::zoom::{Proposal, Proposer};
use runtime::{Fitted, Knn, Predictor};
use survey::random::Random;
use survey::{Damage, Point, Record, Survey, mean};

use crate::trials::Trial;

/// The scans that are asked of a site with a network, and of one without.
const QUERIES: [usize; 2] = [400, 120];
/// So many of them at a time suffer the same damage.
const DAMAGED_TOGETHER: usize = 30;
/// The share of the scans between places for which the matcher is told so, as `zoom.snap = false` does.
const TOLD_BETWEEN: f64 = 0.15;
/// Errors count as a share of KNN's on the site, or of so many units if that is more.
const LEAST_BASELINE: f64 = 0.4;

/// One scan's candidates.
pub struct Example {
    /// What the matcher sees.
    pub candidates: Vec<Candidate>,
    /// Where the scan was taken.
    pub position: Vector,
    /// In which cell.
    pub cell: usize,
    /// KNN's mean error on the site's scans that are like this one, in units.
    pub baseline: f32,
    /// KNN's error on this one.
    pub knn: f32,
    /// Whether the scan was taken at a place that the site has.
    pub is_at_place: bool,
    /// Whether the scan was badly damaged.
    pub is_aged: bool,
}

impl Example {
    /// The error of the `matcher`'s answer, in units.
    pub fn error(&self, matcher: &Matcher) -> f64 {
        let point = |at: Vector| Point::from(at.map(f64::from));
        let points = matcher.judge(&self.candidates).points;
        let points: Vec<_> =
            points.into_iter().map(|(at, weight)| (point(at), weight.into())).collect();
        let answer = Estimate::Median { rounding: ROUNDING }.of(&points);
        answer.unwrap_or_default().distance(point(self.position))
    }
}

/// The baseline that errors on a `survey` are measured against.
pub(crate) fn knn(survey: &Survey) -> Result<Predictor> {
    Ok(Predictor::new(Fitted::Knn(Knn::new(Default::default(), survey)?.into()), survey)?)
}

/// The examples of a `trial`. Each of its scans is asked as it might be heard soon after the survey, and long after.
pub fn of(trial: &Trial, random: &mut Random) -> Result<Vec<Example>> {
    let Trial { map, queries, settings } = trial;
    if map.filter(|_, record| !record.scan.is_empty()).places().len() < 2 {
        return Ok(Vec::new());
    }
    let lift = map.lift();
    let map = map.clone().lifted(lift);
    let site = Site {
        proposer: settings.fit_proposer(&map, random.random())?,
        knn: knn(&map)?,
        places: map.records.iter().map(|record| record.position.key()).collect(),
    };
    let most = QUERIES[usize::from(settings.networks == 0)];
    let queries = queries.with(queries.records.choose_multiple(random, most).cloned());
    let queries = queries.aligned_with(&map)?.lifted(lift);

    let mut examples = Vec::new();
    for records in queries.records.chunks(DAMAGED_TOGETHER) {
        for is_aged in [false, true] {
            let scans = damaged(queries.with(records.iter().cloned()), is_aged, random);
            examples.extend(
                scans.records.iter().filter_map(|record| site.example(record, is_aged, random)),
            );
        }
    }
    let baselines = [false, true].map(|is_aged| {
        let alike = examples.iter().filter(|example| example.is_aged == is_aged);
        mean(alike.map(|example| example.knn.into())).unwrap_or(0.0).max(LEAST_BASELINE) as f32
    });
    examples
        .iter_mut()
        .for_each(|example| example.baseline = baselines[usize::from(example.is_aged)]);
    Ok(examples)
}

/// The `scans` as they might be heard a few days later, or if they are `aged`, by another device a year later. A
/// survey's own scans match it so well that the matcher would know by that alone which were taken at its places.
fn damaged(mut scans: Survey, is_aged: bool, random: &mut Random) -> Survey {
    let of_age = |chance: f64| if is_aged { chance } else { 0.0 };
    let damages = [
        (0.6, Damage::Noise(random.random_range(1.0..5.0))),
        (of_age(0.5), Damage::Offset(random.random_range(-12.0..12.0))),
        (of_age(0.5), Damage::SwitchedOff(random.random_range(0.05..0.45))),
        (of_age(0.3), Damage::Moved(random.random_range(0.02..0.15))),
        (of_age(0.2), Damage::SwitchedOn(0.05)),
    ];
    for (chance, damage) in damages {
        if random.random_bool(chance) {
            scans = damage.apply(&scans, random.random());
        }
    }
    scans
}

struct Site {
    proposer: Proposer,
    knn: Predictor,
    /// Where it was surveyed.
    places: HashSet<[u64; 2]>,
}

impl Site {
    /// `None` if the `record` heard nothing that the site knows, or is in a cell that it lacks.
    fn example(&self, record: &Record, is_aged: bool, random: &mut Random) -> Option<Example> {
        let cell = self.knn.layout().cells().iter().position(|cell| *cell == record.cell())?;
        let is_at_place = self.places.contains(&record.position.key());
        let may_stand = is_at_place || !random.random_bool(TOLD_BETWEEN);
        let network = self.proposer.search(&record.scan);
        let Proposal { origin, unit, candidates, .. } =
            self.proposer.propose(&record.scan, network.as_ref(), may_stand)?;
        let in_units = |length: f64| (length / unit) as f32;
        let knn = self.knn.predict(&record.scan, None).ok()??.evidence;
        let error = knn.estimate.of(&knn.points).map_or(0.0, |at| at.distance(record.position));
        let offset = [record.position.x - origin.x, record.position.y - origin.y];
        Some(Example {
            candidates,
            position: offset.map(in_units),
            cell,
            baseline: 1.0,
            knn: in_units(error),
            is_at_place,
            is_aged,
        })
    }
}
