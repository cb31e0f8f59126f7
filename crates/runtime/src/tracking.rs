//! Answers that take a device's other scans into account.

use std::hash::{DefaultHasher, Hash, Hasher};

use belief::{Measurement, Motion, Track, Tracked};
use survey::Scan;

use crate::calibration::{Movement, TRACKED_BLUR};
use crate::{Error, Fix, Query, Runtime, Status};

/// Which of a device's other scans an answer uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tracking {
    /// None.
    #[default]
    Off,
    /// The earlier ones, so it works on a live stream.
    Track,
    /// All of them.
    Smooth,
}

impl Tracking {
    /// From the two switches that the command line and Python have for it. Smoothing includes tracking.
    pub fn of(track: bool, smooth: bool) -> Self {
        match (track, smooth) {
            (_, true) => Self::Smooth,
            (true, _) => Self::Track,
            _ => Self::Off,
        }
    }

    /// Each of one device's `measurements`, which are in order, in the light of the others.
    pub fn follow(self, motion: &Motion, measurements: &[Measurement]) -> Vec<Tracked> {
        match self {
            Self::Smooth => belief::smooth(motion, measurements),
            Self::Off | Self::Track => belief::filter(motion, measurements),
        }
    }
}

/// What [`Runtime::track`] remembers of one device. It holds no readings.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    track: Track,
    /// A hash of the last scan.
    last: Option<u64>,
    /// When that scan was given, by the caller's clock.
    given: Option<f64>,
    /// For the runtime that [names the rooms](Runtime::with_rooms).
    rooms: Option<Box<Tracker>>,
}

impl Tracker {
    /// Marks the `measurement` if its `scan` is the one before again.
    fn compared(&mut self, scan: &Scan, measurement: Measurement) -> Measurement {
        let mut hasher = DefaultHasher::new();
        // A few readings may be the same by chance, unless their time is too.
        let time = scan.seconds().filter(|_| !scan.is_distinctive());
        (scan.key(), time.map(f64::to_bits)).hash(&mut hasher);
        let is_same = self.last.replace(hasher.finish()) == self.last;
        let is_repeat = is_same && (scan.is_distinctive() || time.is_some());
        Measurement { is_repeat, ..measurement }
    }
}

impl Runtime {
    /// Locates a device's next scan, in the light of those that the `tracker` has seen. `now` is the seconds
    /// on any steady clock. A scan without a time counts as taken then, but at least the survey's usual
    /// interval after the last.
    pub fn track(
        &self,
        tracker: &mut Tracker,
        scan: &Scan,
        now: f64,
        query: Query,
    ) -> Result<Fix, Error> {
        let fix = self.track_alone(tracker, scan, now, query)?;
        let Some((rooms, scan)) = self.for_rooms(scan) else { return Ok(fix) };
        Ok(fix.in_room(rooms.track_alone(
            tracker.rooms.get_or_insert_default(),
            &scan,
            now,
            query,
        )?))
    }

    fn track_alone(
        &self,
        tracker: &mut Tracker,
        scan: &Scan,
        now: f64,
        query: Query,
    ) -> Result<Fix, Error> {
        query.validate()?;
        let Some(measurement) = self.sight(scan)? else {
            return Ok(Fix::default());
        };
        let measurement = tracker.compared(scan, measurement);
        let before = tracker.given.replace(now);
        tracker.track.wait(before.map_or(0.0, |before| now - before));
        let tracked = tracker.track.update(&self.calibration.track.motion, &measurement);
        self.read_tracked(scan, Some(&tracked), Tracking::Track, query)
    }

    /// The first of three steps that locate recorded scans along their sequences. It and the last take a
    /// scan at a time, so a caller may spread them over threads. `None` if it heard no known access point.
    pub fn sight(&self, scan: &Scan) -> Result<Option<Measurement>, Error> {
        let Some((prediction, sharp)) = self.predict(scan, None)? else { return Ok(None) };
        let measurement = self.calibration.scale.measurement(&sharp);
        let is_unfamiliar =
            self.calibration.status(prediction.resemblance.familiarity) != Status::Ok;
        Ok(Some(Measurement { seconds: scan.seconds(), is_unfamiliar, ..measurement }))
    }

    /// The second: follows each [sequence](survey::sequences) of the `scans`, given the sighting of each. A scan
    /// without one has no say, not even on the order of the others.
    pub fn follow(
        &self,
        scans: &[Scan],
        sightings: &[Option<Measurement>],
        tracking: Tracking,
    ) -> Vec<Option<Tracked>> {
        let numbered = sightings.iter().enumerate();
        let heard: Vec<(usize, &Measurement)> =
            numbered.filter_map(|(number, sighting)| Some((number, sighting.as_ref()?))).collect();
        let mut followed = vec![None; scans.len()];
        for sequence in survey::sequences(heard.iter().map(|&(number, _)| &scans[number])) {
            let steps = || sequence.iter().map(|&step| heard[step]);
            let mut tracker = Tracker::default();
            let measurements: Vec<Measurement> = steps()
                .map(|(number, sighting)| tracker.compared(&scans[number], sighting.clone()))
                .collect();
            let tracked = tracking.follow(&self.movement(tracking).motion, &measurements);
            for ((number, _), tracked) in steps().zip(tracked) {
                followed[number] = Some(tracked);
            }
        }
        followed
    }

    /// The third: the answer for a `scan`, given what [`Self::follow`] made of it. A runtime that takes its rooms from
    /// another leaves it to the caller to take the same steps [there](Self::for_rooms).
    pub fn read_tracked(
        &self,
        scan: &Scan,
        followed: Option<&Tracked>,
        tracking: Tracking,
        query: Query,
    ) -> Result<Fix, Error> {
        let Some(Tracked { shares, point, is_unfamiliar }) = followed else {
            return Ok(Fix::default());
        };
        let (centre, deviation) = point.unwrap_or_default();
        // The other scans had nothing to add to this one's position, and its own belief says more than a point.
        let is_alone = point.is_none() && self.layout().has_positions();
        let Some(belief) = self.layout().belief_at(centre, shares).filter(|_| !is_alone) else {
            return self.locate_alone(scan, query);
        };
        let belief = TRACKED_BLUR.apply(&belief, deviation * self.movement(tracking).width);
        let status = if *is_unfamiliar { Status::Unfamiliar } else { Status::Ok };
        Ok(self.read_off(&belief, status, None, query))
    }

    fn movement(&self, tracking: Tracking) -> &Movement {
        match tracking {
            Tracking::Smooth => &self.calibration.smooth,
            Tracking::Off | Tracking::Track => &self.calibration.track,
        }
    }
}
