use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use survey::{Label, Level, Point, Record, Scan, Score, Survey, mean, quantile};

use crate::{Error, Fix, Model, Query, RoomFigures, Status, Tracking};

/// A model's answers for scans whose positions are known.
pub struct Evaluation {
    /// The scans, in the model's frame and with its numbers for access points.
    pub survey: Survey,
    /// The answer for each.
    pub fixes: Vec<Fix>,
    /// How many of the scans the model was trained on. They flatter every figure.
    pub in_training: usize,
    /// Whether the answers know of each kind of label: [`FLOOR`], [`BUILDING`] and [`ROOM`].
    pub(crate) knows: [bool; 3],
}

/// The usual figures. Shares run from 0 to 1, and what does not apply is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// How many scans there are.
    pub scans: usize,
    /// How many were given a position or a room. The other figures are over these.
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

/// What `evaal` adds for each floor of difference, and for a wrong building.
const FLOOR_PENALTY: f64 = 15.0;
const BUILDING_PENALTY: f64 = 50.0;

const FLOOR: usize = 0;
const BUILDING: usize = 1;
pub(crate) const ROOM: usize = 2;
const LABELS: [fn(&Record) -> &Label; 3] = [|r| &r.level.floor, |r| &r.level.building, |r| &r.room];

impl Model {
    /// Locates every scan of `survey`.
    pub fn evaluate(&self, survey: Survey, query: Query) -> Result<Evaluation, Error> {
        self.evaluate_along(survey, Tracking::Off, query)
    }

    /// The same, along each of its sequences.
    pub fn evaluate_along(
        &self,
        survey: Survey,
        tracking: Tracking,
        query: Query,
    ) -> Result<Evaluation, Error> {
        let mut survey = survey.aligned_with(self.survey())?;
        if !survey.has_positions() {
            if self.rooms().is_empty() || survey.records.iter().all(|record| record.room.is_none())
            {
                return Err(Error::Survey(
                    "one of the model and the scans has positions alone, and the other rooms alone"
                        .into(),
                ));
            }
            survey.records.iter_mut().for_each(|record| record.position = Point::default());
        }
        let scans: Vec<Scan> = survey.records.iter().map(|record| record.scan.clone()).collect();
        Ok(Evaluation {
            fixes: self.locate_along(&scans, tracking, query)?,
            in_training: in_training(self.survey(), &survey),
            knows: LABELS
                .map(|label| self.survey().records.iter().any(|record| label(record).is_some())),
            survey,
        })
    }
}

/// How many of the `test` scans are scans of the `trained` survey.
fn in_training(trained: &Survey, test: &Survey) -> usize {
    // To a hundredth of a unit, which survives a change of frame.
    let key = |r: &Record| {
        (r.scan.key(), [r.position.x, r.position.y].map(|v| (v * 100.0).round() as i64))
    };
    let mut unmatched: HashMap<_, usize> = HashMap::new();
    for record in trained.records.iter().filter(|record| !record.scan.is_empty()) {
        *unmatched.entry(key(record)).or_default() += 1;
    }
    let is_known = |record: &&Record| {
        unmatched.get_mut(&key(record)).map(|left| *left = left.saturating_sub(1)).is_some()
    };
    let known: Vec<&Record> = test.records.iter().filter(is_known).collect();
    // A few readings come again by chance, so such scans count only if the whole survey is here.
    let is_whole = unmatched.values().all(|&left| left == 0);
    known.iter().filter(|record| is_whole || record.scan.is_distinctive()).count()
}

impl Evaluation {
    /// The errors of the scans for which `keep` holds.
    pub fn score(&self, keep: impl Fn(&Record) -> bool) -> Score {
        self.errors(self.pairs().filter(|(record, _)| keep(record)))
    }

    /// Each scan that was given a position, with its answer and its error.
    pub fn located(&self) -> Vec<(&Record, &Fix, f64)> {
        let (score, located) =
            (self.score(|_| true), self.pairs().filter(|(_, fix)| fix.position.is_some()));
        located.zip(score.errors()).map(|((record, fix), &error)| (record, fix, error)).collect()
    }

    /// The figures for the scans for which `keep` holds.
    pub fn summary(&self, keep: impl Fn(&Record) -> bool) -> Summary {
        self.summarise(&self.pairs().filter(|(record, _)| keep(record)).collect::<Vec<_>>())
    }

    /// The name and figures of each floor.
    pub fn by_floor(&self) -> Vec<(String, Summary)> {
        let mut floors: HashMap<_, Vec<_>> = HashMap::new();
        self.pairs().for_each(|pair| floors.entry(&pair.0.level).or_default().push(pair));
        let floor = |level: Level| (level.to_string(), self.summarise(&floors[&level]));
        self.survey.levels().into_iter().map(floor).collect()
    }

