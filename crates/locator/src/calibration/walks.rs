//! Held-out walks to learn from: the survey's own, or else some that are put together from held-out places.

use std::collections::{HashMap, HashSet};

use belief::{Layout, Measurement};
use rand::Rng;
use rand::seq::IndexedRandom;
use runtime::calibration::Scale;
use runtime::{Movement, Tracking};
use survey::random::{normal, stream};
use survey::{Cell, Point, Survey, quantile};

use super::blur::COVERAGE;
use super::outcome::Outcome;

/// The radius of the 90% circle of [`runtime::calibration::TRACKED_BLUR`].
const RADIUS: f64 = 3.42;
/// Fewer walked scans than this say too little about how devices move.
const ENOUGH_WALKED: usize = 100;
/// Walks that are put together have this many scans each.
const LENGTH: usize = 30;
/// The seconds between those, for one walk after the other.
const INTERVALS: [f64; 3] = [1.0, 2.0, 4.0];
/// They pass at most this many places.
const MOST_PLACES: usize = 300;
/// There are at most this many of them.
const MOST_WALKS: usize = 45;
/// The walker starts or stops about this often, in seconds.
const PAUSES: f64 = 15.0;
/// The radians by which the walker turns in a second.
const TURNING: f64 = 0.5;

/// What a held-out scan said, and the truth.
#[derive(Clone)]
pub(super) struct Step {
    /// Its number in the survey.
    record: usize,
    pub measurement: Measurement,
    pub position: Point,
    pub cell: usize,
}

impl Step {
    /// What an `outcome` says to a tracker, over the cells of the whole survey's `layout`.
    pub fn of(
        Outcome { answer, truth, sharp }: &Outcome,
        layout: &Layout,
        scale: Scale,
    ) -> Option<Self> {
        let number = |wanted: &Cell| layout.cells().iter().position(|cell| cell == wanted);
        let mut shares = vec![0.0; layout.cells().len()];
        for (cell, &share) in sharp.belief.cells().iter().zip(sharp.belief.shares()) {
            shares[number(cell)?] = share;
        }
        Some(Self {
            record: answer.record,
            measurement: Measurement { shares, ..scale.measurement(sharp) },
            position: truth.position,
            cell: number(&truth.cell())?,
        })
    }
}

/// The `steps` that lie on each of some `sequences` of the survey's records.
pub(super) fn real(survey: &Survey, sequences: &[Vec<usize>], steps: &[Step]) -> Vec<Vec<Step>> {
    let by_record: HashMap<usize, &Step> = steps.iter().map(|step| (step.record, step)).collect();
    let scan = |record: usize| &survey.records[record].scan;
    let walk = |records: &Vec<usize>| {
        let step = |(turn, record): (usize, &usize)| {
            let mut step = Step::clone(by_record.get(record)?);
            step.measurement.seconds = scan(*record).seconds();
            step.measurement.odometer = scan(*record).tags.odometer.as_deref().copied();
            step.measurement.is_repeat = turn > 0 && scan(*record).repeats(scan(records[turn - 1]));
            Some(step)
        };
        let walk: Vec<Step> = records.iter().enumerate().filter_map(step).collect();
        // Marked points are held out apart from the walk over them, and leave only scraps of it.
        (walk.len() > 2 && 2 * walk.len() >= records.len().min(ENOUGH_WALKED)).then_some(walk)
    };
    sequences.iter().filter_map(walk).collect()
}

/// The same along whole sequences, which are cut wherever a record has not been held out.
pub(super) fn through_rooms(survey: &Survey, steps: &[Step]) -> Vec<Vec<Step>> {
    let held: HashSet<usize> = steps.iter().map(|step| step.record).collect();
    let sequences = survey.sequences();
    let runs =
        sequences.iter().flat_map(|sequence| sequence.split(|record| !held.contains(record)));
    real(survey, &runs.map(Vec::from).collect::<Vec<_>>(), steps)
}

pub(super) fn are_enough(walks: &[Vec<Step>]) -> bool {
    walks.iter().map(Vec::len).sum::<usize>() >= ENOUGH_WALKED
}

/// Walks at a `pace`, whose scans have the errors of held-out ones: of one place for each `gap` that is
/// walked, and then of the nearest that has not had its turn. So errors last as they do on this site.
pub(super) fn synthetic(steps: &[Step], pace: f64, gap: f64) -> Vec<Vec<Step>> {
    let mut places: Vec<&[Step]> = steps
        .chunk_by(|a, b| (a.position, a.cell) == (b.position, b.cell))
        .take(MOST_PLACES)
        .collect();
    for next in 1..places.len() {
        let here = &places[next - 1][0];
        let distance = |place: usize| {
            (places[place][0].cell != here.cell, places[place][0].position.distance(here.position))
        };
        let nearest = (next..places.len())
            .fold(next, |best, place| if distance(place) < distance(best) { place } else { best });
        places.swap(next, nearest);
    }
    let random = &mut stream(0, "walks", 0);
    let mut walked = 0.0;
    let walk = |number: usize| {
        let interval = INTERVALS[number % INTERVALS.len()];
        let mut at = Point::default();
        let mut heading = 0.0_f64;
        let mut is_moving = true;
        let step = |turn: usize| {
            is_moving ^= random.random_bool(interval / PAUSES);
            heading += TURNING * interval.sqrt() * f64::from(normal(random));
            let length = pace * interval * f64::from(is_moving);
            at = Point::new(at.x + length * heading.cos(), at.y + length * heading.sin());
            walked += length;
            let mut step = places[(walked / gap) as usize % places.len()].choose(random)?.clone();
            let (said, deviation) = step.measurement.point?;
            let said = Point::new(at.x + said.x - step.position.x, at.y + said.y - step.position.y);
            step.measurement.point = Some((said, deviation));
            step.measurement.seconds = Some(interval * turn as f64);
            Some(Step { position: at, ..step })
        };
        (0..LENGTH).filter_map(step).collect()
    };
    (0..places.len().min(MOST_WALKS)).map(walk).collect()
}

/// A step's error, and its deviation if other steps had a say.
pub(super) type Error = (f64, Option<f64>);

/// That of each step of the `walks`.
pub(super) fn errors(
    movement: Movement,
    walks: &[Vec<Step>],
    tracking: Tracking,
) -> impl Iterator<Item = Error> {
    walks.iter().flat_map(move |walk| {
        let measurements: Vec<Measurement> =
            walk.iter().map(|step| step.measurement.clone()).collect();
        movement.follow(tracking, &measurements).into_iter().zip(walk).map(|(tracked, step)| {
            let (at, _) = tracked.point.or(step.measurement.point).unwrap_or_default();
            (at.distance(step.position), tracked.point.map(|point| point.1))
        })
    })
}

/// What the deviations must be multiplied by to cover their `errors`.
pub(super) fn width(errors: impl Iterator<Item = Error>) -> f64 {
    let ratios = errors.filter_map(|(error, deviation)| Some(error / deviation?));
    quantile(ratios, COVERAGE).map_or(1.0, |ratio| ratio / RADIUS).clamp(0.2, 20.0)
}
