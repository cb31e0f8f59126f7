use std::sync::OnceLock;

use belief::Motion;
use survey::{AccessPoints, Frame, Markers, Plan, Scan, ScanBuilder, Survey};

use crate::calibration::Calibration;
use crate::predictor::Predictor;
use crate::rooms::{Classifier, RoomMap};
use crate::stored_survey::StoredSurvey;
use crate::{Error, HeldOut, Room, Settings, Tracking, TrainingFile};

/// A trained and calibrated method. [`Settings::fit`] makes one.
pub struct Model {
    pub(crate) settings: Settings,
    pub(crate) stored: StoredSurvey,
    /// The survey as it was heard, if `stored` has been healed.
    pub(crate) original: Option<StoredSurvey>,
    pub(crate) engine: Engine,
    pub(crate) plans: Vec<Plan>,
    pub(crate) format: u32,
    pub(crate) survey: OnceLock<Survey>,
    pub(crate) readers: store::Readers,
}

/// What answers: for a survey with positions, or for one with rooms alone.
pub(crate) enum Engine {
    Points { predictor: Box<Predictor>, calibration: Box<Calibration>, rooms: Option<RoomMap> },
    Rooms(Box<Classifier>),
}

impl Model {
    pub(crate) fn of_points(
        settings: Settings,
        stored: StoredSurvey,
        predictor: Predictor,
        calibration: Calibration,
    ) -> Self {
        let rooms = stored.has_rooms().then(|| RoomMap::new(stored.truths())).flatten();
        Self::new(
            settings,
            stored,
            Engine::Points { predictor: predictor.into(), calibration: calibration.into(), rooms },
        )
    }

    pub(crate) fn new(settings: Settings, stored: StoredSurvey, engine: Engine) -> Self {
        let (plans, survey, readers) = Default::default();
        Self {
            settings,
            stored,
            original: None,
            engine,
            plans,
            format: store::FORMAT,
            survey,
            readers,
        }
    }

    /// What it was trained with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What it was trained on, without devices and times. The first call unpacks it.
    pub fn survey(&self) -> &Survey {
        self.survey.get_or_init(|| self.stored.unpack())
    }

    /// The access points of that survey.
    pub fn access_points(&self) -> &AccessPoints {
        &self.stored.access_points
    }

    /// What its coordinates mean.
    pub fn frame(&self) -> Frame {
        self.stored.header.frame
    }

    /// The files that the survey was joined from.
    pub fn sources(&self) -> &[TrainingFile] {
        &self.stored.header.sources
    }

    /// What was left out of training as a surveyor's mistake, or as outdated, in words.
    pub fn findings(&self) -> &[String] {
        &self.stored.header.findings
    }

    /// The format of the file that it was opened from. It is always saved in the newest.
    pub fn format(&self) -> u32 {
        self.format
    }

    /// How the method did on scans that it was not trained on.
    pub fn held_out(&self) -> &HeldOut {
        match &self.engine {
            Engine::Points { calibration, .. } => &calibration.held_out,
            Engine::Rooms(classifier) => &classifier.calibration.held_out,
        }
    }

    /// How it expects devices to move, and errors to last.
    pub(crate) fn motion(&self, tracking: Tracking) -> &Motion {
        match &self.engine {
            Engine::Points { calibration, .. } => &calibration.movement.way(tracking).0,
            Engine::Rooms(classifier) => &classifier.calibration.motion,
        }
    }

    /// The rooms that it knows, as [`Fix::rooms`](crate::Fix::rooms) numbers them.
    pub fn rooms(&self) -> &[Room] {
        match &self.engine {
            Engine::Points { rooms, .. } => rooms.as_ref().map_or(&[], |map| &map.rooms),
            Engine::Rooms(classifier) => &classifier.rooms,
        }
    }

    /// What its survey took for "not heard". A single scan is too little to tell, and follows this.
    pub fn markers(&self) -> Markers {
        Markers {
            own: None,
            inherited: self.settings.missing,
            weak_radio: self.stored.has_weak_readings(),
            placeholders: !self.access_points().placeholders().is_empty(),
        }
    }

    /// A scan for this model, from access points' names and dBm. Markers for "not heard" are understood
    /// as in a file.
    pub fn scan(
        &self,
        readings: impl IntoIterator<Item = (impl AsRef<str>, f32)>,
    ) -> Result<Scan, Error> {
        let (known, mut unknown) = (self.access_points(), AccessPoints::default());
        let number = |(name, dbm): (_, f32)| {
            let name: &str = AsRef::as_ref(&name);
            (known.find(name).unwrap_or_else(|| known.len() as u32 + unknown.add(name)), dbm)
        };
        Ok(ScanBuilder::single(self.markers(), readings.into_iter().map(number))?)
    }

    /// Scans whose readings are numbered by `access_points`, matched to this model's by name.
    pub fn scans<'a>(
        &self,
        access_points: &AccessPoints,
        scans: impl IntoIterator<Item = &'a Scan>,
    ) -> Result<Vec<Scan>, Error> {
        let known = self.access_points();
        known.comparable(access_points)?;
        let number = |(unknown, name): (u32, &String)| known.find(name).unwrap_or(unknown);
        let numbers: Vec<u32> =
            (known.len() as u32..).zip(access_points.names()).map(number).collect();
        Ok(scans
            .into_iter()
            .map(|scan| scan.renumber(|ap| numbers.get(ap as usize).copied()))
            .collect())
    }
}
