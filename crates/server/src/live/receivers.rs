//! What fixed receivers hear. A followed device's packets become scans. Of any other, only its loudest recent packet is kept.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZero;
use std::sync::Arc;

use lru::LruCache;
use site::{Error, LONGEST_NAME};
use store::without_identity_key;
use survey::packets::{Hearing, bridging_window};
use survey::{AccessPoints, CLOCK_SET, Liveness};

use super::Readings;
use super::listings::{FollowedDevice, HeardDevice, Receiver, ReceiverList};

const MOST_RECEIVERS: usize = 200;
const MOST_FOLLOWED: usize = 100;
const MOST_HEARD: NonZero<usize> = NonZero::new(2000).unwrap();
const MOST_SHOWN: usize = 100;
/// A device that is not followed is forgotten after this many seconds.
const REMEMBERED: f64 = 120.0;
/// Its loudest packet stands for this many seconds.
const LOUDEST_FOR: f64 = 10.0;
/// Without a model of packets, the window is at least this many seconds.
pub(crate) const USUAL_WINDOW: f64 = 3.0;
/// A scan waits this many seconds for packets that are on their way.
const GRACE: f64 = 0.3;

/// One packet, or what a receiver reports for several.
pub(crate) struct Packet<'a> {
    pub device: &'a str,
    /// What the device calls itself.
    pub label: Option<&'a str>,
    pub receiver: &'a str,
    pub dbm: f32,
    /// Without a time of its own, it has that of its arrival.
    pub seconds: Option<f64>,
}

/// A scan of a followed device.
pub(crate) struct Due {
    pub name: String,
    pub seconds: f64,
    pub readings: Readings,
    pub alive: Option<Arc<[String]>>,
}

struct Heard {
    label: Option<String>,
    receiver: u32,
    dbm: f32,
    arrived: f64,
}

#[derive(Default)]
struct Followed {
    name: String,
    hearing: Hearing,
    /// The time of its newest packet, and when that arrived.
    newest: Option<(f64, f64)>,
    /// The shortest window that suits its packets.
    bridging: Option<f64>,
}

/// `now` is always the server's time in seconds.
pub(crate) struct Receivers {
    names: AccessPoints,
    liveness: Liveness,
    heard: LruCache<String, Heard>,
    followed: HashMap<String, Followed>,
    /// That of the model, or of the survey.
    pub window: Option<f64>,
}

/// What a device is known by, however a receiver or a user spells it.
pub(crate) fn id(device: &str) -> String {
    let lower = without_identity_key(device.trim()).to_lowercase();
    // find3 puts the radio before an address.
    let bare = lower.strip_prefix("wifi-").or(lower.strip_prefix("bluetooth-")).unwrap_or(&lower);
    survey::address(bare).unwrap_or(lower)
}

fn number(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(id)
}

impl Followed {
    fn window(&self, kept: Option<f64>) -> f64 {
        kept.unwrap_or(USUAL_WINDOW).max(self.bridging.unwrap_or(0.0))
    }
}

impl Default for Receivers {
    fn default() -> Self {
        let (names, liveness, followed) = Default::default();
        Self { names, liveness, heard: LruCache::sparse(MOST_HEARD), followed, window: None }
    }
}

impl Receivers {
    /// Follows the device with this `id` under a `name`, and gives the name that it had.
    pub fn follow(&mut self, id: &str, name: &str) -> Result<Option<String>, Error> {
        if self.id_of(name).is_some_and(|other| other != id) {
            return Err(Error::Conflict(format!("Another device is called {name}")));
        } else if self.followed.len() >= MOST_FOLLOWED && !self.followed.contains_key(id) {
            return Err(Error::TooMany(MOST_FOLLOWED, "followed devices".into()));
        }
        self.heard.pop(id);
        let before =
            std::mem::replace(&mut self.followed.entry(id.into()).or_default().name, name.into());
        Ok(Some(before).filter(|before| !before.is_empty()))
    }

    pub fn id_of(&self, name: &str) -> Option<String> {
        let is_it =
            |(_, followed): &(_, &Followed)| followed.name.to_lowercase() == name.to_lowercase();
        self.followed.iter().find(is_it).map(|(id, _)| id.clone())
    }

    pub fn name_of(&self, id: &str) -> Option<String> {
        self.followed.get(id).map(|followed| followed.name.clone())
    }

    pub fn forget(&mut self, id: &str) {
        self.followed.remove(id);
    }

    pub fn followed(&self) -> Vec<String> {
        self.followed.values().map(|followed| followed.name.clone()).collect()
    }

    fn receiver(&mut self, name: &str) -> Option<u32> {
        let name = Some(name.trim()).filter(|name| is_name(name))?;
        self.names
            .find(name)
            .or_else(|| (self.names.len() < MOST_RECEIVERS).then(|| self.names.add(name)))
    }

