use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use survey::Recording;

use crate::content::Content;
use crate::folder::Folder;
use crate::history::{History, Step};
use crate::lines::Lines;
use crate::recorder::{Recorder, now};
use crate::surroundings::{self, Surroundings};
use crate::{Edit, Error, ListedVisit, Posted, Revision, Visit};

/// Surveys from elsewhere, which are trained on too.
const IMPORTED: &str = "surveys";

/// Reads files and joins them, or says why not. They may have the marker for "not heard" that is given.
pub type ReadSurveys = fn(&[PathBuf], Option<f32>) -> Result<Recording, String>;

/// A folder in which a building is surveyed and its models are kept. Any number of threads may share it.
pub struct Site {
    pub(crate) folder: Folder,
    pub(crate) read_surveys: ReadSurveys,
    state: Mutex<State>,
    /// Held while the models' files change.
    pub(crate) shelving: Mutex<()>,
}

pub(crate) struct State {
    pub content: Content,
    pub recorder: Recorder,
    history: History,
    /// Numbers that change with every visit and edit, and with every edit alone.
    revision: u64,
    pub edits: u64,
}

/// One caller's panic must not fail all that follow.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    fn load(folder: &Folder) -> io::Result<Self> {
        let mut lines = Lines::read(folder)?;
        let (visits, is_renumbered) = lines.visits()?;
        let stored = Content { surroundings: Surroundings::read(folder)?.load(folder)?, visits };
        let mut content = stored.clone();
        content.settle();
        if is_renumbered || content.visits != stored.visits {
            lines = lines.following(&content.visits)?;
            let list = serde_json::to_vec_pretty(&content.surroundings.store(folder)?)?;
            folder.change(
                &[lines.changes(), vec![(surroundings::FILE.into(), Some(list))]].concat(),
            )?;
        }
        let history = History::read(folder)?;
        let mut recorder = Recorder::new(lines.last().max(history.latest()), lines.identities());
        recorder.count(lines.counts(), &mut content.visits);
        // A page that stayed open must see a restart as a change.
        let started = (1e3 * now()) as u64;
        Ok(Self { content, recorder, history, revision: started, edits: started })
    }

    /// Puts the `new` content in the place of the old, on the disk and here. `file` is given the step that leads
    /// back, and puts it in its place in the history.
    fn replace(
        &mut self,
        folder: &Folder,
        mut new: Content,
        what: String,
        file: impl FnOnce(&mut History, Step),
    ) -> io::Result<()> {
        let before = self.content.surroundings.store(folder)?;
        let after = new.surroundings.store(folder)?;
        let visits = Step::difference(&self.content.visits, &new.visits);
        let lines = (!visits.is_empty())
            .then(|| Lines::read(folder)?.following(&new.visits))
            .transpose()?;
        let mut changes = lines.as_ref().map_or(Vec::new(), Lines::changes);
        let mut history = self.history.clone();
        let surroundings = (before != after).then(|| before.clone());
        file(&mut history, Step { what, latest: self.recorder.latest, surroundings, visits });
        changes.extend([
            history.change()?,
            (surroundings::FILE.into(), Some(serde_json::to_vec_pretty(&after)?)),
        ]);
        folder.change(&changes)?;

        let mut needed = history.files();
        needed.extend(after.files());
        let known = self.history.files().into_iter().chain(before.files());
        known.filter(|name| !needed.contains(name)).for_each(|name| folder.discard(&name));
        if let Some(lines) = lines {
            self.recorder.count(lines.counts(), &mut new.visits);
        }
        self.content = new;
        self.history = history;
        self.revision += 1;
        self.edits += 1;
        Ok(())
    }

    fn undoable(&self) -> Option<Step> {
        let recording = |visit: &Visit| Step {
            what: format!("recording {}", visit.in_words()),
            latest: visit.visit,
            surroundings: None,
            visits: vec![(visit.visit, None)],
        };
        self.history
            .later_recording(&self.content.visits)
            .map(recording)
            .or_else(|| self.history.done.last().cloned())
    }
}

