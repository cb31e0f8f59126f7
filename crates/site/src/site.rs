use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use locator::Model;
use serde_json::Value;
use survey::{Anchor, Level, Plan, Recording};

use crate::folder::Folder;
use crate::surroundings::Surroundings;
use crate::visits::{self, Visits};
use crate::{Error, Posted, Visit};

/// Reads files and joins them, or says why not. They may have the marker for "not heard" that is given.
pub type ReadSurveys = fn(&[PathBuf], Option<f32>) -> Result<Recording, String>;

/// A folder in which a building is surveyed and its models are kept. Any number of threads may share it.
pub struct Site {
    pub(crate) folder: Folder,
    pub(crate) read_surveys: ReadSurveys,
    visits: Mutex<Visits>,
    surroundings: Mutex<Surroundings>,
    revision: AtomicU64,
}

/// One caller's panic must not fail all that follow.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Site {
    /// Opens the folder at `path`, or makes it. No one else can open it until this is dropped.
    pub fn open(path: &Path, read_surveys: ReadSurveys) -> io::Result<Self> {
        let folder = Folder::open(path)?;
        Ok(Self {
            visits: Visits::load(&folder)?.into(),
            surroundings: Surroundings::load(&folder)?.into(),
            folder,
            read_surveys,
            revision: (visits::now() as u64).into(),
        })
    }

    /// A number that changes with the visits, the plans and the anchors.
    pub fn revision(&self) -> u64 {
        self.revision.load(Relaxed)
    }

    fn changed<T>(&self, outcome: T) -> T {
        self.revision.fetch_add(1, Relaxed);
        outcome
    }

    pub(crate) fn all_visits(&self) -> MutexGuard<'_, Visits> {
        locked(&self.visits)
    }

    /// Every visit, with its `scans` and, while it goes on, how many are `wanted`.
    pub fn visits(&self) -> Value {
        self.all_visits().listed()
    }

    /// Has the next so many scans of a device recorded, and gives the visit's number.
    pub fn begin(&self, visit: Visit, wanted: usize) -> Result<u64, Error> {
        self.changed(self.all_visits().begin(visit, wanted))
    }

    /// Ends a visit early.
    pub fn end(&self, number: u64) {
        self.all_visits().end(|visit| visit.visit == number);
        self.changed(());
    }

    /// Stores a scan if its device is on a visit or it names a room, and tells whether it did.
    pub fn record(&self, scan: &Posted) -> Result<bool, Error> {
        let is_recorded = self.all_visits().record(&self.folder, scan)?;
        Ok(is_recorded && self.changed(true))
    }

    /// Moves a visit's scans out of the survey, into a file beside it.
    pub fn undo(&self, number: u64) -> Result<(), Error> {
        self.changed(self.all_visits().undo(&self.folder, number))
    }

    /// The floors that have a plan or a tapped place.
    pub fn levels(&self) -> Vec<Level> {
        self.plans()
            .into_iter()
            .map(|plan| plan.level)
            .chain(self.all_visits().tapped_levels())
            .collect()
    }

    /// Its floor plans.
    pub fn plans(&self) -> Vec<Plan> {
        locked(&self.surroundings).loaded.clone()
    }

    /// Its anchors.
    pub fn anchors(&self) -> Vec<Anchor> {
        locked(&self.surroundings).anchors.clone()
    }

    /// Adds a plan, or replaces that of its floor.
    pub fn set_plan(&self, plan: Plan) -> Result<(), Error> {
        let is_tapped =
            self.all_visits().tapped_levels().iter().any(|level| level.floor == plan.level.floor);
        self.changed(locked(&self.surroundings).set_plan(&self.folder, plan, is_tapped))
    }

    /// Replaces its anchors.
    pub fn set_anchors(&self, anchors: Vec<Anchor>) -> Result<(), Error> {
        self.changed(locked(&self.surroundings).set_anchors(&self.folder, anchors))
    }

    /// The `model` with the site's plans and anchors, where it has any, in the place of its own.
    pub fn with_plans_and_anchors(&self, mut model: Model) -> Result<Model, Error> {
        let plans = self.plans();
        model.plans.retain(|old| plans.iter().all(|plan| plan.level != old.level));
        model.plans.splice(0..0, plans);
        let anchors = self.anchors();
        Ok(if anchors.is_empty() { model } else { model.anchored(&anchors)? })
    }
}
