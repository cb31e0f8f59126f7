use std::sync::OnceLock;

use belief::Belief;
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use survey::{AccessPoints, Frame, Level, Markers, Scan, ScanBuilder, Survey};

use crate::calibration::Calibration;
use crate::predictor::Predictor;
use crate::rooms::Rooms;
use crate::stored_survey::StoredSurvey;
use crate::{Error, Fix, HeldOut, Query, Settings, Status, TrainingFile};

/// A hundred-millionth of a degree is a millimetre.
const DEGREE_DECIMALS: i32 = 8;
const PROBABILITY_DECIMALS: i32 = 4;

/// A trained and calibrated method. [`Settings::fit`] makes one.
pub struct Model {
    pub(crate) settings: Settings,
    pub(crate) stored: StoredSurvey,
    pub(crate) predictor: Predictor,
    pub(crate) calibration: Calibration,
    pub(crate) format: u32,
    pub(crate) rooms: Option<Rooms>,
    pub(crate) survey: OnceLock<Survey>,
    pub(crate) readers: store::Readers,
}

/// A scan's belief, its status, and the method's own windows if it has any.
type Believed = (Belief, Status, Option<Vec<survey::Window>>);

impl Model {
    pub(crate) fn new(
        settings: Settings,
        stored: StoredSurvey,
        predictor: Predictor,
        calibration: Calibration,
    ) -> Self {
        let rooms = stored.has_rooms().then(|| Rooms::new(stored.truths()));
        Self {
            settings,
            stored,
            predictor,
            calibration,
            format: store::FORMAT,
            rooms,
            survey: OnceLock::new(),
            readers: store::Readers::default(),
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

    /// What was left out of training as a surveyor's mistake, in words.
    pub fn findings(&self) -> &[String] {
        &self.stored.header.findings
    }

    /// The format of the file that it was opened from. It is always saved in the newest.
    pub fn format(&self) -> u32 {
        self.format
    }

    /// How the method did on scans that it was not trained on.
    pub fn held_out(&self) -> &HeldOut {
        &self.calibration.held_out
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

    /// The calibrated probability over levels and points that [`Self::locate`] reads its answer from, or
    /// `None` if the scan heard no known access point.
    pub fn belief(&self, scan: &Scan) -> Result<Option<Belief>, Error> {
        Ok(self.believe(scan, None)?.map(|(belief, ..)| belief))
    }

    /// Locates a scan from [`Self::scan`] or [`Self::scans`].
    pub fn locate(&self, scan: &Scan, query: Query) -> Result<Fix, Error> {
        query.validate()?;
        Ok(self
            .believe(scan, query.resolution)?
            .map_or_else(Fix::default, |believed| self.read_off(believed, query)))
    }

    fn believe(&self, scan: &Scan, finer: Option<f64>) -> Result<Option<Believed>, Error> {
        let Some((prediction, fit)) =
            self.predictor.predict(&scan.lifted(self.stored.lift()), finer)?
        else {
            return Ok(None);
        };
        let status =
            if self.calibration.is_familiar(fit) { Status::Ok } else { Status::Unfamiliar };
        let belief = self.calibration.belief(&self.predictor.layout, &prediction, fit);
        Ok(belief.map(|belief| (belief, status, prediction.path)))
    }

    /// All that an answer says is read from the belief here.
    fn read_off(&self, (belief, status, path): Believed, query: Query) -> Fix {
        let mut windows =
            path.map_or_else(|| self.predictor.layout.search(&belief), |own| belief.steps(own));
        let mut radius = belief.radius(belief.position(), query.coverage);
        let stop = query
            .resolution
            .and_then(|most| windows.iter().position(|step| step.window.radius <= most));
        if let Some(stop) = stop.filter(|&stop| stop + 1 < windows.len()) {
            windows.truncate(stop + 1);
            radius = radius.max(belief.radius(windows[stop].window.centre, query.coverage));
        }
        let (position, (level, probability)) =
            (windows[windows.len() - 1].window.centre, belief.level());
        Fix {
            status,
            position: Some(position),
            radius: Some(radius),
            level: level.clone(),
            floor_probability: (belief.levels() != [Level::default()]).then_some(probability),
            room: self.rooms.as_ref().and_then(|rooms| rooms.nearest(level, position)),
            degrees: self.frame().to_degrees(position),
            windows,
        }
    }

    /// Locates many scans, in parallel.
    pub fn locate_all(&self, scans: &[Scan], query: Query) -> Result<Vec<Fix>, Error> {
        scans.par_iter().map(|scan| self.locate(scan, query)).collect()
    }

    /// A coordinate or a length to the decimals that matter on this site: millimetres, for a building in metres.
    pub fn rounded(&self, length: f64) -> f64 {
        rounded(length, (2.5 - self.predictor.layout.gap().log10()).ceil().clamp(3.0, 15.0) as i32)
    }

    /// A fix under the keys that the command line, the server and Python all give it. Every fix of
    /// a model has the same keys for one `query`.
    pub fn row(&self, fix: &Fix, query: Query) -> Map<String, Value> {
        let length = |length: Option<f64>| json!(length.map(|length| self.rounded(length)));
        let probability = |p: Option<f64>| json!(p.map(|p| rounded(p, PROBABILITY_DECIMALS)));
        let mut row = vec![
            ("status", json!(fix.status)),
            ("x", length(fix.position.map(|position| position.x))),
            ("y", length(fix.position.map(|position| position.y))),
            ("radius", length(fix.radius)),
            ("floor", json!(fix.level.floor.as_deref())),
            ("building", json!(fix.level.building.as_deref())),
        ];
        if self.rooms.is_some() {
            row.push(("room", json!(fix.room.as_deref())));
        }
        if self.frame() != Frame::Plane {
            row.extend([
                ("lat", json!(fix.degrees.map(|at| rounded(at.lat, DEGREE_DECIMALS)))),
                ("lon", json!(fix.degrees.map(|at| rounded(at.lon, DEGREE_DECIMALS)))),
            ]);
        }
        row.push(("floor_probability", probability(fix.floor_probability)));
        if query.resolution.is_some() {
            let last = fix.windows.last();
            row.extend([
                ("window_radius", length(last.map(|step| step.window.radius))),
                ("window_probability", probability(last.map(|step| step.probability))),
            ]);
        }
        row.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    // Adding zero turns −0 into 0.
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0
}
