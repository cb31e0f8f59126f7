//! The survey as it is collected. A visit is one device's stay at one place or in one room, and each of its scans
//! is a line of JSON.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use store::Log;
use survey::Level;

use crate::Error;
use crate::folder::Folder;

/// The scans with positions.
pub(crate) const PLACES: &str = "places.jsonl";
/// Those with a room alone. One file cannot hold both and still be a survey.
pub(crate) const ROOMS: &str = "rooms.jsonl";
const MOST_SCANS: usize = 200_000;
const MOST_VISITS: usize = 20_000;
/// A visit ends after this many seconds, in case someone walks off without ending it.
const LONGEST: f64 = 900.0;

/// One device's stay at one place or in one room.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "each is the key of a survey's line")]
pub struct Visit {
    pub visit: u64,
    pub device: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "text")]
    pub building: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "text")]
    pub floor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "text")]
    pub room: Option<String>,
    /// How many scans it has.
    #[serde(skip)]
    pub scans: usize,
    /// While it goes on: since when, and how many scans it is to have.
    #[serde(skip)]
    pub open: Option<(f64, usize)>,
}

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

/// Someone who edits the file may write a name as a number.
fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    crate::name(Some(&Value::deserialize(from)?), "building`, `floor` or `room")
        .map_err(serde::de::Error::custom)
}

impl Visit {
    fn file(&self) -> &'static str {
        if self.x.is_some() { PLACES } else { ROOMS }
    }

    fn level(&self) -> Level {
        let [building, floor] =
            [&self.building, &self.floor].map(|name| survey::label(name.as_deref()?));
        Level { building, floor }
    }

    fn is_of(&self, device: &str) -> bool {
        self.device.to_lowercase() == device.to_lowercase()
    }
}

/// A line of a survey's file.
struct Line {
    visit: Visit,
    /// A hash of its device, time and readings.
    identity: u64,
    text: String,
}

fn identity(line: &Value) -> u64 {
    let mut readings: Vec<_> = line["readings"].as_object().into_iter().flatten().collect();
    readings.sort_by_key(|(name, _)| *name);
    let mut hasher = DefaultHasher::new();
    (line["device"].as_str().map(str::to_lowercase), &line["time"], readings).hash(&mut hasher);
    hasher.finish()
}

/// The finished lines of a file.
fn lines(folder: &Folder, name: &str) -> io::Result<Vec<Line>> {
    let bytes = folder.read(name)?.unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let mut lines: Vec<(u64, &str)> =
        numbered.filter(|(_, line)| !line.trim().is_empty()).collect();
    lines.pop_if(|(_, last)| last.starts_with(Log::UNFINISHED));
    let parse = |(number, line): (u64, &str)| {
        let damaged =
            |error| io::Error::other(format!("line {number} of {name} is damaged: {error}"));
        let object: Value = serde_json::from_str(line).map_err(damaged)?;
        let visit = Visit::deserialize(&object).map_err(damaged)?;
        Ok(Line { visit, identity: identity(&object), text: format!("{line}\n") })
    };
    lines.into_iter().map(parse).collect()
}

#[derive(Default)]
pub(crate) struct Visits {
    /// In the order of their numbers.
    all: Vec<Visit>,
    last: u64,
    /// The identity of each scan that is in the survey or was undone. A client that missed our answer sends its scans again.
    recorded: HashSet<u64>,
}

impl Visits {
    pub fn load(folder: &Folder) -> io::Result<Self> {
        let mut all = HashMap::new();
        let mut recorded = HashSet::new();
        for name in [PLACES, ROOMS] {
            for Line { visit, identity, .. } in lines(folder, name)? {
                all.entry((visit.visit, name)).or_insert(visit).scans += 1;
                recorded.insert(identity);
            }
            let undone = lines(folder, &format!("undone-{name}")).unwrap_or_default();
            recorded.extend(undone.iter().map(|line| line.identity));
        }
        let mut all: Vec<Visit> = all.into_values().collect();
        all.sort_by_key(|visit| visit.visit);
        Ok(Self { last: all.last().map_or(0, |visit| visit.visit), all, recorded })
    }

    pub fn has_scans_in(&self, file: &str) -> bool {
        self.all.iter().any(|visit| visit.file() == file && visit.scans > 0)
    }

    pub fn tapped_levels(&self) -> Vec<Level> {
        self.all.iter().filter(|visit| visit.x.is_some()).map(Visit::level).collect()
    }

