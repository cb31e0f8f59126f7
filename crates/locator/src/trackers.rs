use std::hash::Hash;
use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lru::LruCache;
use runtime::{Fix, Query, Tracker};
use survey::{Sample, Scan};

use crate::{Error, Model};

/// Each tracker has a lock of its own, so that devices need not wait for each other.
type Shared = Arc<Mutex<Tracker>>;

/// The trackers of at most so many devices, for any number of threads to share. A new one takes the place of
/// the one that has been idle longest.
pub struct Trackers<Device>(Mutex<LruCache<Device, (Instant, Shared)>>);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<Device: Eq + Hash> Trackers<Device> {
    /// Room for `most` devices.
    pub fn new(most: usize) -> Self {
        Self(LruCache::sparse(NonZero::new(most).unwrap_or(NonZero::<usize>::MIN)).into())
    }

    /// How many devices it knows.
    pub fn count(&self) -> usize {
        locked(&self.0).len()
    }

    /// [`Model::track`] with the tracker of a `device`, which may be new, after the `motion` since its last scan.
    pub fn track(
        &self,
        model: &Model,
        device: Device,
        motion: &[Sample],
        scan: &Scan,
        query: Query,
    ) -> Result<Fix, Error> {
        query.validate()?;
        let tracker = {
            let mut all = locked(&self.0);
            let (seen, tracker) =
                all.get_or_insert_mut(device, || (Instant::now(), Shared::default()));
            *seen = Instant::now();
            tracker.clone()
        };
        let tracker = &mut *locked(&tracker);
        motion.iter().try_for_each(|&sample| tracker.sense(sample))?;
        model.track(tracker, scan, query)
    }

    /// Forgets the devices for which `is_forgotten` holds.
    pub fn forget(&self, is_forgotten: impl Fn(&Device) -> bool)
    where
        Device: Clone,
    {
        let mut all = locked(&self.0);
        let devices = all.iter().map(|(device, _)| device).filter(|device| is_forgotten(device));
        for device in devices.cloned().collect::<Vec<_>>() {
            all.pop(&device);
        }
    }

    /// Forgets the devices that have sent nothing within `idle`.
    pub fn forget_after(&self, idle: Duration) {
        let mut all = locked(&self.0);
        while all.peek_lru().is_some_and(|(_, (seen, _))| seen.elapsed() >= idle) {
            all.pop_lru();
        }
    }
}
