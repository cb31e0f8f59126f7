use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use survey::{Label, Record, Scan, Score, Survey, Tags, mean};

use crate::{Error, Fix, Model, Query, Status};

/// A model's answers for scans whose positions are known.
pub struct Evaluation {
    /// The scans, in the model's frame and with its numbers for access points.
    pub survey: Survey,
    /// The answer for each.
    pub fixes: Vec<Fix>,
    /// How many of the scans the model was trained on. They flatter every figure.
    pub in_training: usize,
    /// Whether the model knows floors, buildings and rooms.
    knows: [bool; 3],
}

/// The usual figures. Shares run from 0 to 1, and what does not apply is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// How many scans there are.
    pub scans: usize,
    /// How many were given a position. The other figures are over these.
    pub located: usize,
    /// The mean error.
    pub mean: Option<f64>,
    /// The median error.
    pub median: Option<f64>,
    /// The 75th percentile of the error.
    pub p75: Option<f64>,
    /// The 95th percentile of the error.
    pub p95: Option<f64>,
    /// The share with the right floor.
    pub floor_hit: Option<f64>,
    /// The share with the right building.
    pub building_hit: Option<f64>,
    /// The share with the right room.
    pub room_hit: Option<f64>,
    /// The share whose radius holds the truth.
    pub coverage: Option<f64>,
    /// The mean radius.
    pub mean_radius: Option<f64>,
    /// How many were unfamiliar.
    pub unfamiliar: usize,
}

const LABELS: [fn(&Tags) -> &Label; 3] =
    [|tags| &tags.level.floor, |tags| &tags.level.building, |tags| &tags.room];

impl Model {
    /// Locates every scan of `survey`.
    pub fn evaluate(&self, survey: Survey, query: Query) -> Result<Evaluation, Error> {
        let survey = survey.aligned_with(&self.survey)?;
        let scans: Vec<Scan> = survey.records.iter().map(|record| record.scan.clone()).collect();
        // To a hundredth of a unit, which survives a change of frame.
        let key = |r: &Record| {
            (r.scan.key(), [r.position.x, r.position.y].map(|v| (v * 100.0).round() as i64))
        };
        let trained: HashSet<_> =
            self.survey.records.iter().filter(|record| !record.scan.is_empty()).map(key).collect();
        Ok(Evaluation {
            fixes: self.locate_all(&scans, query)?,
            in_training: survey
                .records
                .iter()
                .filter(|record| trained.contains(&key(record)))
                .count(),
            knows: LABELS.map(|label| {
                self.survey.records.iter().any(|record| label(&record.tags).is_some())
            }),
            survey,
        })
    }
}

impl Evaluation {
    /// The errors of the scans for which `keep` holds.
    pub fn score(&self, keep: impl Fn(&Record) -> bool) -> Score {
        Score::of(
            self.pairs()
                .filter(|(record, _)| keep(record))
                .map(|(record, fix)| (fix.position, record.position)),
        )
    }

    /// Each scan that was given a position, with its answer and its error.
    pub fn located(&self) -> Vec<(&Record, &Fix, f64)> {
        let (score, located) =
            (self.score(|_| true), self.pairs().filter(|(_, fix)| fix.position.is_some()));
        located.zip(score.errors()).map(|((record, fix), &error)| (record, fix, error)).collect()
    }

    /// The figures for the scans for which `keep` holds.
    pub fn summary(&self, keep: impl Fn(&Record) -> bool) -> Summary {
        let score = self.score(&keep);
        let located: Vec<_> =
            self.pairs().filter(|(record, fix)| keep(record) && fix.position.is_some()).collect();
        let [floor_hit, building_hit, room_hit] = [0, 1, 2].map(|kind| {
            let hit = |(record, fix): &(&Record, &Fix)| {
                let answer = [&fix.level.floor, &fix.level.building, &fix.room][kind];
                LABELS[kind](&record.tags)
                    .as_ref()
                    .map(|truth| f64::from(answer.as_ref() == Some(truth)))
            };
            mean(located.iter().filter_map(hit)).filter(|_| self.knows[kind])
        });
        let radii = located.iter().filter_map(|(_, fix)| fix.radius);
        Summary {
            scans: score.scans(),
            located: located.len(),
            mean: score.mean(),
            median: score.quantile(0.5),
            p75: score.quantile(0.75),
            p95: score.quantile(0.95),
            floor_hit,
            building_hit,
            room_hit,
            coverage: mean(
                radii
                    .clone()
                    .zip(score.errors())
                    .map(|(radius, &error)| f64::from(error <= radius)),
            ),
            mean_radius: mean(radii),
            unfamiliar: located.iter().filter(|(_, fix)| fix.status == Status::Unfamiliar).count(),
        }
    }

    fn pairs(&self) -> impl Iterator<Item = (&Record, &Fix)> {
        self.survey.records.iter().zip(&self.fixes)
    }
}