    pub fn listed(&mut self) -> Value {
        self.end(|_| false);
        let shown = |visit: &Visit| {
            let mut json = json!(visit);
            json["scans"] = json!(visit.scans);
            json["wanted"] = json!(visit.open.map(|(_, wanted)| wanted));
            json
        };
        self.all.iter().map(shown).collect()
    }

    /// Ends those that have gone on too long and those for which `ends` holds. One without a scan leaves no trace.
    pub fn end(&mut self, ends: impl Fn(&Visit) -> bool) {
        let now = now();
        for visit in &mut self.all {
            if visit.open.is_some_and(|(since, _)| now > since + LONGEST || ends(visit)) {
                visit.open = None;
            }
        }
        self.all.retain(|visit| visit.scans > 0 || visit.open.is_some());
    }

    pub fn begin(&mut self, visit: Visit, wanted: usize) -> Result<u64, Error> {
        self.add(Visit { open: Some((now(), wanted)), ..visit })?;
        Ok(self.last)
    }

    /// Adds a visit, which ends any other of its device, and gives its index.
    fn add(&mut self, visit: Visit) -> Result<usize, Error> {
        self.end(|other| other.is_of(&visit.device));
        if self.all.len() >= MOST_VISITS {
            return Err(Error::TooMany(MOST_VISITS, "visits".into()));
        }
        self.last += 1;
        self.all.push(Visit { visit: self.last, ..visit });
        Ok(self.all.len() - 1)
    }

    /// The index of the visit that a `scan` belongs to, which is a new one if it names another room.
    fn visit_of(
        &mut self,
        Posted { device, room, age, .. }: &Posted,
    ) -> Result<Option<usize>, Error> {
        if let Some(index) = self.all.iter().rposition(|visit| visit.is_of(device)) {
            let last = &self.all[index];
            // A scan from before the tap was heard somewhere else.
            let is_tapped =
                last.open.zip(*age).is_some_and(|((since, _), age)| now() - age >= since);
            if is_tapped || room.is_some() && last.x.is_none() && last.room == *room {
                return Ok(Some(index));
            }
        }
        let visit = Visit { device: device.clone(), room: room.clone(), ..Visit::default() };
        room.is_some().then(|| self.add(visit)).transpose()
    }

    pub fn record(&mut self, folder: &Folder, scan: &Posted) -> Result<bool, Error> {
        self.end(|_| false);
        // Through its text, since −47.8 in 32 bits is −47.79999923706055 in 64.
        let number = |dbm: &f32| dbm.to_string().parse::<Value>().unwrap_or_default();
        let readings: Value = scan.readings.iter().map(|(name, dbm)| (name, number(dbm))).collect();
        let mut heard = json!({ "device": scan.device, "time": (scan.seconds * 1e3).round() / 1e3, "readings": readings });
        let identity = identity(&heard);
        if scan.is_dated && self.recorded.contains(&identity) {
            return Ok(false);
        }
        // A scan from the scanner's cache was heard somewhere else.
        if scan.age.is_none() {
            return Ok(false);
        }
        let Some(index) = self.visit_of(scan)? else { return Ok(false) };
        if self.all.iter().map(|visit| visit.scans).sum::<usize>() >= MOST_SCANS {
            return Err(Error::TooMany(MOST_SCANS, "scans in the site".into()));
        }
        let visit = &mut self.all[index];
        let mut line = json!(visit);
        line["time"] = heard["time"].take();
        line["readings"] = heard["readings"].take();
        folder.append(visit.file(), &format!("{line}\n"))?;
        visit.scans += 1;
        visit.open.take_if(|(_, wanted)| visit.scans >= *wanted);
        self.recorded.insert(identity);
        Ok(true)
    }

    pub fn undo(&mut self, folder: &Folder, number: u64) -> Result<(), Error> {
        let index =
            self.all.iter().position(|visit| visit.visit == number).ok_or(Error::NoSuchVisit)?;
        let name = self.all[index].file();
        let (gone, kept): (Vec<Line>, Vec<Line>) =
            lines(folder, name)?.into_iter().partition(|line| line.visit.visit == number);
        let text = |lines: &[Line]| lines.iter().map(|line| line.text.as_str()).collect::<String>();
        if !gone.is_empty() {
            let undone = format!("undone-{name}");
            folder.write(&undone, (text(&lines(folder, &undone)?) + &text(&gone)).as_bytes())?;
            match kept.is_empty() {
                // A file without a scan is no survey.
                true => std::fs::remove_file(folder.path(name))?,
                false => folder.write(name, text(&kept).as_bytes())?,
            }
        }
        self.all.remove(index);
        Ok(())
    }
}
