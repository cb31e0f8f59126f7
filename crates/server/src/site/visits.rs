//! The survey as it is collected. A visit is one device's stay at one place or in one room, and each of its scans
//! is a line of JSON.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use store::Log;
use survey::Level;

use super::SiteFolder;
use crate::app::Readings;
use crate::failure::Failure;
use crate::live::Heard;
use crate::locked;

/// The scans with positions, and those with a room alone. One file cannot hold both and still be a survey.
pub(super) const PLACES: &str = "places.jsonl";
pub(super) const ROOMS: &str = "rooms.jsonl";
const MOST_SCANS: usize = 200_000;
const MOST_VISITS: usize = 20_000;
/// A visit ends after this many seconds, in case someone walks off without ending it.
const LONGEST: f64 = 900.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Visit {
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

/// Someone who edits the file may write a name as a number.
fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    crate::names::name(Some(&Value::deserialize(from)?), "building`, `floor` or `room")
        .map_err(|failure| D::Error::custom(failure.message))
}

impl Visit {
    pub fn file(&self) -> &'static str {
        if self.x.is_some() { PLACES } else { ROOMS }
    }

    pub fn level(&self) -> Level {
        let [building, floor] =
            [&self.building, &self.floor].map(|own| survey::label(own.as_deref()?));
        Level { building, floor }
    }

    fn is_of(&self, device: &str) -> bool {
        self.device.to_lowercase() == device.to_lowercase()
    }
}

#[derive(Default)]
pub(super) struct Visits {
    /// In the order of their numbers.
    pub all: Vec<Visit>,
    last: u64,
    /// A hash of each scan that has been recorded since the start or the last undoing.
    recorded: HashSet<u64>,
}

/// The finished lines of a file, each with its visit.
fn lines(path: &Path) -> io::Result<Vec<(Visit, String)>> {
    let text = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        bytes => bytes?,
    };
    let text = String::from_utf8_lossy(&text);
    let mut lines: Vec<_> = (1..)
        .zip(text.trim_start_matches('\u{feff}').lines())
        .filter(|line| !line.1.trim().is_empty())
        .collect();
    lines.pop_if(|last| last.1.starts_with(Log::UNFINISHED));
    let parse = |(number, line): (u64, &str)| {
        let damaged = |error| {
            io::Error::other(format!(
                "line {number} of {} is damaged: {error}",
                path.file_name().unwrap_or_default().display()
            ))
        };
        Ok((serde_json::from_str(line).map_err(damaged)?, format!("{line}\n")))
    };
    lines.into_iter().map(parse).collect()
}

impl Visits {
    pub fn load(folder: &Path) -> io::Result<Self> {
        let mut all = HashMap::new();
        for name in [PLACES, ROOMS] {
            for (visit, _) in lines(&folder.join(name))? {
                all.entry((visit.visit, name)).or_insert(visit).scans += 1;
            }
        }
        let mut all: Vec<Visit> = all.into_values().collect();
        all.sort_by_key(|visit| visit.visit);
        Ok(Self { last: all.last().map_or(0, |visit| visit.visit), all, recorded: HashSet::new() })
    }

    /// Ends those that have gone on too long and those for which `ends` holds. One without a scan leaves no trace.
    fn end(&mut self, ends: impl Fn(&Visit) -> bool) {
        let now = crate::now();
        for visit in self
            .all
            .iter_mut()
            .filter(|visit| visit.open.is_some_and(|open| now > open.0 + LONGEST || ends(visit)))
        {
            visit.open = None;
        }
        self.all.retain(|visit| visit.scans > 0 || visit.open.is_some());
    }

    fn add(&mut self, visit: Visit) -> Result<usize, Failure> {
        if self.all.len() >= MOST_VISITS {
            return Err(Failure::too_large(MOST_VISITS, "visits"));
        }
        self.last += 1;
        self.all.push(Visit { visit: self.last, ..visit });
        Ok(self.all.len() - 1)
    }
}

impl SiteFolder {
    /// Every visit, with its `scans` and, while it goes on, how many are `wanted`.
    pub(super) fn visits(&self) -> Value {
        let mut visits = locked(&self.visits);
        visits.end(|_| false);
        let shown = |visit: &Visit| {
            let mut own = json!(visit);
            (own["scans"], own["wanted"]) =
                (json!(visit.scans), json!(visit.open.map(|open| open.1)));
            own
        };
        visits.all.iter().map(shown).collect()
    }

