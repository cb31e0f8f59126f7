use std::collections::HashMap;

use rayon::prelude::*;
use serde_json::{Map, Value, json};
use survey::{Frame, Label, Level, Nearby, Scan, Survey, Window};

use crate::calibration::Calibration;
use crate::estimator::Estimator;
use crate::{Error, Fix, HeldOut, Query, Settings, Status};

/// A trained and calibrated method. [`Settings::fit`] makes one.
pub struct Model {
    pub(crate) settings: Settings,
    pub(crate) survey: Survey,
    pub(crate) estimator: Estimator,
    pub(crate) calibration: Calibration,
    /// Each floor's places and their rooms, if the survey names rooms.
    rooms: HashMap<Level, (Nearby, Vec<Label>)>,
}

impl Model {
    pub(crate) fn new(
        settings: Settings,
        survey: Survey,
        estimator: Estimator,
        calibration: Calibration,
    ) -> Self {
        let mut places: HashMap<Level, (Vec<_>, Vec<_>)> = HashMap::new();
        if survey.records.iter().any(|record| record.tags.room.is_some()) {
            for place in survey.places() {
                let room = place
                    .records
                    .iter()
                    .find_map(|&record| survey.records[record].tags.room.clone());
                places.entry(place.level).or_default().extend([(place.position, room)]);
            }
        }
        let rooms = places
            .into_iter()
            .map(|(level, (at, rooms))| (level, (Nearby::new(at), rooms)))
            .collect();
        Self { settings, survey, estimator, calibration, rooms }
    }

    /// What it was trained with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What it was trained on, without devices and times.
    pub fn survey(&self) -> &Survey {
        &self.survey
    }

    /// How the method did at places that it was not trained on.
    pub fn held_out(&self) -> &HeldOut {
        &self.calibration.held_out
    }

    /// A scan for this model, from access points' names and dBm. The survey's own marker
    /// for "not heard" is understood.
    pub fn scan(
        &self,
        readings: impl IntoIterator<Item = (impl AsRef<str>, f32)>,
    ) -> Result<Scan, Error> {
        let (known, mut unknown) = (&self.survey.access_points, survey::AccessPoints::default());
        let number = |(name, dbm): (_, f32)| {
            let name: &str = AsRef::as_ref(&name);
            survey::setting::require(
                dbm <= 0.0 || dbm.is_nan(),
                "a reading",
                dbm,
                "in dBm, which are 0 or below",
            )?;
            // An unknown access point says nothing about the position, but does about the status.
            Ok((known.find(name).unwrap_or_else(|| known.len() as u32 + unknown.add(name)), dbm))
        };
        readings
            .into_iter()
            .filter(|&(_, dbm)| Some(dbm) != self.settings.missing)
            .map(number)
            .collect()
    }

    /// The scans of another survey, with their access points matched to this model's by name.
    pub fn scans(&self, other: &Survey) -> Result<Vec<Scan>, Error> {
        let known = &self.survey.access_points;
        known.comparable(&other.access_points)?;
        let number = |(unknown, name): (u32, &String)| known.find(name).unwrap_or(unknown);
        let numbers: Vec<u32> =
            (known.len() as u32..).zip(other.access_points.names()).map(number).collect();
        Ok(other
            .records
            .iter()
            .map(|record| record.scan.renumber(|ap| numbers.get(ap as usize).copied()))
            .collect())
    }

    /// Locates a scan from [`Self::scan`] or [`Self::scans`].
    pub fn locate(&self, scan: &Scan, query: Query) -> Result<Fix, Error> {
        query.validate()?;
        let Some(guess) = self.estimator.guess(scan, query.resolution)? else {
            return Ok(Fix::default());
        };
        let status =
            if self.calibration.is_familiar(&guess) { Status::Ok } else { Status::Unfamiliar };
        let radius = self.calibration.radius(&guess, query.coverage);
        let mut windows = if guess.path.is_empty() {
            vec![Window::new(guess.position, radius)]
        } else {
            guess.path
        };
        let stop = windows.iter().position(|window| {
            query.resolution.is_some_and(|resolution| window.radius <= resolution)
        });
        windows.truncate(stop.map_or(windows.len(), |stop| stop + 1));
        let position = windows[windows.len() - 1].centre;
        let room = self
            .rooms
            .get(&guess.level)
            .and_then(|(places, rooms)| rooms[places.nearest(position, 1)[0].0].clone());
        Ok(Fix {
            status,
            position: Some(position),
            // A search that stops early is off by a known amount more.
            radius: Some(radius + position.distance(guess.position)),
            level: guess.level,
            room,
            degrees: self.survey.frame.to_degrees(position),
            windows,
        })
    }

    /// Locates many scans, in parallel.
    pub fn locate_all(&self, scans: &[Scan], query: Query) -> Result<Vec<Fix>, Error> {
        scans.par_iter().map(|scan| self.locate(scan, query)).collect()
    }

    /// A fix under the keys that the command line, the server and Python all give it. Every fix of
    /// a model has the same keys.
    pub fn row(&self, fix: &Fix) -> Map<String, Value> {
        let mut row = vec![
            ("status", json!(fix.status)),
            ("x", json!(fix.position.map(|position| position.x))),
            ("y", json!(fix.position.map(|position| position.y))),
            ("radius", json!(fix.radius)),
            ("floor", json!(fix.level.floor.as_deref())),
            ("building", json!(fix.level.building.as_deref())),
        ];
        if !self.rooms.is_empty() {
            row.push(("room", json!(fix.room.as_deref())));
        }
        if self.survey.frame != Frame::Plane {
            row.extend([
                ("lat", json!(fix.degrees.map(|at| at.lat))),
                ("lon", json!(fix.degrees.map(|at| at.lon))),
            ]);
        }
        row.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }
}
