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

/// The scans of one input. If all have positions, they make a [`Survey`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// What the readings' numbers stand for.
    pub access_points: AccessPoints,
    /// The scans, in the order of the input.
    pub observations: Vec<Observation>,
    /// What the coordinates mean.
    pub frame: Frame,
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
        let (gone, mut removed) = (self.access_points.placeholders(), 0);
        if gone.is_empty() {
            return 0;
        }
        let number = |ap: u32| {
            (!gone.contains(&ap))
                .then(|| ap - gone.iter().filter(|&&other| other < ap).count() as u32)
        };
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
        let is_placed: Vec<bool> =
            self.observations.iter().map(|own| own.truth.position.is_some()).collect();
        let frame = if is_placed.contains(&true) { self.frame } else { Frame::Rooms };
        let record = |Observation { scan, truth: Truth { position, level, room } }| Record {
            scan,
            position: position.unwrap_or_default(),
            level,
            room,
        };
        let records = self.observations.into_iter().map(record).collect();
        let mut aligned = Self::from(
            Survey { access_points: self.access_points, records, frame }.aligned_with(survey)?,
        );
        for (own, is_placed) in aligned.observations.iter_mut().zip(is_placed) {
            own.truth.position = own.truth.position.filter(|_| is_placed);
        }
        Ok(aligned)
    }

    /// The survey, if [`Self::has_positions`].
    pub fn into_survey(self) -> Option<Survey> {
        let record = |Observation { scan, truth: Truth { position, level, room } }| {
            Some(Record { scan, position: position?, level, room })
        };
        let records: Vec<Record> =
            self.observations.into_iter().map(record).collect::<Option<_>>()?;
        let Self { access_points, frame, .. } = self;
        (!records.is_empty()).then_some(Survey { access_points, records, frame })
    }
}

impl Survey {
    /// The scans of a `recording` under their rooms alone, if any names one.
    pub fn of_rooms(Recording { access_points, observations, .. }: Recording) -> Option<Self> {
        let record = |Observation { scan, truth: Truth { level, room, .. } }| Record {
            scan,
            position: Point::default(),
            level,
            room,
        };
        let records: Vec<Record> = observations.into_iter().map(record).collect();
        let has_rooms = records.iter().any(|record| record.room.is_some());
        has_rooms.then_some(Self { access_points, records, frame: Frame::Rooms })
    }

    /// Whether it has coordinates, and not rooms alone.
    pub fn has_positions(&self) -> bool {
        self.frame != Frame::Rooms
    }
}

impl From<Survey> for Recording {
    fn from(Survey { access_points, records, frame }: Survey) -> Self {
        let observation = |Record { scan, position, level, room }| Observation {
            scan,
            truth: Truth { position: (frame != Frame::Rooms).then_some(position), level, room },
        };
        Self { access_points, observations: records.into_iter().map(observation).collect(), frame }
    }
}
