//! Which posted scans are stored, and under which visit. A scan that is only tracked costs two look-ups.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::content::Content;
use crate::folder::Folder;
use crate::lines::{file_of, identity};
use crate::names::is_same;
use crate::visit::{Visit, Visits};
use crate::{Error, ListedVisit};

const MOST_SCANS: usize = 200_000;
const MOST_VISITS: usize = 20_000;
/// A visit ends after this many seconds, in case someone walks off without ending it.
const LONGEST: f64 = 900.0;

/// A scan that a device has sent.
pub struct Posted {
    /// The device.
    pub device: String,
    /// The room that it says it was in.
    pub room: Option<String>,
    /// When it says it was taken, in seconds since 1970, or else when it arrived.
    pub seconds: f64,
    /// Whether it says so. Only then can it be known when it is sent again.
    pub is_dated: bool,
    /// Access points' names, and dBm.
    pub readings: Vec<(String, f32)>,
    /// How many seconds ago it was taken, or `None` if it comes from the scanner's cache. Such a scan is not stored.
    pub age: Option<f64>,
}

/// Seconds since 1970.
pub(crate) fn now() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// A visit that takes its device's next scans.
struct Open {
    number: u64,
    since: f64,
    wanted: usize,
    passed_over: Option<&'static str>,
}

#[derive(Default)]
pub(crate) struct Recorder {
    /// The highest number that a visit has had.
    pub latest: u64,
    /// How many scans each visit has, and all of them together.
    counts: HashMap<u64, usize>,
    total: usize,
    /// By their devices' names in lower case.
    open: HashMap<String, Open>,
    /// The number of each device's latest visit.
    last_of: HashMap<String, u64>,
    /// The identity of each scan that is in the survey or was removed. A client that missed our answer sends its scans again.
    recorded: HashSet<u64>,
}

impl Recorder {
    pub fn new(latest: u64, recorded: HashSet<u64>) -> Self {
        Self { latest, recorded, ..Self::default() }
    }

    /// Takes up the `counts` of the survey's files. A visit that has no scan there and waits for none is dropped.
    pub fn count(&mut self, counts: HashMap<u64, usize>, visits: &mut Visits) {
        self.open.retain(|_, open| visits.contains_key(&open.number));
        let open: HashSet<u64> = self.open.values().map(|open| open.number).collect();
        visits.retain(|number, _| counts.contains_key(number) || open.contains(number));
        self.last_of =
            visits.values().map(|visit| (visit.device.to_lowercase(), visit.visit)).collect();
        self.total = counts.values().sum();
        self.counts = counts;
    }

    pub fn scans(&self, visit: &Visit) -> usize {
        self.counts.get(&visit.visit).copied().unwrap_or(0)
    }

    pub fn progress(&self, device: &str) -> Option<[usize; 2]> {
        let open =
            self.open.get(&device.to_lowercase()).filter(|open| now() <= open.since + LONGEST)?;
        Some([self.counts.get(&open.number).copied().unwrap_or(0), open.wanted])
    }

    pub fn listed(&self, visit: &Visit) -> ListedVisit {
        let open =
            self.open.get(&visit.device.to_lowercase()).filter(|open| open.number == visit.visit);
        ListedVisit {
            visit: visit.clone(),
            scans: self.scans(visit),
            wanted: open.map(|open| open.wanted),
            passed_over: open.and_then(|open| open.passed_over),
        }
    }

    /// Ends those that have gone on too long, and those for whose device and number `ends` holds. One without a scan
    /// leaves no trace.
    pub fn end(&mut self, visits: &mut Visits, ends: impl Fn(&str, u64) -> bool) {
        let now = now();
        for (_, open) in self
            .open
            .extract_if(|device, open| now > open.since + LONGEST || ends(device, open.number))
        {
            if !self.counts.contains_key(&open.number) {
                visits.remove(&open.number);
            }
        }
    }

    /// Adds a `visit`, which ends any other of its device, and gives its number. It takes the next `wanted` scans.
    pub fn begin(
        &mut self,
        content: &mut Content,
        visit: Visit,
        wanted: usize,
    ) -> Result<u64, Error> {
        let visit = content.checked(visit)?;
        let device = visit.device.to_lowercase();
        self.end(&mut content.visits, |other, _| other == device);
        if content.visits.len() >= MOST_VISITS {
            return Err(Error::TooMany(MOST_VISITS, "visits".into()));
        }
        self.latest += 1;
        let number = self.latest;
        content.visits.insert(number, Visit { visit: number, ..visit });
        self.last_of.insert(device.clone(), number);
        self.open.insert(device, Open { number, since: now(), wanted, passed_over: None });
        Ok(number)
    }

    /// Stores a `scan` if its device is on a visit or it names a room, and tells whether it did.
    pub fn record(
        &mut self,
        folder: &Folder,
        content: &mut Content,
        scan: &Posted,
    ) -> Result<bool, Error> {
        let device = scan.device.to_lowercase();
        let open = self.open.get_mut(&device).filter(|open| now() <= open.since + LONGEST);
        // A scan from the scanner's cache, or from before the tap, was heard somewhere else.
        let tapped = open.and_then(|open| {
            let is_early = |age: f64| (now() - age < open.since).then_some("early");
            open.passed_over = scan.age.map_or(Some("cached"), is_early);
            open.passed_over.is_none().then_some(open.number)
        });
        if scan.age.is_none() || tapped.is_none() && scan.room.is_none() {
            return Ok(false);
        }
        // Through its text, since −47.8 in 32 bits is −47.79999923706055 in 64.
        let number = |dbm: &f32| dbm.to_string().parse::<Value>().unwrap_or_default();
        let readings: Value = scan.readings.iter().map(|(name, dbm)| (name, number(dbm))).collect();
        let mut heard = json!({ "device": scan.device, "time": (scan.seconds * 1e3).round() / 1e3, "readings": readings });
        let identity = identity(&heard);
        if scan.is_dated && self.recorded.contains(&identity) {
            return Ok(false);
        } else if self.total >= MOST_SCANS {
            return Err(Error::TooMany(MOST_SCANS, "scans in the site".into()));
        }
        let last = self.last_of.get(&device).and_then(|number| content.visits.get(number));
        let in_room = last
            .filter(|last| last.x.is_none() && is_same(last.room.as_deref(), scan.room.as_deref()));
        let number = match tapped.or(in_room.map(|visit| visit.visit)) {
            Some(number) => number,
            None => self.begin(
                content,
                Visit { device: scan.device.clone(), room: scan.room.clone(), ..Visit::default() },
                0,
            )?,
        };
        let visit = &content.visits[&number];
        let mut line = json!(visit);
        line["time"] = heard["time"].take();
        line["readings"] = heard["readings"].take();
        let appended = folder.append(file_of(visit), &format!("{line}\n"));
        if appended.is_ok() {
            *self.counts.entry(number).or_default() += 1;
            self.total += 1;
            self.recorded.insert(identity);
        }
        if self
            .open
            .get(&device)
            .is_some_and(|open| open.number == number && self.scans(visit) >= open.wanted)
        {
            self.end(&mut content.visits, |_, other| other == number);
        }
        Ok(appended.map(|()| true)?)
    }
}
