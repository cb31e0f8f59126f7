//! Scans as they arrive, with as much as is known about each.

use crate::{AccessPoints, Frame, Label, Level, Mismatch, Point, Record, Scan, Survey};

/// What is known about where a scan was taken: a point on a level, a room, both or nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Truth {
    /// Where on the floor.
    pub position: Option<Point>,
    /// The building and floor.
    pub level: Level,
    /// The room.
    pub room: Label,
}

/// A scan, and what is known about it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    /// What was heard.
    pub scan: Scan,
    /// Where.
    pub truth: Truth,
}

/// What some program said about a scan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The scan's name.
    pub scan: Label,
    /// Where it is said to have been taken.
    pub answer: Truth,
    /// The radius that is said to hold the true position.
    pub radius: Option<f64>,
    /// The probability that was given to the floor.
    pub floor_probability: Option<f64>,
    /// Whether the scan was called unfamiliar.
    pub unfamiliar: bool,
}

/// The scans of one input. If all have positions, or some have rooms, they make a [`Survey`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// What the readings' numbers stand for.
    pub access_points: AccessPoints,
    /// The scans, in the order of the input.
    pub observations: Vec<Observation>,
    /// What the coordinates mean.
    pub frame: Frame,
    /// The input's own marker for "not heard", if it is none of those that always mean that.
    pub missing: Option<f32>,
    /// How many seconds each scan looks back, if they were made from packets.
    pub window: Option<f64>,
}

impl Recording {
    /// The scans alone.
    pub fn scans(&self) -> impl ExactSizeIterator<Item = &Scan> + Clone {
        self.observations.iter().map(|observation| &observation.scan)
    }

    /// Whether there are scans, and each has a position.
    pub fn has_positions(&self) -> bool {
        let located = |observation: &Observation| observation.truth.position.is_some();
        !self.observations.is_empty() && self.observations.iter().all(located)
    }

    /// Removes the [placeholder addresses](AccessPoints::placeholders), and counts their readings.
    pub fn remove_placeholders(&mut self) -> usize {
        self.remove(&self.access_points.placeholders())
    }

    /// Removes the access points that are `gone`, and counts their readings.
    pub fn remove(&mut self, gone: &[u32]) -> usize {
        let mut removed = 0;
        if gone.is_empty() {
            return 0;
        }
        let mut is_kept = vec![true; self.access_points.len()];
        gone.iter().for_each(|&ap| is_kept[ap as usize] = false);
        let mut next = 0..;
        let numbers: Vec<Option<u32>> =
            is_kept.iter().map(|&is| is.then(|| next.next())?).collect();
        let number = |ap: u32| numbers[ap as usize];
        let names = (0..).zip(self.access_points.names()).filter(|(ap, _)| number(*ap).is_some());
        self.access_points = names.map(|(_, name)| name).collect();
        for Observation { scan, .. } in &mut self.observations {
            let kept = scan.renumber(number);
            removed += scan.readings().len() - kept.readings().len();
            *scan = kept;
        }
        removed
    }

    /// These scans in the frame of a `survey`, as [`Survey::aligned_with`] puts them.
    pub fn aligned_with(self, survey: &Survey) -> Result<Self, Mismatch> {
        let Self { access_points, observations, frame, missing, window } = self;
        let records = observations.into_iter().map(Record::from).collect();
        let aligned = Survey { access_points, records, frame }.aligned_with(survey)?;
        Ok(Self { missing, window, ..aligned.into() })
    }

    /// The survey: of positions if every scan has one, and else of rooms if any scan names one.
    pub fn into_survey(mut self) -> Option<Survey> {
        if !self.has_positions() {
            self.observations.iter().find(|observation| observation.truth.room.is_some())?;
            self.observations.iter_mut().for_each(|observation| observation.truth.position = None);
            self.frame = Frame::Plane;
        }
        let records = self.observations.into_iter().map(Record::from).collect();
        Some(Survey { access_points: self.access_points, records, frame: self.frame })
    }
}

impl From<Observation> for Record {
    fn from(Observation { scan, truth: Truth { position, level, room } }: Observation) -> Self {
        let is_unplaced = position.is_none();
        Self { scan, position: position.unwrap_or_default(), level, room, is_unplaced }
    }
}

impl From<Record> for Observation {
    fn from(record: Record) -> Self {
        let truth = Truth { position: record.point(), level: record.level, room: record.room };
        Self { scan: record.scan, truth }
    }
}

impl From<Survey> for Recording {
    fn from(Survey { access_points, records, frame }: Survey) -> Self {
        let observations = records.into_iter().map(Observation::from).collect();
        Self { access_points, observations, frame, missing: None, window: None }
    }
}
