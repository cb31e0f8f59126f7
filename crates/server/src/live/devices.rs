//! The devices that have asked to be tracked, as the live view shows them.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use locator::{Fix, Model};
use lru::LruCache;
use serde_json::{Map, Value, json};
use survey::{Label, Level, Scan};

use super::clock::{Clock, Timing};
use super::listings::{DeviceList, TrackedDevice};
use super::readings::{Readings, strongest};
use crate::failure::Failure;
use crate::shared::locked;

/// Positions in a trail.
const TRAIL: usize = 15;
/// Android scans about once a minute in the background, so a device is silent after this many seconds.
const SILENT: f64 = 150.0;
/// Devices in the live view.
const MOST_SHOWN: usize = 500;
/// Rooms that are remembered of one answer.
const MOST_ROOMS: usize = 10;

/// By their names in lower case, as find3 has them.
pub(crate) struct Devices(Mutex<LruCache<String, Device>>);

#[derive(Clone)]
pub(crate) struct Device {
    name: String,
    seen: Instant,
    /// Its last answer, with its likeliest rooms.
    pub row: Map<String, Value>,
    pub rooms: Vec<(String, f64)>,
    trail: VecDeque<[f64; 2]>,
    level: Level,
    clock: Clock,
    /// The walk that its times count from.
    walk: Label,
    /// How old its newest scan was when it came.
    age: f64,
    /// That scan's readings, if it came through find3's route. As text they take a third of the memory.
    readings: String,
    /// A hash of its sweep.
    sweep: Option<u64>,
}

impl Device {
    /// The time and the readings of its newest scan through find3's route.
    pub fn newest(&self) -> (f64, Readings) {
        (
            self.clock.newest.unwrap_or_default(),
            serde_json::from_str(&self.readings).unwrap_or_default(),
        )
    }

    pub fn seconds_ago(&self) -> f64 {
        self.seen.elapsed().as_secs_f64() + self.age
    }

    fn renew(&mut self, age: f64) {
        self.seen = Instant::now();
        self.age = age;
    }
}

impl Devices {
    pub fn new(most: usize) -> Self {
        Self(LruCache::sparse(NonZero::new(most).unwrap_or(NonZero::<usize>::MIN)).into())
    }

    fn update<T>(&self, name: &str, change: impl FnOnce(&mut Device) -> T) -> T {
        let unheard = || Device {
            name: name.into(),
            seen: Instant::now(),
            row: Map::new(),
            rooms: Vec::new(),
            trail: VecDeque::new(),
            level: Level::default(),
            clock: Clock::default(),
            walk: None,
            age: 0.0,
            readings: String::new(),
            sweep: None,
        };
        change(locked(&self.0).get_or_insert_mut(name.to_lowercase(), unheard))
    }

    /// Notes a scan that a device has posted. `sweep` is a hash of the part that a scanner may give again from its
    /// cache. Also tells whether it has.
    pub fn heard(
        &self,
        name: &str,
        seconds: f64,
        readings: &Readings,
        sweep: Option<u64>,
        ends_batch: bool,
    ) -> (Timing, bool) {
        let text = json!(strongest(readings)).to_string();
        self.update(name, |device| {
            let timing = device.clock.read(seconds, ends_batch);
            let is_repeat = sweep.is_some() && device.sweep == sweep;
            if !timing.is_late {
                device.renew(timing.age);
                device.sweep = sweep;
                if !is_repeat {
                    device.readings = text;
                }
            }
            (timing, is_repeat)
        })
    }

    /// Notes a scan that is answered while its client waits. It is new, unless its time says that the device
    /// has sent a newer one. Tells whether it is.
    pub fn asked(&self, name: &str, scan: &Scan) -> bool {
        self.update(name, |device| {
            let is_other_walk =
                std::mem::replace(&mut device.walk, scan.tags.walk.clone()) != device.walk;
            // A replay that starts again must not freeze the device for good.
            if is_other_walk || device.seen.elapsed().as_secs_f64() > SILENT {
                device.clock = Clock::default();
            }
            // A scan may be older than a question about a later moment, and still be the newest.
            let seconds = scan.seconds().filter(|_| !scan.is_empty());
            let is_late = seconds.is_some_and(|seconds| device.clock.read(seconds, true).is_late);
            if !is_late {
                device.renew(0.0);
            }
            !is_late
        })
    }

    /// Tells whether the answer is recent enough to say where the device is now.
    pub fn answered(&self, name: &str, model: &Model, fix: &Fix, row: &Map<String, Value>) -> bool {
        let named = |&(room, share): &(usize, f64)| {
            Some((model.runtime.rooms()[room].room.as_deref()?.to_owned(), share))
        };
        let mut rooms: Vec<_> = fix.rooms.iter().filter_map(named).collect();
        rooms.sort_by(|a, b| b.1.total_cmp(&a.1));
        rooms.truncate(MOST_ROOMS);
        rooms.shrink_to_fit();
        self.update(name, |device| {
            device.row = row.clone();
            device.rooms = rooms;
            if let Some(at) = fix.position {
                if std::mem::replace(&mut device.level, fix.level.clone()) != fix.level {
                    device.trail.clear();
                }
                device.trail.drain(..(device.trail.len() + 1).saturating_sub(TRAIL));
                device.trail.push_back([at.x, at.y].map(|length| model.runtime.rounded(length)));
            }
            device.age < SILENT
        })
    }

    pub fn get(&self, name: &str) -> Option<Device> {
        locked(&self.0).peek(&name.to_lowercase()).cloned()
    }

    /// Of those that were heard last.
    pub fn names(&self) -> Vec<String> {
        locked(&self.0).iter().take(MOST_SHOWN).map(|(_, device)| device.name.clone()).collect()
    }

    pub fn count(&self) -> usize {
        locked(&self.0).len()
    }

    pub fn forget(&self, name: &str) {
        locked(&self.0).pop(&name.to_lowercase());
    }

    pub fn forget_after(&self, idle: Duration) {
        let mut all = locked(&self.0);
        while all.peek_lru().is_some_and(|(_, device)| device.seen.elapsed() >= idle) {
            all.pop_lru();
        }
    }

    pub fn list(&self) -> DeviceList {
        let all = locked(&self.0);
        let shown = |(_, device): (_, &Device)| {
            let ago = device.seconds_ago();
            let mut row = device.row.clone();
            row.entry("device").or_insert_with(|| device.name.clone().into());
            TrackedDevice {
                row,
                seconds_ago: ago as u64,
                silent: ago > SILENT,
                trail: device.trail.clone().into(),
            }
        };
        DeviceList { count: all.len(), devices: all.iter().take(MOST_SHOWN).map(shown).collect() }
    }
}

/// The name under which a scan's device is tracked.
pub(crate) fn tracked_name(Scan { tags, .. }: &Scan) -> Result<String, Failure> {
    let device =
        tags.device.as_deref().ok_or_else(|| Failure::malformed("`track` needs a `device`"))?;
    Ok(format!("{}\0{}", device.to_lowercase(), tags.walk.as_deref().unwrap_or_default()))
}
