//! A site's folder, whose files the command line reads too. Only their owner may read them.

pub(crate) mod find3;
pub(crate) mod routes;
mod surroundings;
mod surveys;
mod visits;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use store::Readers;
use surroundings::Surroundings;
use survey::Level;
use tokio::sync::Semaphore;
use visits::Visits;

use crate::app::App;
use crate::failure::Failure;
use crate::{ReadSurveys, locked};

/// It is locked while a server has the folder, and its permissions are those of every file that is written.
const LOCK: &str = ".lock";

pub(crate) struct SiteFolder {
    folder: PathBuf,
    read_surveys: ReadSurveys,
    visits: Mutex<Visits>,
    surroundings: Mutex<Surroundings>,
    rate: Mutex<find3::Rate>,
    backlogs: Semaphore,
    revision: AtomicU64,
    _lock: File,
}

impl App {
    pub fn site(&self) -> Result<&SiteFolder, Failure> {
        self.site.as_ref().ok_or_else(|| Failure::not_found("This server has no site"))
    }
}

impl SiteFolder {
    pub fn open(folder: &Path, read_surveys: ReadSurveys) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let lock = options.write(true).create(true).truncate(false).open(folder.join(LOCK))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another server has this folder"),
            TryLockError::Error(error) => error,
        })?;
        Ok(Self {
            folder: folder.into(),
            read_surveys,
            visits: Visits::load(folder)?.into(),
            surroundings: Surroundings::load(folder)?.into(),
            rate: Mutex::default(),
            backlogs: Semaphore::new(find3::MOST_BACKLOGS),
            revision: (crate::now() as u64).into(),
            _lock: lock,
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn readers(&self) -> Readers {
        Readers::of([self.path(LOCK)])
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        store::replace_for(&self.path(name), &self.readers(), bytes)
    }

    /// A number that changes with the visits, the plans and the anchors.
    pub fn revision(&self) -> u64 {
        self.revision.load(Relaxed)
    }

    fn has_changed(&self) {
        self.revision.fetch_add(1, Relaxed);
    }

    /// The floors that have a plan or a visit.
    pub fn levels(&self) -> Vec<Level> {
        let visited: Vec<Level> = locked(&self.visits)
            .all
            .iter()
            .filter(|visit| visit.x.is_some())
            .map(|visit| visit.level())
            .collect();
        self.plans().into_iter().map(|plan| plan.level).chain(visited).collect()
    }
}
