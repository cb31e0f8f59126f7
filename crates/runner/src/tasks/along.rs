//! A method along the test file's walks, beside a textbook Kalman filter over its answers.

use locator::belief::{self, Gait, Measurement, Motion};
use locator::{Evaluation, Model, Query, Summary, Tracking};
use serde::{Deserialize, Serialize};
use survey::{Score, mean};

use crate::Error;

/// Each pair is for filtering, and for smoothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Along {
    pub own: [Summary; 2],
    /// The textbook filter's mean error.
    pub kalman: [Option<f64>; 2],
}

impl Along {
    /// `None` unless most of the scans of the model's `single` answers were taken on the move.
    pub fn new(model: &Model, single: &Evaluation) -> Result<Option<Self>, Error> {
        let test = &single.survey;
        if 2 * test.walks().iter().map(Vec::len).sum::<usize>() < test.records.len() {
            return Ok(None);
        }
        let [track, smooth] = [Tracking::Track, Tracking::Smooth]
            .map(|tracking| model.evaluate_along(test.clone(), tracking, Query::default()));
        let own = [track?, smooth?].map(|evaluation| evaluation.summary(|_| true));
        Ok(Some(Self {
            own,
            kalman: [false, true].map(|smooths| kalman(model, single, smooths).mean()),
        }))
    }
}

/// Constant velocity at a walking pace, with errors that are independent and as large as the held-out ones.
fn kalman(model: &Model, single: &Evaluation, smooths: bool) -> Score {
    let usual = Motion::walking(1.0);
    let motion = Motion {
        gaits: [Gait { noise: 1.0, white_share: 1.0, lag: 0.0, ..usual.gaits[0] }; 3],
        ..usual
    };
    let squares = model.report.held_out.score.errors().iter().map(|error| error * error / 2.0);
    let deviation = mean(squares).unwrap_or(1.0).sqrt().max(1e-6);
    let mut pairs = Vec::new();
    for sequence in single.survey.sequences() {
        let seen = |scan: usize| {
            let record = &single.survey.records[scan];
            let at = single.fixes[scan].position?;
            let measurement = Measurement {
                seconds: record.scan.seconds(),
                point: Some((at, deviation)),
                ..Measurement::default()
            };
            Some((measurement, (at, record.position)))
        };
        let (measurements, points): (Vec<_>, Vec<_>) =
            sequence.into_iter().filter_map(seen).unzip();
        let tracked = if smooths { belief::smooth } else { belief::filter }(&motion, &measurements);
        pairs.extend(
            tracked
                .iter()
                .zip(points)
                .map(|(step, (at, truth))| (Some(step.point.map_or(at, |point| point.0)), truth)),
        );
    }
    Score::of(pairs)
}
