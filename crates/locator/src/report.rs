//! What training has to say about a model.

use evaluate::RoomFigures;
use serde::{Deserialize, Serialize};
use survey::{HeldOutBy, Level, Point, Record, Score, Survey, Time};

/// What a model was trained on, and how well it does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The files that the survey was joined from.
    pub sources: Vec<TrainingFile>,
    /// What was left out of training, in words.
    pub findings: Vec<String>,
    /// How the method did on scans that it was not trained on.
    pub held_out: HeldOut,
    /// Whether it has been healed from everyday scans, which no survey holds.
    pub has_learned_in_use: bool,
    /// Whether it only stands in while its networks are being trained.
    #[serde(default)]
    pub is_preliminary: bool,
    /// Whether it is an [export](crate::Model::export), which does not hold its survey.
    #[serde(default)]
    pub is_export: bool,
}

impl Report {
    /// Leaves only its figures: no day, file or place, and not the order of the errors.
    pub(crate) fn forget_the_survey(&mut self) {
        let scans = self.sources.iter().map(|source| source.scans).sum();
        self.sources = vec![TrainingFile { scans, date: None }];
        self.findings.clear();
        self.held_out.worst.clear();
        self.held_out.score.sort();
    }
}

/// One of the surveys that a model was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainingFile {
    /// How many of the model's scans it gave. They follow those of the file before.
    pub scans: usize,
    /// The day of its middle scan, as `2026-03-01`, if its scans have dates.
    pub date: Option<String>,
}

/// How the method did on scans that it was not trained on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeldOut {
    /// What was held out.
    pub by: HeldOutBy,
    /// How many of those. They are the independent draws, not the scans.
    pub count: usize,
    /// The errors of some scans of each.
    pub score: Score,
    /// The share of them that were put on the right floor of the right building.
    pub level_hit: f64,
    /// How each room's scans were answered, the worst room first.
    pub rooms: Vec<RoomFigures>,
    /// The few places whose scans were furthest off, each with their mean error.
    pub worst: Vec<(Level, Point, f64)>,
}

impl HeldOut {
    /// How many scans were tried.
    pub fn scans(&self) -> usize {
        self.score.errors().len().max(self.rooms.iter().map(|room| room.scans).sum())
    }

    /// The share that were put in the right room, of those that name one.
    pub fn room_hit(&self) -> Option<f64> {
        let scans: usize = self.rooms.iter().map(|room| room.scans).sum();
        (scans > 0).then(|| {
            self.rooms.iter().map(|room| room.hit * room.scans as f64).sum::<f64>() / scans as f64
        })
    }
}

impl TrainingFile {
    /// Those of a `survey`.
    pub(crate) fn all(survey: &Survey) -> Vec<Self> {
        let file = |records: &[Record]| {
            let times = records.iter().filter_map(|record| record.scan.tags.time.as_ref());
            let mut times: Vec<(f64, &Time)> =
                times.filter_map(|time| Some((time.seconds()?, time))).collect();
            times.sort_by(|a, b| a.0.total_cmp(&b.0));
            Self {
                scans: records.len(),
                date: times.get(times.len() / 2).and_then(|time| time.1.date()),
            }
        };
        survey.records.chunk_by(|a, b| a.scan.tags.file == b.scan.tags.file).map(file).collect()
    }
}
