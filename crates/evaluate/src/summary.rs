use runtime::{Fix, Status};
use serde::{Deserialize, Serialize};
use survey::{Cell, Label, Level, Record, Score, mean, quantile};

/// What `evaal` adds for each floor of difference.
const FLOOR_PENALTY: f64 = 15.0;
/// What it adds for a wrong building.
const BUILDING_PENALTY: f64 = 50.0;

/// A scan with its truth, and its answer.
pub(crate) type Pair<'a> = (&'a Record, &'a Fix);

/// The kinds of label that some answers give. The others are not held against them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Labels {
    pub floor: bool,
    pub building: bool,
    pub room: bool,
}

/// The usual figures. Shares run from 0 to 1, and what does not apply is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// How many scans there are.
    pub scans: usize,
    /// How many were given a position or a room. Errors are over these. In a share, the others count as wrong.
    pub located: usize,
    /// The mean error.
    pub mean: Option<f64>,
    /// The median error.
    pub median: Option<f64>,
    /// The 75th percentile of the error.
    pub p75: Option<f64>,
    /// The 95th percentile of the error.
    pub p95: Option<f64>,
    /// The IPIN competitions' score: the 75th percentile of the error plus 15 for each floor of difference
    /// and 50 for a wrong building. It needs floors that are numbers, or none.
    pub evaal: Option<f64>,
    /// The share with the right floor.
    pub floor_hit: Option<f64>,
    /// The mean probability that was given to the floor.
    pub floor_probability: Option<f64>,
    /// The share with the right building.
    pub building_hit: Option<f64>,
    /// The share with the right room.
    pub room_hit: Option<f64>,
    /// The mean probability that was given to the room.
    pub room_probability: Option<f64>,
    /// The share whose radius holds the truth.
    pub coverage: Option<f64>,
    /// The mean radius.
    pub mean_radius: Option<f64>,
    /// How many were unfamiliar.
    pub unfamiliar: usize,
}

pub(crate) fn errors<'a>(pairs: impl IntoIterator<Item = Pair<'a>>) -> Score {
    let points = |(record, fix): Pair| (record.point().and(fix.position), record.position);
    Score::of(pairs.into_iter().map(points))
}

impl Labels {
    /// The true room and the answered one, if both sides have rooms. A floor or a building that either side
    /// does not give is left out of both.
    pub fn rooms(self, (record, fix): Pair) -> Option<[Cell; 2]> {
        (self.room && record.room.is_some()).then_some(())?;
        let cells = [(&record.level, &record.room), (&fix.level, &fix.room)];
        Some(cells.map(|(level, room)| {
            let mut level = level.clone();
            level.floor.take_if(|_| !self.floor || record.level.floor.is_none());
            level.building.take_if(|_| !self.building || record.level.building.is_none());
            Cell { level, room: room.clone() }
        }))
    }

    /// What `evaal` adds to an error, or `None` if the floors cannot be subtracted.
    fn penalty(self, (record, fix): Pair) -> Option<f64> {
        let number = |floor: &Label| floor.as_ref()?.parse::<f64>().ok().filter(|n| n.is_finite());
        let truth = &record.level;
        let floors = match truth.floor {
            None => 0.0,
            Some(_) => (number(&truth.floor)? - number(&fix.level.floor)?).abs(),
        };
        let is_elsewhere =
            self.building && truth.building.is_some() && truth.building != fix.level.building;
        Some(FLOOR_PENALTY * floors + BUILDING_PENALTY * f64::from(is_elsewhere))
    }
}

impl Summary {
    pub(crate) fn of(pairs: &[Pair], labels: Labels) -> Self {
        let score = errors(pairs.iter().copied());
        let located = || pairs.iter().copied().filter(|(_, fix)| fix.is_answer());
        let hits = |label: fn(&Level) -> &Label| {
            let known = pairs.iter().filter(|(record, _)| label(&record.level).is_some());
            mean(known.map(|(record, fix)| {
                f64::from(fix.is_answer() && label(&record.level) == label(&fix.level))
            }))
        };
        let rooms = pairs.iter().filter_map(|&pair| labels.rooms(pair));

        let with_errors =
            || located().filter(|(_, fix)| fix.position.is_some()).zip(score.errors());
        let penalised = with_errors().map(|(pair, error)| Some(error + labels.penalty(pair)?));
        // Leaving the hard scans unanswered must not improve the score.
        let unanswered = (score.errors().len()..pairs.len()).map(|_| Some(f64::INFINITY));
        let penalised: Option<Vec<f64>> = penalised.chain(unanswered).collect();
        let radii = || with_errors().filter_map(|((_, fix), &error)| Some((fix.radius?, error)));
        let answered = score.errors().len() as f64 / pairs.len() as f64;
        let covered = mean(radii().map(|(radius, error)| f64::from(error <= radius)));
        Self {
            scans: score.scans(),
            located: located().count(),
            mean: score.mean(),
            median: score.quantile(0.5),
            p75: score.quantile(0.75),
            p95: score.quantile(0.95),
            evaal: penalised.and_then(|all| quantile(all, 0.75)).filter(|evaal| evaal.is_finite()),
            floor_hit: hits(|level| &level.floor).filter(|_| labels.floor),
            floor_probability: mean(located().filter_map(|(_, fix)| fix.floor_probability)),
            building_hit: hits(|level| &level.building).filter(|_| labels.building),
            room_hit: mean(rooms.map(|[truth, answer]| f64::from(truth == answer))),
            room_probability: mean(located().filter_map(|(_, fix)| fix.room_probability)),
            coverage: covered.map(|share| share * answered),
            mean_radius: mean(radii().map(|(radius, _)| radius)),
            unfamiliar: located().filter(|(_, fix)| fix.status == Status::Unfamiliar).count(),
        }
    }
}
