//! Held-out walks to learn from: the survey's own, or else some that are put together from held-out places.

use std::collections::HashMap;

use belief::Measurement;
use rand::Rng;
use rand::seq::IndexedRandom;
use survey::random::{normal, stream};
use survey::{Point, Survey};

/// Fewer walked scans than this say too little about how devices move.
const ENOUGH_WALKED: usize = 100;
/// Walks that are put together have this many scans each, at one of these intervals in seconds.
const LENGTH: usize = 30;
const INTERVALS: [f64; 3] = [1.0, 2.0, 4.0];
/// They pass at most this many places, and there are at most this many of them.
const MOST_PLACES: usize = 300;
const MOST_WALKS: usize = 45;
/// The walker starts or stops about this often, in seconds, and turns by this many radians in a second.
const PAUSES: f64 = 15.0;
const TURNING: f64 = 0.5;

/// What a held-out scan said, and the truth.
#[derive(Clone)]
pub(crate) struct Step {
    /// Its number in the survey.
    pub record: usize,
    pub measurement: Measurement,
    pub position: Point,
    pub level: usize,
}

/// The `steps` that lie on the survey's walks, walk by walk, if there are enough.
pub(super) fn real(survey: &Survey, steps: &[Step]) -> Option<Vec<Vec<Step>>> {
    let by_record: HashMap<usize, &Step> = steps.iter().map(|step| (step.record, step)).collect();
    let walk = |records: Vec<usize>| {
        let scan = |record: usize| &survey.records[record].scan;
        let step = |(turn, record): (usize, &usize)| {
            let mut step = Step::clone(by_record.get(record)?);
            step.measurement.seconds = scan(*record).seconds();
            step.measurement.is_repeat = turn > 0 && scan(*record).repeats(scan(records[turn - 1]));
            Some(step)
        };
        records.iter().enumerate().filter_map(step).collect::<Vec<_>>()
    };
    // Marked points are held out apart from the walk over them, and leave only scraps of it.
    let is_whole = |(own, scans): &(Vec<Step>, usize)| {
        own.len() > 2 && 2 * own.len() >= *scans.min(&ENOUGH_WALKED)
    };
    let walks = survey
        .walks()
        .into_iter()
        .map(|records| (records.len(), records))
        .map(|(scans, records)| (walk(records), scans));
    let walks: Vec<Vec<Step>> = walks.filter(is_whole).map(|walk| walk.0).collect();
    (walks.iter().map(Vec::len).sum::<usize>() >= ENOUGH_WALKED).then_some(walks)
}

/// Walks at a `pace`, whose scans have the errors of held-out ones: of one place for each `gap` that is
/// walked, and then of the nearest that has not had its turn. So errors last as they do on this site.
pub(super) fn synthetic(steps: &[Step], pace: f64, gap: f64) -> Vec<Vec<Step>> {
    let mut places: Vec<&[Step]> = steps
        .chunk_by(|a, b| (a.position, a.level) == (b.position, b.level))
        .take(MOST_PLACES)
        .collect();
    for next in 1..places.len() {
        let here = &places[next - 1][0];
        let distance = |place: usize| {
            (
                places[place][0].level != here.level,
                places[place][0].position.distance(here.position),
            )
        };
        let nearest = (next..places.len())
            .fold(next, |best, place| if distance(place) < distance(best) { place } else { best });
        places.swap(next, nearest);
    }
    let (random, mut walked) = (&mut stream(0, "walks", 0), 0.0);
    let walk = |number: usize| {
        let (interval, mut at) = (INTERVALS[number % INTERVALS.len()], Point::default());
        let (mut heading, mut is_moving) = (0.0_f64, true);
        let step = |turn: usize| {
            is_moving ^= random.random_bool(interval / PAUSES);
            heading += TURNING * interval.sqrt() * f64::from(normal(random));
            let length = pace * interval * f64::from(is_moving);
            (at, walked) = (
                Point::new(at.x + length * heading.cos(), at.y + length * heading.sin()),
                walked + length,
            );
            let mut step = places[(walked / gap) as usize % places.len()].choose(random)?.clone();
            let (said, deviation) = step.measurement.point?;
            let said = Point::new(at.x + said.x - step.position.x, at.y + said.y - step.position.y);
            (step.measurement.point, step.measurement.seconds) =
                (Some((said, deviation)), Some(interval * turn as f64));
            Some(Step { position: at, ..step })
        };
        (0..LENGTH).filter_map(step).collect()
    };
    (0..places.len().min(MOST_WALKS)).map(walk).collect()
}
