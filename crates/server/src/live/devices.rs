//! The devices that have asked to be tracked, as the live view shows them.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use locator::{Fix, Model};
use lru::LruCache;
use serde_json::{Map, Value, json};
use survey::Level;

use super::readings::{Readings, strongest};
use crate::shared::locked;

/// Positions in a trail.
const TRAIL: usize = 15;
/// Android scans about once a minute in the background, so a device is silent after this many seconds.
const SILENT: f64 = 150.0;
/// Devices in the live view.
const MOST_SHOWN: usize = 500;
/// Rooms that are remembered of one answer.
const MOST_ROOMS: usize = 10;
/// Until its scans show more, a device's clock may be this many seconds behind ours.
const SLOW_CLOCK: f64 = 30.0;
/// No backlog is this many seconds old, so such a time comes from a clock that was never set.
const OLDEST: f64 = 7.0 * 86_400.0;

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
    /// The time and the readings of its newest scan, if that came through find3's route. As text they take a
    /// third of the memory.
    pub newest: Option<(f64, String)>,
    /// By how many seconds its clock is behind ours, and how old its newest scan was when it came.
    delay: f64,
    age: f64,
}

/// What is known of a scan that a device has posted.
pub(crate) struct Heard {
    /// How many seconds ago it was taken.
    pub age: f64,
    /// Whether the device has sent a newer one.
    pub is_late: bool,
    /// Whether it is the one before again, from the scanner's cache.
    pub is_repeat: bool,
}

impl Devices {
    pub fn new(most: usize) -> Self {
        Self(LruCache::sparse(NonZero::new(most).unwrap_or(NonZero::<usize>::MIN)).into())
    }

    fn update<T>(&self, name: &str, change: impl FnOnce(&mut Device) -> T) -> T {
        let mut all = locked(&self.0);
        let seen = Instant::now();
        let device = all.get_or_insert_mut(name.to_lowercase(), || {
            let (row, rooms, trail, level, newest) = Default::default();
            Device {
                name: name.into(),
                seen,
                row,
                rooms,
                trail,
                level,
                newest,
                delay: SLOW_CLOCK,
                age: 0.0,
            }
        });
        let changed = change(device);
        device.seen = seen;
        changed
    }

    /// Notes a scan that a device says it took at so many `seconds`.
    pub fn heard(&self, name: &str, seconds: f64, readings: &Readings) -> Heard {
        let text = strongest(readings).into_iter().collect::<Value>().to_string();
        self.update(name, |device| {
            let now = crate::shared::now();
            // A time that has yet to come says only that the clock was wrong.
            let is_late = device
                .newest
                .as_ref()
                .is_some_and(|newest| seconds < newest.0 && newest.0 < now + SLOW_CLOCK);
            let is_repeat = readings.len() >= survey::Scan::DISTINCTIVE
                && device.newest.as_ref().is_some_and(|newest| newest.1 == text);
            // A backlog comes faster than it was scanned. Scans that come at their own pace are new, whatever the clock says.
            let step = device.newest.as_ref().map(|newest| seconds - newest.0);
            let is_live = step.is_some_and(|step| {
                step > 0.0
                    && (0.5 * step..2.0 * step).contains(&device.seen.elapsed().as_secs_f64())
            });
            let delay = if is_live { now - seconds } else { device.delay.min(now - seconds) };
            let age = Some(now - seconds - delay).filter(|&age| age < OLDEST).unwrap_or(0.0);
            if !is_late {
                (device.delay, device.age, device.newest) = (delay, age, Some((seconds, text)));
            }
            Heard { age, is_late, is_repeat }
        })
    }

    /// Notes a scan that is answered while its client waits, and so is new.
    pub fn asked(&self, name: &str) {
        self.update(name, |device| device.age = 0.0);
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
            (device.row, device.rooms) = (row.clone(), rooms);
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

    pub fn count(&self) -> usize {
        locked(&self.0).len()
    }

    pub fn forget_after(&self, idle: Duration) {
        let mut all = locked(&self.0);
        while all.peek_lru().is_some_and(|(_, device)| device.seen.elapsed() >= idle) {
            all.pop_lru();
        }
    }

    /// Those that were heard last.
    pub fn to_json(&self) -> Value {
        let all = locked(&self.0);
        let shown = |(_, Device { name, seen, age, row, trail, .. }): (_, &Device)| {
            let ago = seen.elapsed().as_secs_f64() + age;
            let mut json = json!({ "device": name, "seconds_ago": ago as u64, "silent": ago > SILENT, "trail": trail });
            row.iter().for_each(|(key, value)| json[key] = value.clone());
            json
        };
        json!({ "count": all.len(), "devices": all.iter().take(MOST_SHOWN).map(shown).collect::<Value>() })
    }
}
