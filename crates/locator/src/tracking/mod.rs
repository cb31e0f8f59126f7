//! Answers that take a device's other scans into account.

mod devices;
mod fit;
mod walks;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use belief::{Measurement, Track, Tracked};
pub use devices::Trackers;
pub(crate) use fit::{Movement, fit_trust};
use rayon::prelude::*;
use survey::Scan;
pub(crate) use walks::Step;

use crate::{Error, Fix, Model, Query, Status};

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
}

/// What [`Model::track`] remembers of one device. It holds no readings.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    track: Track,
    /// A hash of the last scan.
    last: Option<u64>,
    /// When that scan was given.
    given: Option<Instant>,
}

impl Tracker {
    /// Marks the `measurement` if its `scan` is the one before again.
    fn compared(&mut self, scan: &Scan, measurement: Measurement) -> Measurement {
        let mut hasher = DefaultHasher::new();
        // A few readings may be the same by chance, unless their time is too.
        let time = scan.seconds().filter(|_| !scan.is_distinctive());
        (scan.key(), time.map(f64::to_bits)).hash(&mut hasher);
        let is_same = self.last.replace(hasher.finish()) == self.last;
        Measurement {
            is_repeat: is_same && (scan.is_distinctive() || time.is_some()),
            ..measurement
        }
    }
}

impl Model {
    /// Locates a device's next scan, in the light of those that the `tracker` has seen. A scan without a
    /// time counts as taken now, but at least the survey's usual interval after the last.
    pub fn track(&self, tracker: &mut Tracker, scan: &Scan, query: Query) -> Result<Fix, Error> {
        query.validate()?;
        let Some((measurement, status)) = self.sight(scan)? else { return Ok(Fix::default()) };
        let measurement = tracker.compared(scan, measurement);
        let before = tracker.given.replace(Instant::now());
        tracker.track.wait(before.map_or(0.0, |before| before.elapsed().as_secs_f64()));
        let tracked = tracker.track.update(self.motion(Tracking::Track), &measurement);
        self.read_tracked(scan, status, (&tracked, Tracking::Track), query)
    }

    /// Locates `scans` along their [sequences](survey::sequences), and answers in their own order.
    pub fn locate_along(
        &self,
        scans: &[Scan],
        tracking: Tracking,
        query: Query,
    ) -> Result<Vec<Fix>, Error> {
        if tracking == Tracking::Off {
            return self.locate_all(scans, query);
        }
        query.validate()?;
        let mut seen: Vec<_> =
            scans.par_iter().map(|scan| self.sight(scan)).collect::<Result<_, _>>()?;
        let mut answers: Vec<Option<(Status, Tracked)>> = vec![None; scans.len()];
        for sequence in survey::sequences(scans) {
            let mut tracker = Tracker::default();
            let heard = |number: usize| {
                let (measurement, status) = seen[number].take()?;
                Some(((number, status), tracker.compared(&scans[number], measurement)))
            };
            let (numbers, measurements): (Vec<_>, Vec<_>) =
                sequence.into_iter().filter_map(heard).unzip();
            let tracked = fit::follow(self.motion(tracking), &measurements, tracking);
            numbers
                .into_iter()
                .zip(tracked)
                .for_each(|((number, status), own)| answers[number] = Some((status, own)));
        }
        let answer = |(scan, own): (&Scan, &Option<(Status, Tracked)>)| match own {
            Some((status, tracked)) => self.read_tracked(scan, *status, (tracked, tracking), query),
            None => Ok(Fix::default()),
        };
        scans.par_iter().zip(&answers).map(answer).collect()
    }
}