impl Site {
    /// Opens the folder at `path`, or makes it. No one else can open it until this is dropped.
    pub fn open(path: &Path, read_surveys: ReadSurveys) -> io::Result<Self> {
        let folder = Folder::open(path)?;
        Ok(Self {
            state: State::load(&folder)?.into(),
            folder,
            read_surveys,
            shelving: Mutex::default(),
        })
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    /// The files of the surveys from elsewhere.
    pub(crate) fn imported(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.folder.path(IMPORTED)).into_iter().flatten().flatten();
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        files.retain(|path| path.is_file() && !is_litter(path));
        files.sort();
        files
    }

    /// How far its changes have come.
    pub fn revision(&self) -> Revision {
        let state = self.state();
        Revision {
            revision: Some(state.revision),
            edits: Some(state.edits),
            undo: state.undoable().map(|step| step.what),
            redo: state.history.redoable(&state.content.visits).map(|step| step.what.clone()),
        }
    }

    /// Every visit.
    pub fn visits(&self) -> Vec<ListedVisit> {
        let State { content, recorder, .. } = &mut *self.state();
        recorder.end(&mut content.visits, |_, _| false);
        content.visits.values().map(|visit| recorder.listed(visit)).collect()
    }

    /// The rooms that its visits name.
    pub fn rooms(&self) -> BTreeSet<String> {
        let state = self.state();
        let rooms: BTreeSet<_> =
            state.content.visits.values().filter_map(|visit| visit.room.as_ref()).collect();
        rooms.into_iter().cloned().collect()
    }

    /// How many scans the visit that a `device` is on has, and how many it wants.
    pub fn progress(&self, device: &str) -> Option<[usize; 2]> {
        self.state().recorder.progress(device)
    }

    /// Has the next so many scans of a device recorded, and gives the visit's number.
    pub fn begin(&self, visit: Visit, wanted: usize) -> Result<u64, Error> {
        let State { content, recorder, revision, .. } = &mut *self.state();
        *revision += 1;
        recorder.begin(content, visit, wanted)
    }

    /// Ends the visits early for whose device, in lower case, and number `ends` holds.
    pub fn end(&self, ends: impl Fn(&str, u64) -> bool) {
        let State { content, recorder, revision, .. } = &mut *self.state();
        *revision += 1;
        recorder.end(&mut content.visits, ends);
    }

    /// Stores a scan if its device is on a visit or it names a room, and tells whether it did.
    pub fn record(&self, scan: &Posted) -> Result<bool, Error> {
        let State { content, recorder, revision, .. } = &mut *self.state();
        let is_recorded = recorder.record(&self.folder, content, scan)?;
        *revision += u64::from(is_recorded);
        Ok(is_recorded)
    }

    /// Makes an `edit`, or leaves all as it was.
    pub fn edit(&self, edit: Edit) -> Result<(), Error> {
        let mut state = self.state();
        let mut new = state.content.clone();
        let what = new.apply(edit, self.imported().is_empty())?;
        if new == state.content {
            return Ok(());
        }
        Ok(state.replace(&self.folder, new, what, |history, step| {
            history.undone.clear();
            history.push(step);
        })?)
    }

    /// Takes back the latest edit or recording.
    pub fn undo(&self) -> Result<(), Error> {
        let mut state = self.state();
        let step =
            state.undoable().ok_or_else(|| Error::Conflict("There is nothing to undo".into()))?;
        let is_edit = state.history.later_recording(&state.content.visits).is_none();
        let can_redo = state.history.redoable(&state.content.visits).is_some();
        let new = step.applied_to(state.content.clone(), &self.folder)?;
        Ok(state.replace(&self.folder, new, step.what, |history, step| {
            history.done.pop_if(|_| is_edit);
            history.undone.retain(|_| can_redo);
            history.undone.push(step);
        })?)
    }

    /// Makes the edit or the recording again that was undone last.
    pub fn redo(&self) -> Result<(), Error> {
        let mut state = self.state();
        let step = state.history.redoable(&state.content.visits).cloned();
        let step = step.ok_or_else(|| Error::Conflict("There is nothing to redo".into()))?;
        let new = step.applied_to(state.content.clone(), &self.folder)?;
        Ok(state.replace(&self.folder, new, step.what, |history, step| {
            history.undone.pop();
            history.push(step);
        })?)
    }
}

/// Whether a file manager or a spreadsheet left it there.
fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with(['.', '~']) || ["desktop.ini", "thumbs.db"].contains(&&*name)
}