    /// Notes what a `receiver` says of itself, or its last will does.
    pub fn report(&mut self, receiver: &str, is_alive: bool, now: f64) {
        match self.receiver(receiver) {
            Some(receiver) if is_alive => self.liveness.heard(now, receiver, number("")),
            Some(receiver) => self.liveness.stopped(receiver),
            None => {}
        }
    }

    /// Takes in a `packet`, and adds the scans that are `due` before it. Tells whether it could be used.
    pub fn hear(&mut self, packet: &Packet, now: f64, due: &mut Vec<Due>) -> bool {
        let &Packet { device, label, dbm, .. } = packet;
        // Receivers send 0 or 127 for a strength that they do not have.
        let is_usable = (-126.0..0.0).contains(&dbm) && is_name(device.trim());
        let Some(receiver) = is_usable.then(|| self.receiver(packet.receiver)).flatten() else {
            return false;
        };
        let id = id(device);
        self.liveness.heard(now, receiver, number(&id));
        let seconds = packet.seconds.unwrap_or(now);
        self.scan(&id, seconds, now, due);
        if let Some(followed) = self.followed.get_mut(&id) {
            if followed.newest.take_if(|newest| seconds < newest.0 - CLOCK_SET).is_some() {
                followed.hearing = Hearing::default();
            }
            followed.hearing.add(seconds, receiver, dbm);
            followed.newest =
                Some(followed.newest.filter(|newest| newest.0 > seconds).unwrap_or((seconds, now)));
        } else if self
            .heard
            .peek(&id)
            .is_none_or(|old| dbm >= old.dbm || now - old.arrived > LOUDEST_FOR)
        {
            let label = label
                .filter(|label| is_name(label))
                .map(|label| without_identity_key(label).into());
            self.heard.put(id, Heard { label, receiver, dbm, arrived: now });
        }
        true
    }

    fn scan(&mut self, id: &str, before: f64, now: f64, due: &mut Vec<Due>) {
        let Some(followed) = self.followed.get_mut(id) else { return };
        let window = followed.window(self.window);
        let scans = followed.hearing.scans_before(before, window);
        if scans.is_empty() {
            return;
        }
        followed.bridging = bridging_window(followed.hearing.gaps());
        let alive = self.liveness.alive(number(id), now, window, &self.names);
        for (seconds, scan) in scans {
            let readings = self.names.named(&scan).map(|(name, dbm)| (name.into(), dbm)).collect();
            due.push(Due { name: followed.name.clone(), seconds, readings, alive: alive.clone() });
        }
    }

    /// The scans that have come due without a packet to show it.
    pub fn tick(&mut self, now: f64) -> Vec<Due> {
        while self.heard.peek_lru().is_some_and(|(_, heard)| now - heard.arrived > REMEMBERED) {
            self.heard.pop_lru();
        }
        let clock = |(id, followed): (&String, &Followed)| {
            followed.newest.map(|(seconds, arrived)| (id.clone(), seconds + now - arrived))
        };
        let mut due = Vec::new();
        for (id, seconds) in self.followed.iter().filter_map(clock).collect::<Vec<_>>() {
            self.scan(&id, seconds - GRACE, now, &mut due);
        }
        due
    }

    /// Its receivers, with those that are `expected` too, and the devices that they hear.
    pub fn list(&self, expected: &[String], now: f64) -> ReceiverList {
        let window =
            self.followed.values().map(|device| device.window(self.window)).fold(0.0, f64::max);
        let unheard = expected.iter().filter(|name| self.names.find(name).is_none());
        let receiver = |name: &String| Receiver {
            name: name.clone(),
            alive: self
                .names
                .find(name)
                .is_some_and(|number| self.liveness.is_alive(number, now, window)),
        };
        let mut receivers: Vec<_> =
            self.names.names().iter().chain(unheard).map(receiver).collect();
        receivers.sort_by(|a, b| a.name.cmp(&b.name));

        let followed = self.followed.iter().map(|(id, device)| FollowedDevice {
            device: id.clone(),
            name: device.name.clone(),
            seconds_ago: device.newest.map(|(_, arrived)| (now - arrived) as u64),
        });
        let mut followed: Vec<_> = followed.collect();
        followed.sort_by(|a, b| a.name.cmp(&b.name));

        let mut heard: Vec<_> = self.heard.iter().collect();
        heard.sort_by(|a, b| b.1.dbm.total_cmp(&a.1.dbm));
        let heard = heard.into_iter().take(MOST_SHOWN).map(|(id, device)| HeardDevice {
            device: id.clone(),
            label: device.label.clone(),
            rssi: device.dbm.round(),
            receiver: self.names.names()[device.receiver as usize].clone(),
        });
        ReceiverList { receivers, followed, heard: heard.collect() }
    }
}

fn is_name(text: &str) -> bool {
    (1..=LONGEST_NAME / 2).contains(&text.len()) && !text.contains(char::is_control)
}
