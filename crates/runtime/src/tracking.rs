//! Answers that take a device's other scans into account.

use std::hash::{DefaultHasher, Hash, Hasher};

use belief::{Measurement, Tracked};
use survey::{NotMotion, Pedometer, Sample, Scan};

use crate::calibration::TRACKED_BLUR;
use crate::movement::Memory;
use crate::{Error, Fix, Movement, Query, Runtime, Status, Tracking};

/// A scan may come this many steps after it was taken.
const REMEMBERED_STEPS: usize = 128;
/// New samples that are this many seconds from a scan may be from before a rest. Twice in a row, they are on another clock.
const OTHER_CLOCK: f64 = 3000.0;

/// What [`Runtime::track`] remembers of one device. It holds no readings.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    memory: Memory,
    pedometer: Pedometer,
    /// The time of the last sample when the last scan came, and whether that was new and yet far from it.
    sensed: Option<(f64, bool)>,
    /// A hash of the last scan.
    last: Option<u64>,
    /// When that scan was given, by the caller's clock.
    given: Option<f64>,
    /// For the runtime that [names the rooms](Runtime::with_rooms).
    rooms: Option<Box<Tracker>>,
}

impl Tracker {
    /// Takes in the next `sample` of the device's motion. Its time is on the clock of the device's scans.
    pub fn sense(&mut self, sample: Sample) -> Result<(), Error> {
        self.pedometer.add(sample);
        self.pedometer.keep(REMEMBERED_STEPS);
        Ok(self.pedometer.check()?)
    }

    /// The `scan` with the steps up to its time, or else all so far, if there has been any motion.
    fn with_steps(&mut self, scan: &Scan) -> Result<Option<Scan>, NotMotion> {
        let Some(latest) = self.pedometer.latest() else { return Ok(None) };
        let seconds = scan.seconds().unwrap_or(latest);
        let is_new = self.sensed.is_none_or(|(before, _)| before != latest);
        let is_far = is_new && (seconds - latest).abs() > OTHER_CLOCK;
        if self.sensed.replace((latest, is_far)).is_some_and(|(_, was_far)| was_far && is_far) {
            return Err(NotMotion::Clock);
        }
        let mut scan = scan.clone();
        scan.tags.odometer = Some(self.pedometer.at(seconds).into());
        Ok(Some(scan))
    }

    /// Marks the `measurement` if its `scan` is the one before again.
    fn compared(&mut self, scan: &Scan, measurement: Measurement) -> Measurement {
        if measurement.is_question() {
            return measurement;
        }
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
    /// interval after the last. One without readings asks where the device's [steps](Tracker::sense) have taken it.
    pub fn track(
        &self,
        tracker: &mut Tracker,
        scan: &Scan,
        now: f64,
        query: Query,
    ) -> Result<Fix, Error> {
        let with_steps = tracker.with_steps(scan)?;
        let scan = with_steps.as_ref().unwrap_or(scan);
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
        if !measurement.is_question() {
            let before = tracker.given.replace(now);
            tracker.memory.track.wait(before.map_or(0.0, |before| now - before));
        }
        let tracked = self.calibration.track.next(&mut tracker.memory, &measurement);
        self.read_tracked(scan, Some(&tracked), query)
    }

    /// The first of three steps that locate recorded scans along their sequences. It and the last take a
    /// scan at a time, so a caller may spread them over threads. `None` if it heard no known access point.
    pub fn sight(&self, scan: &Scan) -> Result<Option<Measurement>, Error> {
        let odometer = scan.tags.odometer.as_deref().copied();
        let question = Measurement { seconds: scan.seconds(), odometer, ..Measurement::default() };
        let Some((prediction, sharp)) = self.predict(scan, None)? else {
            return Ok((scan.is_empty() && odometer.is_some()).then_some(question));
        };
        let measurement = self.calibration.scale.measurement(&sharp);
        let is_unfamiliar =
            self.calibration.status(prediction.resemblance.familiarity) != Status::Ok;
        Ok(Some(Measurement { seconds: scan.seconds(), is_unfamiliar, odometer, ..measurement }))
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
            let tracked = self.movement(tracking).follow(tracking, &measurements);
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
        let belief = TRACKED_BLUR.apply(&belief, deviation);
        let status = match is_unfamiliar {
            _ if scan.is_empty() => Status::Predicted,
            true => Status::Unfamiliar,
            false => Status::Ok,
        };
        Ok(self.read_off(&belief, status, None, query))
    }

    fn movement(&self, tracking: Tracking) -> &Movement {
        match tracking {
            Tracking::Smooth => &self.calibration.smooth,
            Tracking::Off | Tracking::Track => &self.calibration.track,
        }
    }
}
