//! What becomes of a scan that no client waits for: it is recorded if its device is on a visit, and tracked.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use locator::Query;
use site::Posted;
use survey::{Scan, Time};

use crate::app::App;
use crate::failure::Failure;
use crate::live::Readings;

/// How a scan came about.
pub(crate) enum Made {
    /// By the device, with these Wi-Fi readings. Android gives the last ones again when it throttles, beside fresh ones
    /// of Bluetooth.
    BySweep(Readings),
    /// From packets, while these receivers were alive.
    FromPackets(Option<Arc<[String]>>),
}

/// A hash of some `readings`, if there are so many that no two sweeps have the same by chance.
fn sweep(readings: &Readings) -> Option<u64> {
    let sorted: BTreeMap<_, _> = readings.iter().map(|(name, dbm)| (name, dbm.to_bits())).collect();
    (sorted.len() >= Scan::DISTINCTIVE)
        .then(|| BuildHasherDefault::<DefaultHasher>::default().hash_one(sorted))
}

impl App {
    /// Tells whether the scan was stored for the survey.
    pub fn take(&self, mut posted: Posted, made: Made, ends_batch: bool) -> Result<bool, Failure> {
        let is_followed = matches!(made, Made::FromPackets(_));
        let (sweep, wifi, alive) = match made {
            Made::BySweep(wifi) => (sweep(&wifi).or_else(|| sweep(&posted.readings)), wifi, None),
            Made::FromPackets(alive) => (None, Vec::new(), alive),
        };
        let (timing, is_repeat) =
            self.devices.heard(&posted.device, posted.seconds, &posted.readings, sweep, ends_batch);
        posted.age = (!is_repeat).then_some(timing.age);
        let is_recorded =
            self.models.site.as_ref().map_or(Ok(false), |site| site.record(&posted))?;
        let Some(served) = self.models.current() else {
            // It is at home, in whichever room.
            let row = [("status".into(), "no-model".into())].into_iter().collect();
            self.mailbox
                .iter()
                .filter(|_| is_followed)
                .for_each(|mailbox| mailbox.publish(&posted.device, &row, None));
            return Ok(is_recorded);
        };

        let Posted { device, seconds, mut readings, .. } = posted;
        // The tracker takes the scan before again as no evidence. A model of beacons alone has no use for the old sweep.
        if is_repeat && !served.model.scan(wifi)?.is_empty() {
            readings = self.devices.get(&device).map_or(readings, |device| device.newest().1);
        }
        let mut scan = served.model.scan(readings.iter().map(|(name, dbm)| (name, *dbm)))?;
        scan.tags.device = Some(device.as_str().into());
        scan.tags.time = Some(Time::new(&format!("{seconds:.3}")));
        scan.tags.alive = alive;
        // A backlog that follows a newer scan must not take the device back to where it was.
        let tracked = (!timing.is_late).then(|| crate::live::tracked_name(&scan)).transpose()?;
        let (fix, _) = self.answer(&served, &scan, tracked, &[], Query::default())?;
        // A recorded scan is part of the survey, and may be of new ground. Training compares it by its label.
        if !is_recorded && !is_repeat {
            self.drift.keep(&served.model, &fix, &readings);
        }
        Ok(is_recorded)
    }
}
