//! A model's runtime, with threads and a clock.

use std::sync::LazyLock;
use std::time::Instant;

use belief::Belief;
use evaluate::Evaluation;
use rayon::prelude::*;
use runtime::{Fix, Query, Tracker, Tracking};
use survey::{Scan, Survey};

use crate::{Error, Model};

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

impl Model {
    /// A scan for this model, from access points' names and dBm. Markers for "not heard" are understood
    /// as in a file.
    pub fn scan(
        &self,
        readings: impl IntoIterator<Item = (impl AsRef<str>, f32)>,
    ) -> Result<Scan, Error> {
        Ok(self.runtime.conventions.scan(readings)?)
    }

    /// Locates a scan.
    pub fn locate(&self, scan: &Scan, query: Query) -> Result<Fix, Error> {
        Ok(self.runtime.locate(scan, query)?)
    }

    /// The calibrated probability that [`Self::locate`] reads its answer from, or `None` if the scan heard
    /// no known access point.
    pub fn belief(&self, scan: &Scan) -> Result<Option<Belief>, Error> {
        Ok(self.runtime.belief(scan)?)
    }

    /// Locates a device's next scan, in the light of those that the `tracker` has seen. A scan without a
    /// time counts as taken now, but at least the survey's usual interval after the last.
    pub fn track(&self, tracker: &mut Tracker, scan: &Scan, query: Query) -> Result<Fix, Error> {
        Ok(self.runtime.track(tracker, scan, STARTED.elapsed().as_secs_f64(), query)?)
    }

    /// Locates `scans` on all cores, along their [sequences](survey::sequences) unless `tracking` is off.
    /// The answers are in the order of the scans.
    pub fn locate_along(
        &self,
        scans: &[Scan],
        tracking: Tracking,
        query: Query,
    ) -> Result<Vec<Fix>, Error> {
        query.validate()?;
        if tracking == Tracking::Off {
            return scans.par_iter().map(|scan| self.locate(scan, query)).collect();
        }
        let sightings = scans.par_iter().map(|scan| self.runtime.sight(scan));
        let followed =
            self.runtime.follow(scans, &sightings.collect::<Result<Vec<_>, _>>()?, tracking);
        let answer = |(scan, followed): (&Scan, &Option<_>)| {
            Ok(self.runtime.read_tracked(scan, followed.as_ref(), query)?)
        };
        let fixes =
            scans.par_iter().zip(&followed).map(answer).collect::<Result<Vec<Fix>, Error>>()?;
        let Some(rooms) = &self.rooms else { return Ok(fixes) };
        let scans: Vec<Scan> =
            scans.iter().filter_map(|scan| Some(self.runtime.for_rooms(scan)?.1)).collect();
        let rooms = rooms.locate_along(&scans, tracking, query)?;
        Ok(fixes.into_iter().zip(rooms).map(|(fix, room)| fix.in_room(room)).collect())
    }

    /// Locates every scan of `survey`.
    pub fn evaluate(&self, survey: Survey, query: Query) -> Result<Evaluation, Error> {
        self.evaluate_along(survey, Tracking::Off, query)
    }

    /// The same, along each of its sequences.
    pub fn evaluate_along(
        &self,
        survey: Survey,
        tracking: Tracking,
        query: Query,
    ) -> Result<Evaluation, Error> {
        let survey = survey.aligned_with(self.survey())?;
        let share_rooms = !self.runtime.rooms().is_empty()
            && survey.records.iter().any(|record| record.room.is_some());
        if !survey.has_positions() && !share_rooms {
            let cause =
                "one of the model and the scans has positions alone, and the other rooms alone";
            return Err(Error::Survey(cause.into()));
        }
        let scans: Vec<Scan> = survey.records.iter().map(|record| record.scan.clone()).collect();
        let fixes = self.locate_along(&scans, tracking, query)?;
        Ok(Evaluation::new(survey, fixes, self.survey()))
    }
}
