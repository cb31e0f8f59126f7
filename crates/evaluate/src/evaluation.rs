use std::collections::{BTreeMap, HashMap};

use runtime::Fix;
use serde_json::{Value, json};
use survey::{Level, Record, Score, Survey};

use crate::summary::{Labels, Pair, errors};
use crate::{RoomChanges, RoomFigures, Summary};

/// Answers for scans whose positions or rooms are known.
pub struct Evaluation {
    /// The scans, in the answers' frame.
    pub survey: Survey,
    /// The answer for each.
    pub fixes: Vec<Fix>,
    /// How many of the scans the model was trained on. They flatter every figure.
    pub in_training: usize,
    pub(crate) labels: Labels,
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
    /// The `fixes` of a model for the scans of `survey`, which is aligned with what it was `trained` on.
    pub fn new(survey: Survey, fixes: Vec<Fix>, trained: &Survey) -> Self {
        let any = |has: fn(&Record) -> bool| trained.records.iter().any(has);
        let labels = Labels {
            floor: any(|record| record.level.floor.is_some()),
            building: any(|record| record.level.building.is_some()),
            room: any(|record| record.room.is_some()) || fixes.iter().any(|fix| fix.room.is_some()),
        };
        Self { in_training: in_training(trained, &survey), survey, fixes, labels }
    }

    /// The errors of the scans for which `keep` holds.
    pub fn score(&self, keep: impl Fn(&Record) -> bool) -> Score {
        errors(self.pairs().filter(|(record, _)| keep(record)))
    }

    /// Each scan that was given a position, with its answer and its error.
    pub fn located(&self) -> Vec<(&Record, &Fix, f64)> {
        let score = self.score(|_| true);
        let located = self.pairs().filter(|(_, fix)| fix.position.is_some());
        located.zip(score.errors()).map(|((record, fix), &error)| (record, fix, error)).collect()
    }

    /// The figures for the scans for which `keep` holds.
    pub fn summary(&self, keep: impl Fn(&Record) -> bool) -> Summary {
        let kept: Vec<Pair> = self.pairs().filter(|(record, _)| keep(record)).collect();
        Summary::of(&kept, self.labels)
    }

    /// The name and figures of each floor.
    pub fn by_floor(&self) -> Vec<(String, Summary)> {
        let mut floors: HashMap<_, Vec<Pair>> = HashMap::new();
        self.pairs().for_each(|pair| floors.entry(&pair.0.level).or_default().push(pair));
        let floor = |level: Level| (level.to_string(), Summary::of(&floors[&level], self.labels));
        self.survey.levels().into_iter().map(floor).collect()
    }

    /// How each room's scans were answered, the worst room first.
    pub fn by_room(&self) -> Vec<RoomFigures> {
        RoomFigures::of(
            &self.pairs().filter_map(|pair| self.labels.rooms(pair)).collect::<Vec<_>>(),
        )
    }

    /// The name and figures of each device.
    pub fn by_device(&self) -> Vec<(String, Summary)> {
        let mut devices: BTreeMap<_, Vec<Pair>> = BTreeMap::new();
        for pair in self.pairs() {
            if let Some(device) = &pair.0.scan.tags.device {
                devices.entry(device).or_default().push(pair);
            }
        }
        let device = |(name, pairs): (_, Vec<Pair>)| {
            (format!("device {name}"), Summary::of(&pairs, self.labels))
        };
        devices.into_iter().map(device).collect()
    }

    /// `None` unless both the scans and the answers have rooms.
    pub fn room_changes(&self) -> Option<RoomChanges> {
        let rooms = |scan: usize| {
            let fix = &self.fixes[scan];
            let record = &self.survey.records[scan];
            Some((
                record.scan.seconds(),
                self.labels.rooms((record, fix)).filter(|_| fix.is_answer())?,
            ))
        };
        let sequences = self.survey.sequences().into_iter();
        RoomChanges::of(sequences.map(|sequence| sequence.into_iter().filter_map(rooms).collect()))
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
        json["room_change_seconds"] = json!(changes.and_then(|changes| changes.seconds));
        json["by_room"] = json!(self.by_room());
        json["by_floor"] = by_name(self.by_floor());
        json["by_device"] = by_name(self.by_device());
        json
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = Pair<'_>> {
        self.survey.records.iter().zip(&self.fixes)
    }
}
