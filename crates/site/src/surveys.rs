//! Which of a site's scans it is trained on, and with which settings.

use std::fs;
use std::path::{Path, PathBuf};

use locator::{Backend, Method, Model, Progress, Settings};
use survey::Recording;

use crate::visits::{PLACES, ROOMS};
use crate::{Error, Site};

/// Surveys from elsewhere, which are trained on too.
const IMPORTED: &str = "surveys";
/// A model of positions needs this many places.
const FEWEST_PLACES: usize = 3;

/// The files with scans in them.
struct Files {
    imported: Vec<PathBuf>,
    places: Vec<PathBuf>,
    rooms: Vec<PathBuf>,
}

impl Site {
    /// Fails if there is nothing to train on.
    pub fn check_surveyed(&self) -> Result<(), Error> {
        self.files().map(drop)
    }

    /// Trains on its scans with the settings of its `current` model, and gives the new one with what there is to
    /// say about it.
    pub fn train(
        &self,
        current: Option<&Model>,
        progress: Progress,
    ) -> Result<(Model, Vec<String>), Error> {
        self.train_with(&settings_of(current), current, progress)
    }

    /// The model without the networks that [`Self::train`] would give it, which takes about a second. `None` if
    /// that would have none either.
    pub fn train_preliminary(&self, current: Option<&Model>) -> Result<Option<Model>, Error> {
        let settings = settings_of(current);
        if settings.method != Method::Zoom || settings.zoom.networks == 0 {
            return Ok(None);
        }
        let mut quick = settings.clone();
        quick.zoom.networks = 0;
        let (mut model, _) = self.train_with(&quick, current, &|_| true)?;
        // Should the server stop meanwhile, the next training must still be a whole one.
        model.settings = settings;
        model.report.is_preliminary = true;
        Ok(model.runtime.layout().has_positions().then_some(model))
    }

    fn train_with(
        &self,
        settings: &Settings,
        current: Option<&Model>,
        progress: Progress,
    ) -> Result<(Model, Vec<String>), Error> {
        let (scans, left_out) = self.scans(settings.missing)?;
        let healed = current.filter(|model| model.report.has_learned_in_use);
        let first = if healed.is_some() { 0.5 } else { 1.0 };
        let model = locator::train(scans, settings, &|share| progress(first * share))?;
        let mut notes = [Vec::from_iter(left_out), model.report.findings.clone()].concat();
        let Some(old) = healed else { return Ok((model, notes)) };
        // The folder has the scans as they were heard. What healing has learned since lies in the model alone.
        let again = model.healed_like(old, &|share| progress(first + first * share))?;
        notes.extend(again.is_some().then(|| "It is healed as the model before was.".into()));
        Ok((again.unwrap_or(model), notes))
    }

    fn files(&self) -> Result<Files, Error> {
        let entries = fs::read_dir(self.folder.path(IMPORTED)).into_iter().flatten().flatten();
        let mut imported: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        imported.retain(|path| path.is_file() && !is_litter(path));
        imported.sort();
        let recorded = |name: &str| {
            Vec::from_iter(self.all_visits().has_scans_in(name).then(|| self.folder.path(name)))
        };
        let files = Files { imported, places: recorded(PLACES), rooms: recorded(ROOMS) };
        if files.imported.len() + files.places.len() + files.rooms.len() == 0 {
            return Err(Error::Conflict("Nothing has been surveyed yet".into()));
        }
        Ok(files)
    }

    /// What to train on, and what of the folder that leaves out. Positions are preferred, if there are enough.
    fn scans(&self, missing: Option<f32>) -> Result<(Recording, Option<String>), Error> {
        let Files { imported, places, rooms } = self.files()?;
        let read = |files: &[PathBuf]| (self.read_surveys)(files, missing).map_err(Error::Conflict);
        let has_positions = match imported.first() {
            Some(_) => read(&imported[..1])?.has_positions(),
            None if rooms.is_empty() || places.is_empty() => rooms.is_empty(),
            None => {
                let tapped = read(&places)?.into_survey().unwrap_or_default();
                // A few stray taps on a blank map must not cost a home its rooms.
                let is_meant = !self.plans().is_empty()
                    || tapped.records.len() >= read(&rooms)?.observations.len();
                is_meant && tapped.places().len() >= FEWEST_PLACES
            }
        };
        let [used, unused] = if has_positions { [places, rooms] } else { [rooms, places] };
        let note = match has_positions {
            true => {
                "The scans with a room and no position are left out. Tap where each room is, and name it there."
            }
            false => "This is a model of rooms, so the scans with positions are left out.",
        };
        Ok((read(&[imported, used].concat())?, (!unused.is_empty()).then(|| note.into())))
    }
}

/// The settings that a site with this `current` model trains with.
fn settings_of(current: Option<&Model>) -> Settings {
    let mut settings = current.map(|model| model.settings.clone()).unwrap_or_default();
    // The model may come from a machine with a GPU.
    for backend in [&mut settings.zoom.backend, &mut settings.paper.learner.backend] {
        if backend.check().is_err() {
            *backend = Backend::default();
        }
    }
    settings
}

/// Whether a file manager or a spreadsheet left it there.
fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with(['.', '~']) || ["desktop.ini", "thumbs.db"].contains(&&*name)
}
