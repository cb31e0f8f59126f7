//! The edits that can be undone, and those that can be redone.

use std::collections::HashSet;
use std::io;

use serde::{Deserialize, Serialize};

use crate::content::Content;
use crate::folder::{Change, Folder};
use crate::surroundings::{Entry, Surroundings};
use crate::visit::{Visit, Visits};

const FILE: &str = "history.json";
/// The oldest steps are forgotten beyond so many, or once they hold so many visits.
const MOST_STEPS: usize = 200;
const MOST_VISITS: usize = 100_000;

/// What an edit has replaced. Putting that back gives the step that redoes the edit.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    /// The edit, for a person.
    pub what: String,
    /// The number of the latest visit when the step was made.
    pub latest: u64,
    pub surroundings: Option<Surroundings<Entry>>,
    /// Each visit that it has changed, by its number. `None` stands for one that it has added.
    pub visits: Vec<(u64, Option<Visit>)>,
}

impl Step {
    /// The `content` as it was on the other side of this step.
    pub fn applied_to(&self, mut content: Content, folder: &Folder) -> io::Result<Content> {
        if let Some(surroundings) = &self.surroundings {
            content.surroundings = surroundings.load(folder)?;
        }
        for (number, visit) in &self.visits {
            content.visits.remove(number);
            content.visits.extend(visit.clone().map(|visit| (*number, visit)));
        }
        Ok(content)
    }

    /// What it takes to get from the `new` visits back to the `old`.
    pub fn difference(old: &Visits, new: &Visits) -> Vec<(u64, Option<Visit>)> {
        let added = new.keys().filter(|number| !old.contains_key(number));
        let changed = old.keys().filter(|number| old.get(number) != new.get(number));
        changed.chain(added).map(|&number| (number, old.get(&number).cloned())).collect()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct History {
    pub done: Vec<Step>,
    pub undone: Vec<Step>,
}

impl History {
    /// A history that cannot be read keeps nobody from surveying.
    pub fn read(folder: &Folder) -> io::Result<Self> {
        Ok(folder
            .read(FILE)?
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default())
    }

    pub fn change(&self) -> io::Result<Change> {
        Ok((FILE.into(), Some(serde_json::to_vec(self)?)))
    }

    /// The highest number of a visit that it knows of.
    pub fn latest(&self) -> u64 {
        self.done.iter().chain(&self.undone).map(|step| step.latest).max().unwrap_or(0)
    }

    /// The recording that an undo would take back, if that is later than the last edit. Recordings have no steps, so
    /// that a scan never waits for the history to be written.
    pub fn later_recording<'a>(&self, visits: &'a Visits) -> Option<&'a Visit> {
        visits
            .values()
            .next_back()
            .filter(|visit| self.done.last().is_none_or(|step| step.latest < visit.visit))
    }

    /// The step that a redo would take. There is none once something else has been recorded.
    pub fn redoable(&self, visits: &Visits) -> Option<&Step> {
        self.undone.last().filter(|step| visits.keys().next_back() <= Some(&step.latest))
    }

    pub fn push(&mut self, step: Step) {
        self.done.push(step);
        let visits = |steps: &[Step]| steps.iter().map(|step| step.visits.len()).sum::<usize>();
        while self.done.len() > MOST_STEPS || visits(&self.done[1..]) > MOST_VISITS {
            self.done.remove(0);
        }
    }

    /// The plans' files that its steps name.
    pub fn files(&self) -> HashSet<String> {
        let all =
            self.done.iter().chain(&self.undone).filter_map(|step| step.surroundings.as_ref());
        all.flat_map(Surroundings::files).collect()
    }
}