    /// How each room's scans were answered, the worst room first.
    pub fn by_room(&self) -> Vec<RoomFigures> {
        let answered = self.pairs().filter(|(_, fix)| fix.is_answer() && self.knows[ROOM]);
        RoomFigures::of(answered.map(|(record, fix)| (&record.room, &fix.room)))
    }

    /// The name and figures of each device.
    pub fn by_device(&self) -> Vec<(String, Summary)> {
        let mut devices: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for pair in self.pairs() {
            if let Some(device) = &pair.0.scan.tags.device {
                devices.entry(device).or_default().push(pair);
            }
        }
        devices.iter().map(|(name, own)| (format!("device {name}"), self.summarise(own))).collect()
    }

    /// All the figures, under the keys that the command line and Python give them.
    pub fn to_json(&self) -> Value {
        let by_name = |groups: Vec<(String, Summary)>| {
            groups.into_iter().map(|(name, summary)| (name, json!(summary))).collect()
        };
        let mut json = json!(self.summary(|_| true));
        json["in_training"] = json!(self.in_training);
        let changes = self.room_changes();
        json["room_changes"] = json!(changes.map(|changes| changes.answered));
        json["true_room_changes"] = json!(changes.map(|changes| changes.real));
        json["room_change_delay"] = json!(changes.and_then(|changes| changes.delay));
        json["by_room"] = json!(self.by_room());
        json["by_floor"] = by_name(self.by_floor());
        json["by_device"] = by_name(self.by_device());
        json
    }

    fn summarise(&self, pairs: &[(&Record, &Fix)]) -> Summary {
        let score = self.errors(pairs.iter().copied());
        let located: Vec<_> = pairs.iter().copied().filter(|(_, fix)| fix.is_answer()).collect();
        let [floor_hit, building_hit, room_hit] = [FLOOR, BUILDING, ROOM].map(|kind| {
            let hit = |(record, fix): &(&Record, &Fix)| {
                let answer = [&fix.level.floor, &fix.level.building, &fix.room][kind];
                LABELS[kind](record).as_ref().map(|truth| f64::from(answer.as_ref() == Some(truth)))
            };
            mean(located.iter().filter_map(hit)).filter(|_| self.knows[kind])
        });
        let with_errors =
            || located.iter().filter(|(_, fix)| fix.position.is_some()).zip(score.errors());
        // Leaving the hard scans unanswered must not improve the score.
        let unanswered = (score.errors().len()..pairs.len()).map(|_| Some(f64::INFINITY));
        let penalised =
            with_errors().map(|((record, fix), error)| Some(error + self.penalty(record, fix)?));
        let evaal = penalised
            .chain(unanswered)
            .collect::<Option<Vec<f64>>>()
            .and_then(|all| quantile(all, 0.75));
        let radii = || with_errors().filter_map(|((_, fix), &error)| Some((fix.radius?, error)));
        Summary {
            scans: score.scans(),
            located: located.len(),
            mean: score.mean(),
            median: score.quantile(0.5),
            p75: score.quantile(0.75),
            p95: score.quantile(0.95),
            evaal: evaal.filter(|evaal| evaal.is_finite()),
            floor_hit,
            floor_probability: mean(located.iter().filter_map(|(_, fix)| fix.floor_probability)),
            building_hit,
            room_hit,
            room_probability: mean(located.iter().filter_map(|(_, fix)| fix.room_probability)),
            coverage: mean(radii().map(|(radius, error)| f64::from(error <= radius))),
            mean_radius: mean(radii().map(|(radius, _)| radius)),
            unfamiliar: located.iter().filter(|(_, fix)| fix.status == Status::Unfamiliar).count(),
        }
    }

    /// `None` if the floors cannot be subtracted.
    fn penalty(
        &self,
        Record { level: truth, .. }: &Record,
        Fix { level: answer, .. }: &Fix,
    ) -> Option<f64> {
        let number = |floor: &Label| floor.as_ref()?.parse::<f64>().ok().filter(|n| n.is_finite());
        let floors = match truth.floor {
            None => 0.0,
            Some(_) => (number(&truth.floor)? - number(&answer.floor)?).abs(),
        };
        let is_elsewhere =
            self.knows[BUILDING] && truth.building.is_some() && truth.building != answer.building;
        Some(FLOOR_PENALTY * floors + BUILDING_PENALTY * f64::from(is_elsewhere))
    }

    fn errors<'a>(&self, pairs: impl Iterator<Item = (&'a Record, &'a Fix)>) -> Score {
        Score::of(pairs.map(|(record, fix)| {
            (fix.position.filter(|_| self.survey.has_positions()), record.position)
        }))
    }

    fn pairs(&self) -> impl Iterator<Item = (&Record, &Fix)> {
        self.survey.records.iter().zip(&self.fixes)
    }
}
