use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use survey::Scan;

use super::Tracker;
use crate::{Error, Fix, Model, Query};

/// The trackers of at most so many devices, for any number of threads to share. A new one takes the place of
/// the one that has been idle longest.
pub struct Trackers<Device>(Mutex<Recent<Device>>);

struct Recent<Device> {
    most: usize,
    turns: u64,
    /// Each tracker has a lock of its own, so that devices need not wait for each other.
    by_device: HashMap<Device, (u64, Arc<Mutex<Tracker>>)>,
    by_turn: BTreeMap<u64, (Device, Instant)>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<Device: Clone + Eq + Hash> Trackers<Device> {
    /// Room for `most` devices.
    pub fn new(most: usize) -> Self {
        Self(Recent { most, turns: 0, by_device: HashMap::new(), by_turn: BTreeMap::new() }.into())
    }

    /// How many devices it knows.
    pub fn count(&self) -> usize {
        locked(&self.0).by_device.len()
    }

    /// [`Model::track`] with the tracker of a `device`, which may be new.
    pub fn track(
        &self,
        model: &Model,
        device: Device,
        scan: &Scan,
        query: Query,
    ) -> Result<Fix, Error> {
        query.validate()?;
        let tracker = locked(&self.0).tracker(device);
        model.track(&mut locked(&tracker), scan, query)
    }

    /// Forgets the devices that have sent nothing within `idle`.
    pub fn forget_after(&self, idle: Duration) {
        let mut recent = locked(&self.0);
        while recent
            .by_turn
            .first_key_value()
            .is_some_and(|(_, (_, since))| since.elapsed() >= idle)
        {
            recent.forget_oldest();
        }
    }
}

impl<Device: Clone + Eq + Hash> Recent<Device> {
    fn tracker(&mut self, device: Device) -> Arc<Mutex<Tracker>> {
        self.turns += 1;
        let (turn, tracker) = self.by_device.entry(device.clone()).or_default();
        self.by_turn.remove(&std::mem::replace(turn, self.turns));
        self.by_turn.insert(self.turns, (device, Instant::now()));
        let tracker = tracker.clone();
        if self.by_device.len() > self.most {
            self.forget_oldest();
        }
        tracker
    }

    fn forget_oldest(&mut self) {
        if let Some((_, (device, _))) = self.by_turn.pop_first() {
            self.by_device.remove(&device);
        }
    }
}
