//! A site's folder, whose files the command line reads too. Only their owner may read them.

pub(crate) mod find3;
pub(crate) mod routes;
mod surroundings;
mod visits;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use store::{Readers, Staged};
use surroundings::Surroundings;
use survey::{Level, Survey};
use tokio::sync::Semaphore;
use visits::{PLACES, ROOMS, Visits};

use crate::app::App;
use crate::failure::Failure;
use crate::{ReadSurveys, locked};

/// It is locked while a server has the folder, and its permissions are those of every file that is written.
const LOCK: &str = ".lock";
/// Surveys from elsewhere, which are trained on too.
const IMPORTED: &str = "surveys";
/// A model of positions needs this many places.
const FEWEST_PLACES: usize = 3;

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
        let lock = options.append(true).create(true).open(folder.join(LOCK))?;
        lock.try_lock().map_err(|_| io::Error::other("another server has this folder"))?;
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
        Staged::for_readers(&self.path(name), &self.readers(), |file| file.write_all(bytes))?
            .commit()?;
        // A file's name is in its folder, which must reach the disk too. Windows cannot open one.
        File::open(&self.folder).and_then(|folder| folder.sync_all()).ok();
        Ok(())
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

    /// The files with scans in them: those that were brought, the places, and the rooms.
    pub fn surveys(&self) -> Result<[Vec<PathBuf>; 3], Failure> {
        let mut brought: Vec<PathBuf> = fs::read_dir(self.path(IMPORTED))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        brought.retain(|path| {
            path.is_file()
                && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
        });
        brought.sort();
        let visits = locked(&self.visits);
        let own = |name: &str| {
            Vec::from_iter(
                visits
                    .all
                    .iter()
                    .any(|visit| visit.file() == name && visit.scans > 0)
                    .then(|| self.path(name)),
            )
        };
        let all = [brought, own(PLACES), own(ROOMS)];
        all.iter()
            .any(|files| !files.is_empty())
            .then_some(all)
            .ok_or_else(|| Failure::conflict("Nothing has been surveyed yet"))
    }

    /// What to train on, and what of the folder that leaves out. Positions are preferred, if there are enough.
    pub fn survey(&self) -> Result<(Survey, Vec<String>), Failure> {
        let ([brought, places, rooms], read) = (self.surveys()?, |files: &[PathBuf]| {
            (self.read_surveys)(files).map_err(Failure::conflict)
        });
        let has_positions = match brought.first() {
            Some(first) => read(std::slice::from_ref(first))?.has_positions(),
            None => {
                rooms.is_empty()
                    || !places.is_empty() && read(&places)?.places().len() >= FEWEST_PLACES
            }
        };
        let (used, unused, note) = match has_positions {
            true => (
                places,
                rooms,
                "The scans with a room and no position are left out. Tap where each room is, and name it there.",
            ),
            false => (
                rooms,
                places,
                "This is a model of rooms, so the scans with positions are left out.",
            ),
        };
        Ok((
            by_day(read(&[brought, used].concat())?),
            (!unused.is_empty()).then(|| note.into()).into_iter().collect(),
        ))
    }
}

/// The `survey` as if each pause of a day had begun another file, so that training prefers the newer scans where
/// access points have changed since the older.
fn by_day(mut survey: Survey) -> Survey {
    let (mut last, mut part) = (None::<f64>, 1);
    for scan in survey.records.iter_mut().map(|record| &mut record.scan) {
        part +=
            usize::from(scan.seconds().zip(last).is_some_and(|(now, last)| now - last > 86_400.0));
        last = scan.seconds().or(last);
        scan.tags.file = Some(
            format!("{}, part {part}", scan.tags.file.as_deref().unwrap_or("the survey")).into(),
        );
    }
    survey
}
