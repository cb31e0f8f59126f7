//! Which of a site's scans it is trained on, and with which settings.

use std::path::{Path, PathBuf};

use locator::{Backend, Method, Model, Progress, Settings};
use serde_json::json;
use survey::{AccessPoints, Level, Observation, Plan, Recording, Truth};

use crate::lines::{PLACES, ROOMS};
use crate::{Error, Site, Transmitter};

/// A model of positions needs this many places.
const FEWEST_PLACES: usize = 3;

/// A new model.
pub struct Trained {
    /// The model.
    pub model: Model,
    /// The fingerprint of the survey that it has learned.
    pub survey: String,
    /// What there is to say about it.
    pub notes: Vec<String>,
}

/// A site's survey at one moment.
struct Snapshot {
    places: Option<Recording>,
    /// The scans with a room and no position.
    rooms: Option<Recording>,
    plans: Vec<Plan>,
    fingerprint: String,
}

/// When a file was written, in seconds since 1970.
pub(crate) fn modified(path: &Path) -> f64 {
    let time = path.metadata().and_then(|about| about.modified()).ok();
    time.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
        .unwrap_or_default()
        .as_secs_f64()
}

impl Site {
    fn files(&self) -> Vec<PathBuf> {
        let recorded = [PLACES, ROOMS].map(|name| self.folder.path(name));
        self.imported()
            .into_iter()
            .chain(recorded.into_iter().filter(|path| path.is_file()))
            .collect()
    }

    /// Fails if there is nothing to train on.
    pub fn check_surveyed(&self) -> Result<(), Error> {
        let state = self.state();
        let has_scans = state.content.visits.values().any(|visit| state.recorder.scans(visit) > 0);
        (has_scans || !self.imported().is_empty())
            .then_some(())
            .ok_or_else(|| Error::Conflict("Nothing has been surveyed yet".into()))
    }

    /// When a file of its survey was last written.
    pub(crate) fn surveyed_at(&self) -> f64 {
        self.files().iter().map(|path| modified(path)).fold(0.0, f64::max)
    }

    /// A checksum that changes with all that training reads, and comes back with an undo.
    pub(crate) fn fingerprint(&self) -> String {
        let imported: Vec<_> = self
            .imported()
            .iter()
            .map(|path| {
                json!([
                    path.file_name().map(|name| name.to_string_lossy()),
                    path.metadata().map(|about| about.len()).ok(),
                    modified(path)
                ])
            })
            .collect();
        let state = self.state();
        let visits =
            state.content.visits.values().map(|visit| (visit, state.recorder.scans(visit)));
        let visits: Vec<_> = visits.filter(|visit| visit.1 > 0).collect();
        store::sha256([serde_json::to_vec(&(
            visits,
            &state.content.surroundings.left_out,
            imported,
        ))
        .unwrap_or_default()])
    }

    /// The scans with positions and those without, each kind joined.
    fn read(&self, missing: Option<f32>) -> Result<[Option<Recording>; 2], Error> {
        let read = |files: &[PathBuf]| (self.read_surveys)(files, missing).map_err(Error::Conflict);
        let mut kinds: [Vec<PathBuf>; 2] = Default::default();
        for file in self
            .files()
            .into_iter()
            .filter(|file| file.metadata().is_ok_and(|about| about.len() > 0))
        {
            let is_rooms = file == self.folder.path(ROOMS)
                || file != self.folder.path(PLACES)
                    && !read(std::slice::from_ref(&file))?.has_positions();
            kinds[usize::from(is_rooms)].push(file);
        }
        let [places, rooms] =
            kinds.map(|files| (!files.is_empty()).then(|| read(&files)).transpose());
        Ok([places?, rooms?])
    }

    /// Reading takes too long to keep scans waiting for it, so it is done again if an edit came between.
    fn snapshot(&self, missing: Option<f32>) -> Result<Snapshot, Error> {
        loop {
            self.check_surveyed()?;
            let edits = self.state().edits;
            let fingerprint = self.fingerprint();
            let plans = self.plans();
            let left_out: AccessPoints =
                self.state().content.surroundings.left_out.iter().collect();
            let recordings = self.read(missing);
            if self.state().edits == edits {
                let [places, rooms] = recordings?.map(|scans| Some(without(scans?, &left_out)));
                return Ok(Snapshot { places, rooms, plans, fingerprint });
            }
        }
    }

    /// Each transmitter of the survey.
    pub fn transmitters(&self) -> Result<Vec<Transmitter>, Error> {
        let mut names = AccessPoints::default();
        let mut heard: Vec<(usize, f32)> = Vec::new();
        for recording in self.read(None)?.iter().flatten() {
            for (name, dbm) in
                recording.scans().flat_map(|scan| recording.access_points.named(scan))
            {
                let number = names.add(name) as usize;
                heard.resize(names.len(), (0, dbm));
                heard[number] = (heard[number].0 + 1, heard[number].1.max(dbm));
            }
        }
        let describe = |(name, (scans, strongest))| Transmitter { name, scans, strongest };
        Ok(names.names().iter().cloned().zip(heard).map(describe).collect())
    }

    /// Trains on its scans with the settings of its `current` model. Where that takes a network, `meanwhile` is first
    /// given a model without one, which takes about a second.
    pub fn train(
        &self,
        current: Option<&Model>,
        meanwhile: impl FnOnce(Trained) -> Result<(), Error>,
        progress: Progress,
    ) -> Result<Trained, Error> {
        let mut settings = settings_of(current);
        settings.window = settings.window.or(self.following()?.window);
        let snapshot = self.snapshot(settings.missing)?;
        let has_network = settings.method == Method::Zoom
            && settings.zoom.networks > 0
            && snapshot.has_positions();
        if has_network
            && current.is_none_or(|model| !model.report.is_preliminary || !self.fits(model))
        {
            let mut quick = settings.clone();
            quick.zoom.networks = 0;
            let mut first = snapshot.train(&quick, current, &|_| true)?;
            // Should the server stop meanwhile, the next training must still be a whole one.
            first.model.settings = settings.clone();
            first.model.report.is_preliminary = true;
            meanwhile(first)?;
        }
        snapshot.train(&settings, current, progress)
    }
}

