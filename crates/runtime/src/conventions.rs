//! What a model's numbers stand for, and how other scans are put in its terms.

use serde::{Deserialize, Serialize};
use survey::{
    AccessPoints, Frame, LatLon, Level, Markers, Point, Record, Scan, ScanBuilder, Survey,
};

use crate::Error;

/// The conventions of the survey that a model was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conventions {
    /// What the readings' numbers stand for.
    pub access_points: AccessPoints,
    /// What the coordinates mean.
    pub frame: Frame,
    /// The floors whose coordinates have an origin of their own, so that the frame does not put them on the Earth.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub off_the_earth: Vec<Level>,
    /// The survey's own marker for "not heard".
    pub missing: Option<f32>,
    /// The decibels by which readings are raised, if the radio reports any below the floor.
    pub lift: Option<f32>,
    /// How many seconds its scans looked back, if they were made from packets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<f64>,
}

impl Conventions {
    /// Those of a `survey` whose own marker is `missing`.
    pub fn of(survey: &Survey, missing: Option<f32>) -> Self {
        let is_weak = |record: &Record| record.scan.readings().iter().any(|r| r.strength() == 0.0);
        Self {
            access_points: survey.access_points.clone(),
            frame: survey.frame,
            off_the_earth: Vec::new(),
            missing,
            window: None,
            lift: survey.records.iter().any(is_weak).then(|| survey.lift()),
        }
    }

    /// Where a `point` of a `level` is on the Earth.
    pub fn degrees(&self, level: &Level, point: Point) -> Option<LatLon> {
        self.frame.to_degrees(point).filter(|_| !self.off_the_earth.contains(level))
    }

    /// What the survey took for "not heard". A single scan is too little to tell, and follows this.
    pub fn markers(&self) -> Markers {
        Markers {
            own: None,
            inherited: self.missing,
            weak_radio: self.lift.is_some(),
            placeholders: !self.access_points.placeholders().is_empty(),
            window: self.window,
            is_for_model: true,
        }
    }

    /// A scan from access points' names and dBm. Markers for "not heard" are understood as in a file.
    pub fn scan(
        &self,
        readings: impl IntoIterator<Item = (impl AsRef<str>, f32)>,
    ) -> Result<Scan, Error> {
        let known = &self.access_points;
        let mut unknown = AccessPoints::default();
        let number = |(name, dbm): (_, f32)| {
            let name: &str = AsRef::as_ref(&name);
            (known.find(name).unwrap_or_else(|| known.len() as u32 + unknown.add(name)), dbm)
        };
        Ok(ScanBuilder::single(self.markers(), readings.into_iter().map(number))?)
    }

    /// Scans whose readings are numbered by `access_points`, matched to the survey's by name.
    pub fn scans<'a>(
        &self,
        access_points: &AccessPoints,
        scans: impl IntoIterator<Item = &'a Scan>,
    ) -> Result<Vec<Scan>, Error> {
        let known = &self.access_points;
        known.comparable(access_points)?;
        let number = |(unknown, name): (u32, &String)| known.find(name).unwrap_or(unknown);
        let numbers: Vec<u32> =
            (known.len() as u32..).zip(access_points.names()).map(number).collect();
        let renumbered = |scan: &Scan| scan.renumber(|ap| numbers.get(ap as usize).copied());
        Ok(scans.into_iter().map(renumbered).collect())
    }

    /// A scan as the methods take it.
    pub fn lifted(&self, scan: &Scan) -> Scan {
        scan.lifted(self.lift.unwrap_or(0.0))
    }

    /// A survey as the methods take it.
    pub fn lifted_survey(&self, survey: Survey) -> Survey {
        match self.lift {
            Some(lift) => survey.lifted(lift),
            None => survey,
        }
    }
}
