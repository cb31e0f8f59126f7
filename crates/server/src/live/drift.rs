//! A sample of recent scans, without devices, times or order, and the drift that it shows.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use locator::{Fix, Model};
use serde_json::Value;
use survey::{Observation, Recording, ScanBuilder};

use super::readings::{Readings, strongest};
use crate::models::Served;
use crate::shared::locked;

/// Scans in the sample. The few at one spot, or the many in one room, take each other's slots, so a device that
/// never moves does not crowd out the rest.
const SLOTS: u64 = 4096;
const SPOT_SLOTS: u64 = 64;
const ROOM_SLOTS: u64 = 512;
/// A slot is emptied this often, so that a scan stays for about three days where no other comes.
const AGEING: Duration = Duration::from_secs(60);
/// Drift is looked for after at least this long, and after this many times as long as the last look took.
const LEAST_REST: Duration = Duration::from_secs(2);
const REST_FACTOR: u32 = 30;

#[derive(Default)]
pub(crate) struct DriftMonitor {
    sample: Mutex<Sample>,
    /// The checksum of a model, and what `zoomloc drift` would say of it.
    findings: Mutex<Option<(String, Value)>>,
}

#[derive(Default)]
struct Sample {
    slots: BTreeMap<u64, Readings>,
    has_news: bool,
    next_look: Option<Instant>,
    aged: Option<Instant>,
}

impl DriftMonitor {
    pub fn keep(&self, model: &Model, fix: &Fix, readings: &Readings) {
        // Under load the sample fills anyway, so no answer waits for it.
        let (true, Ok(mut sample)) =
            (fix.is_answer() && !readings.is_empty(), self.sample.try_lock())
        else {
            return;
        };
        let side = model.report.held_out.score.quantile(0.5).unwrap_or(1.0).max(1e-9) * 2.0;
        let spot = fix.position.map(|at| [at.x, at.y].map(|length| (length / side).floor() as i64));
        let turn = rand::random_range(0..if spot.is_some() { SPOT_SLOTS } else { ROOM_SLOTS });
        let mut hasher = DefaultHasher::new();
        (&fix.level, &fix.room, spot, turn).hash(&mut hasher);
        sample.slots.insert(hasher.finish() % SLOTS, strongest(readings));
        sample.has_news = true;
    }

    /// The sample, with a `model`'s markers for "not heard".
    pub fn scans(&self, model: &Model) -> Recording {
        let mut scans = Recording {
            access_points: model.runtime.conventions.access_points.clone(),
            ..Recording::default()
        };
        for readings in locked(&self.sample).slots.values() {
            let numbered: Vec<_> =
                readings.iter().map(|(name, dbm)| (scans.access_points.add(name), *dbm)).collect();
            let scan = ScanBuilder::single(model.runtime.conventions.markers(), numbered);
            scans
                .observations
                .extend(scan.map(|scan| Observation { scan, ..Observation::default() }));
        }
        scans
    }

    pub fn findings(&self, served: &Served) -> Option<Value> {
        locked(&self.findings)
            .clone()
            .filter(|found| found.0 == served.checksum)
            .map(|found| found.1)
    }

    /// Looks for drift, if it is time to.
    pub fn look(&self, served: &Served) {
        let started = Instant::now();
        let is_known = self.findings(served).is_some();
        let mut sample = locked(&self.sample);
        if sample.aged.get_or_insert(started).elapsed() > AGEING {
            sample.aged = Some(started);
            sample.slots.remove(&rand::random_range(0..SLOTS));
        }
        if sample.slots.is_empty()
            || is_known && !(sample.has_news && sample.next_look <= Some(started))
        {
            return;
        }
        sample.has_news = false;
        drop(sample);
        // On this thread alone, so that it takes no more than a core from the answers.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        let drift = pool.ok().and_then(|pool| {
            pool.install(|| served.model.drift(self.scans(&served.model), &|_| {})).ok()
        });
        *locked(&self.findings) = Some((
            served.checksum.clone(),
            drift.map_or(Value::Null, |drift| locator::drift_json(&served.model.runtime, &drift)),
        ));
        locked(&self.sample).next_look =
            Some(Instant::now() + LEAST_REST.max(REST_FACTOR * started.elapsed()));
    }
}
