//! Which of a site's scans it is trained on.

use std::fs;
use std::path::{Path, PathBuf};

use survey::Survey;

use super::SiteFolder;
use super::visits::{PLACES, ROOMS};
use crate::failure::Failure;
use crate::locked;

/// Surveys from elsewhere, which are trained on too.
const IMPORTED: &str = "surveys";
/// A model of positions needs this many places.
const FEWEST_PLACES: usize = 3;

impl SiteFolder {
    /// The files with scans in them: those that were imported, the places, and the rooms.
    pub fn surveys(&self) -> Result<[Vec<PathBuf>; 3], Failure> {
        let mut imported: Vec<PathBuf> = fs::read_dir(self.path(IMPORTED))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        imported.retain(|path| path.is_file() && !is_litter(path));
        imported.sort();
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
        let all = [imported, own(PLACES), own(ROOMS)];
        all.iter()
            .any(|files| !files.is_empty())
            .then_some(all)
            .ok_or_else(|| Failure::conflict("Nothing has been surveyed yet"))
    }

    /// What to train on, and what of the folder that leaves out. Positions are preferred, if there are enough.
    pub fn survey(&self) -> Result<(Survey, Vec<String>), Failure> {
        let ([imported, places, rooms], read) = (self.surveys()?, |files: &[PathBuf]| {
            (self.read_surveys)(files).map_err(Failure::conflict)
        });
        let has_positions = match imported.first() {
            Some(first) => read(std::slice::from_ref(first))?.has_positions(),
            None if rooms.is_empty() || places.is_empty() => rooms.is_empty(),
            None => {
                let tapped = read(&places)?;
                // A few stray taps on a blank map must not cost a home its rooms.
                let is_meant =
                    !self.plans().is_empty() || tapped.records.len() >= read(&rooms)?.records.len();
                is_meant && tapped.places().len() >= FEWEST_PLACES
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
            by_day(read(&[imported, used].concat())?),
            (!unused.is_empty()).then(|| note.into()).into_iter().collect(),
        ))
    }
}

/// Whether a file manager or a spreadsheet left it there.
fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with(['.', '~']) || ["desktop.ini", "thumbs.db"].contains(&&*name)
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