impl Snapshot {
    /// With too few places, a site that has rooms gets a model of those.
    fn has_positions(&self) -> bool {
        let count = |places: &Recording| {
            places.clone().into_survey().map_or(0, |survey| survey.places().len())
        };
        self.places
            .as_ref()
            .is_some_and(|places| self.rooms.is_none() || count(places) >= FEWEST_PLACES)
    }

    /// Every scan that names a room, if some have no position. A tapped scan has a floor and the others may have none, so
    /// then a room is its name alone.
    fn in_rooms(&self) -> Option<Recording> {
        let mut all = self.rooms.clone()?;
        let mut spellings = survey::Spellings::default();
        let Some(places) = self
            .places
            .as_ref()
            .filter(|places| places.observations.iter().any(|one| one.truth.room.is_some()))
        else {
            return Some(all);
        };
        for Observation { scan, truth } in
            places.observations.iter().filter(|one| one.truth.room.is_some())
        {
            let readings: Vec<_> = places
                .access_points
                .named(scan)
                .map(|(name, dbm)| (all.access_points.add(name), dbm))
                .collect();
            all.observations.push(Observation { scan: scan.with(readings), truth: truth.clone() });
        }
        for Observation { truth, .. } in &mut all.observations {
            *truth = Truth {
                position: None,
                level: Level::default(),
                room: spellings.first(truth.room.take()),
            };
        }
        Some(all)
    }

    fn train(
        &self,
        settings: &Settings,
        current: Option<&Model>,
        progress: Progress,
    ) -> Result<Trained, Error> {
        let mut notes = Vec::new();
        let rooms = self.in_rooms();
        let mut model = match self.places.clone().filter(|_| self.has_positions()) {
            Some(mut places) => {
                // The model of rooms is given only what this one has a name for.
                rooms
                    .iter()
                    .flat_map(|rooms| rooms.access_points.names())
                    .for_each(|name| _ = places.access_points.add(name));
                let model = learn(places, settings, current, progress, &mut notes)?;
                // An agent searches coordinates, so it leaves rooms to the default method.
                let method =
                    if settings.method == Method::Knn { Method::Knn } else { Method::Zoom };
                let for_rooms = Settings {
                    method,
                    seed: settings.seed,
                    missing: settings.missing,
                    window: settings.window,
                    knn: settings.knn,
                    ..Settings::default()
                };
                let before = current.map(|model| model.rooms_apart().unwrap_or(model));
                match rooms.map(|rooms| learn(rooms, &for_rooms, before, &|_| true, &mut notes)) {
                    Some(Ok(rooms)) => model.with_rooms(rooms),
                    Some(Err(error)) => {
                        notes.push(format!(
                            "The rooms without a position are not learned yet: {error}"
                        ));
                        model
                    }
                    None => model,
                }
            }
            None => {
                notes.extend(self.places.as_ref().map(|_| {
                    "Tap three places or more, and the model gives positions too.".into()
                }));
                learn(rooms.unwrap_or_default(), settings, current, progress, &mut notes)?
            }
        };
        model.plans = self.plans.clone();
        Ok(Trained { model, survey: self.fingerprint.clone(), notes })
    }
}

/// Trains on some `scans`, and keeps what the model `before` has learned by healing. The folder has the scans as they
/// were heard, so that lies in the model alone.
fn learn(
    scans: Recording,
    settings: &Settings,
    before: Option<&Model>,
    progress: Progress,
    notes: &mut Vec<String>,
) -> Result<Model, Error> {
    let healed = before.filter(|model| {
        model.report.has_learned_in_use
            && model.runtime.layout().has_positions() == scans.has_positions()
    });
    let first = if healed.is_some() { 0.5 } else { 1.0 };
    let model = locator::train(scans, settings, &|share| progress(first * share))?;
    notes.extend(model.report.findings.clone());
    let Some(old) = healed else { return Ok(model) };
    let again = model.healed_like(old, &|share| progress(first + first * share))?;
    notes.push(match again {
        Some(_) => "It is healed as the model before was.".into(),
        None => {
            "What healing had learned no longer fits the survey. Heal again if the survey is stale."
                .into()
        }
    });
    Ok(again.unwrap_or(model))
}

/// The `scans` without the readings of the transmitters that are `left_out`.
fn without(mut scans: Recording, left_out: &AccessPoints) -> Recording {
    let is_kept: Vec<bool> =
        scans.access_points.names().iter().map(|name| left_out.find(name).is_none()).collect();
    for Observation { scan, .. } in &mut scans.observations {
        *scan = scan.renumber(|ap| is_kept[ap as usize].then_some(ap));
    }
    scans
}

/// The settings that a site with this `current` model trains with.
fn settings_of(current: Option<&Model>) -> Settings {
    let mut settings = current.map(|model| model.settings.clone()).unwrap_or_default();
    // The model may come from a machine with a GPU.
    let Settings { zoom, paper, dqn, .. } = &mut settings;
    for backend in [&mut zoom.backend, &mut paper.learner.backend, &mut dqn.learner.backend] {
        if backend.check().is_err() {
            *backend = Backend::default();
        }
    }
    settings
}