    /// Has the next so many scans of a device recorded.
    pub(super) fn begin(&self, visit: Visit, wanted: usize) -> Result<u64, Failure> {
        let mut visits = locked(&self.visits);
        visits.end(|own| own.is_of(&visit.device));
        visits.add(Visit { open: Some((crate::now(), wanted)), ..visit })?;
        self.has_changed();
        Ok(visits.last)
    }

    pub(super) fn end(&self, number: u64) {
        locked(&self.visits).end(|visit| visit.visit == number);
        self.has_changed();
    }

    /// Stores a device's scan if it is on a visit or names a `room`, and tells whether it did.
    pub(super) fn record(
        &self,
        device: &str,
        room: Option<String>,
        (seconds, heard): (f64, &Heard),
        readings: &Readings,
    ) -> Result<bool, Failure> {
        let mut visits = locked(&self.visits);
        visits.end(|_| false);
        // A client that missed our answer sends its scan again.
        let mut hasher = DefaultHasher::new();
        (
            device,
            seconds.to_bits(),
            &room,
            readings.iter().map(|(name, dbm)| (name, dbm.to_bits())).collect::<Vec<_>>(),
        )
            .hash(&mut hasher);
        if visits.recorded.contains(&hasher.finish()) {
            return Ok(false);
        }
        let last = visits.all.iter().rposition(|visit| visit.is_of(device));
        // A scan from before the tap, or from the scanner's cache, was heard somewhere else.
        let is_here = |&last: &usize| {
            visits.all[last].open.is_some_and(|open| crate::now() - heard.age >= open.0)
                && !heard.is_repeat
        };
        let goes_on = |&last: &usize| visits.all[last].x.is_none() && visits.all[last].room == room;
        let number = match (last.filter(is_here), last.filter(goes_on), &room) {
            (Some(tapped), ..) => tapped,
            (_, _, None) => return Ok(false),
            (_, Some(same), _) => same,
            _ => {
                visits.end(|visit| visit.is_of(device));
                visits.add(Visit { device: device.into(), room, ..Visit::default() })?
            }
        };
        if visits.all.iter().map(|visit| visit.scans).sum::<usize>() >= MOST_SCANS {
            return Err(Failure::too_large(MOST_SCANS, "scans in the site"));
        }
        let visit = &mut visits.all[number];
        let mut line = json!(visit);
        line["time"] = json!((seconds * 1e3).round() / 1e3);
        // Through its text, since −47.8 in 32 bits is −47.79999923706055 in 64.
        line["readings"] = readings
            .iter()
            .map(|(name, dbm)| (name, dbm.to_string().parse::<Value>().unwrap_or_default()))
            .collect();
        self.append(visit.file(), &format!("{line}\n"))?;
        visit.scans += 1;
        visit.open.take_if(|open| visit.scans >= open.1);
        visits.recorded.insert(hasher.finish());
        self.has_changed();
        Ok(true)
    }

    fn append(&self, name: &str, line: &str) -> io::Result<()> {
        if line.len() > Log::MOST {
            return Err(io::Error::other("the scan is too large"));
        }
        match self.path(name) {
            path if path.exists() => Log::open(&path)?.append(line.as_bytes()),
            _ => self.write(name, line.as_bytes()),
        }
    }

    /// Moves a visit's scans out of the survey, into a file beside it.
    pub(super) fn undo(&self, number: u64) -> Result<(), Failure> {
        let mut visits = locked(&self.visits);
        let index = visits
            .all
            .iter()
            .position(|visit| visit.visit == number)
            .ok_or_else(|| Failure::not_found("There is no such visit"))?;
        let (name, undone) =
            (visits.all[index].file(), format!("undone-{}", visits.all[index].file()));
        let (gone, kept): (Vec<_>, Vec<_>) =
            lines(&self.path(name))?.into_iter().partition(|line| line.0.visit == number);
        let text =
            |lines: Vec<(Visit, String)>| lines.into_iter().map(|line| line.1).collect::<String>();
        if !gone.is_empty() {
            self.write(&undone, (text(lines(&self.path(&undone))?) + &text(gone)).as_bytes())?;
            match text(kept) {
                // A file without a scan is no survey.
                kept if kept.is_empty() => std::fs::remove_file(self.path(name))?,
                kept => self.write(name, kept.as_bytes())?,
            }
        }
        visits.all.remove(index);
        visits.recorded.clear();
        self.has_changed();
        Ok(())
    }
}
