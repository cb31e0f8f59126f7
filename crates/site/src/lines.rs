//! The survey's files. Each scan is a line of JSON, with the number and the labels of its visit.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use serde_json::{Map, Value, json};
use store::Log;

use crate::folder::{Change, Folder};
use crate::visit::{Visit, Visits};

/// The scans with positions.
pub(crate) const PLACES: &str = "places.jsonl";
/// Those with a room alone. One file cannot hold both and still be a survey.
pub(crate) const ROOMS: &str = "rooms.jsonl";
/// Those two, and the same for the visits that were removed.
const FILES: [&str; 4] = [PLACES, ROOMS, "undone-places.jsonl", "undone-rooms.jsonl"];
const LABELS: [&str; 7] = ["visit", "device", "x", "y", "building", "floor", "room"];

pub(crate) fn file_of(visit: &Visit) -> &'static str {
    if visit.x.is_some() { PLACES } else { ROOMS }
}

/// A hash of a line's device, time and readings.
pub(crate) fn identity(line: &Value) -> u64 {
    let mut readings: Vec<_> = line["readings"].as_object().into_iter().flatten().collect();
    readings.sort_by_key(|(name, _)| *name);
    let mut hasher = DefaultHasher::new();
    (line["device"].as_str().map(str::to_lowercase), &line["time"], readings).hash(&mut hasher);
    hasher.finish()
}

struct Line {
    visit: Visit,
    text: String,
}

impl Line {
    /// Gives it the labels of another `visit`, and keeps all else that it says.
    fn relabel(&mut self, visit: &Visit) -> io::Result<()> {
        if self.visit != *visit {
            let mut line = json!(visit);
            let old: Map<String, Value> = serde_json::from_str(&self.text)?;
            for (key, value) in old.into_iter().filter(|(key, _)| !LABELS.contains(&key.as_str())) {
                line[key] = value;
            }
            *self = Self { visit: visit.clone(), text: line.to_string() };
        }
        Ok(())
    }
}

/// The finished lines of each of the [`FILES`].
pub(crate) struct Lines([Vec<Line>; 4]);

impl Lines {
    pub fn read(folder: &Folder) -> io::Result<Self> {
        let mut all = Self(Default::default());
        for (lines, name) in all.0.iter_mut().zip(FILES) {
            let bytes = folder.read(name)?.unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines());
            let mut found: Vec<(u64, &str)> =
                numbered.filter(|(_, line)| !line.trim().is_empty()).collect();
            found.pop_if(|(_, last)| last.starts_with(Log::UNFINISHED));
            for (number, text) in found {
                let visit = match serde_json::from_str(text) {
                    Ok(visit) => visit,
                    // A line that has been removed is kept as it is, and keeps nobody from surveying.
                    Err(_) if name.starts_with("undone") => Visit::default(),
                    Err(error) => {
                        return Err(io::Error::other(format!(
                            "line {number} of {name} is damaged: {error}"
                        )));
                    }
                };
                lines.push(Line { visit, text: text.into() });
            }
        }
        Ok(all)
    }

    /// The visits of the survey, and whether some lines had to be given another number for that. Lines that were
    /// written by hand have none, and a removed visit's number may have been given out again.
    pub fn visits(&mut self) -> io::Result<(Visits, bool)> {
        let mut last = self.last();
        let (live, removed) = self.0.split_at_mut(2);
        let taken: HashSet<u64> = removed.iter().flatten().map(|line| line.visit.visit).collect();
        let mut visits = Visits::new();
        let mut renumbered = HashMap::new();
        for line in live.iter_mut().flatten() {
            let number = line.visit.visit;
            let is_free = number > 0 && !taken.contains(&number);
            if is_free && *visits.entry(number).or_insert_with(|| line.visit.clone()) == line.visit
            {
                continue;
            }
            let number = *renumbered.entry(json!(line.visit).to_string()).or_insert_with(|| {
                last += 1;
                last
            });
            line.relabel(
                visits.entry(number).or_insert(Visit { visit: number, ..line.visit.clone() }),
            )?;
        }
        Ok((visits, !renumbered.is_empty()))
    }

    /// The highest number that a visit has had.
    pub fn last(&self) -> u64 {
        self.0.iter().flatten().map(|line| line.visit.visit).max().unwrap_or(0)
    }

    /// The [`identity`] of every line.
    pub fn identities(&self) -> HashSet<u64> {
        let parsed =
            self.0.iter().flatten().filter_map(|line| serde_json::from_str(&line.text).ok());
        parsed.map(|line| identity(&line)).collect()
    }

    /// How many scans each visit of the survey has.
    pub fn counts(&self) -> HashMap<u64, usize> {
        let mut counts = HashMap::new();
        self.0[..2]
            .iter()
            .flatten()
            .for_each(|line| *counts.entry(line.visit.visit).or_default() += 1);
        counts
    }

    /// The same lines, once the survey has these `visits`.
    pub fn following(self, visits: &Visits) -> io::Result<Self> {
        let mut all = Self(Default::default());
        for (file, lines) in self.0.into_iter().enumerate() {
            for mut line in lines {
                let Some(visit) = visits.get(&line.visit.visit) else {
                    all.0[2 + file % 2].push(line);
                    continue;
                };
                line.relabel(visit)?;
                all.0[usize::from(file_of(visit) == ROOMS)].push(line);
            }
        }
        // A visit that is brought back takes its old place.
        all.0[..2].iter_mut().for_each(|lines| lines.sort_by_key(|line| line.visit.visit));
        Ok(all)
    }

    /// The files' content. A file without a scan is no survey, and goes.
    pub fn changes(&self) -> Vec<Change> {
        let file = |(name, lines): (&str, &Vec<Line>)| {
            let text: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
            (name.into(), (!lines.is_empty()).then(|| text.into_bytes()))
        };
        FILES.into_iter().zip(&self.0).map(file).collect()
    }
}
