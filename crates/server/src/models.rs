//! The model that answers, and how another takes over. A request keeps the one that it began with.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::http::StatusCode;
use locator::{Evaluation, Model, Query, Trackers};
use site::Site;

use crate::Models;
use crate::failure::Failure;
use crate::shared::locked;

pub(crate) struct Served {
    pub model: Model,
    pub test: Option<Evaluation>,
    /// The SHA-256 of its file.
    pub checksum: String,
    /// A track is in terms of one model's floors and rooms.
    pub trackers: Trackers<String>,
}

/// A file's length, and when it was written.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(file: &Path) -> Stamp {
    file.metadata().and_then(|about| Ok((about.len(), about.modified()?))).ok()
}

pub(crate) struct Slot {
    current: Mutex<Option<Arc<Served>>>,
    /// Held for the whole of a change, which may be slow, while `current` is held for no time.
    changing: Mutex<History>,
    file: Option<PathBuf>,
    /// It keeps the models on the disk.
    pub site: Option<Site>,
    devices: usize,
    note: fn(&str),
}

#[derive(Default)]
struct History {
    /// Of the file, as it was last read or written.
    stamp: Stamp,
    /// The model before, unless a site keeps it.
    previous: Option<Model>,
}

impl Slot {
    pub fn new(
        models: Models,
        test: Option<Evaluation>,
        devices: usize,
        note: fn(&str),
    ) -> io::Result<Self> {
        let mut slot = Self {
            current: None.into(),
            changing: Mutex::default(),
            file: None,
            site: None,
            devices,
            note,
        };
        match models {
            Models::One(model, file) => {
                // A pipe has been read already.
                slot.file = file.filter(|file| file.is_file());
                let checksum = match &slot.file {
                    Some(file) => store::sha256_of_file(file)?,
                    None => store::sha256([model.to_bytes().map_err(io::Error::other)?]),
                };
                locked(&slot.changing).stamp = slot.file.as_deref().and_then(stamp);
                let served =
                    Served { model: *model, test, checksum, trackers: Trackers::new(devices) };
                slot.current = Some(served.into()).into();
            }
            Models::Site(site) => {
                slot.file = Some(site.model_file());
                slot.site = Some(*site);
                // A damaged model does not keep a site from starting, since it can train another.
                slot.reload(false);
            }
        }
        Ok(slot)
    }

    pub fn current(&self) -> Option<Arc<Served>> {
        locked(&self.current).clone()
    }

    pub fn required(&self) -> Result<Arc<Served>, Failure> {
        self.current().ok_or_else(|| {
            Failure::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "noModel",
                "There is no model yet: survey the site, and train",
            )
        })
    }

    #[cfg(unix)]
    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn has_previous(&self) -> bool {
        match &self.site {
            Some(site) => site.has_previous_model(),
            None => self.changing.try_lock().is_ok_and(|history| history.previous.is_some()),
        }
    }

    /// The model before the current one.
    pub fn previous(&self) -> Result<Model, Failure> {
        match &self.site {
            Some(site) if site.has_previous_model() => Ok(site.previous_model()?),
            _ => locked(&self.changing)
                .previous
                .clone()
                .ok_or(Failure::conflict("There is no earlier model")),
        }
    }

    /// Takes up the file if it has changed, or `anyway`.
    pub fn reload(&self, anyway: bool) {
        let Some(file) = &self.file else { return };
        let mut history = locked(&self.changing);
        let now = stamp(file);
        if std::mem::replace(&mut history.stamp, now) == now && !anyway {
            return;
        }
        let old = self.current();
        let load = || {
            let Some(site) = &self.site else {
                return Ok((Model::load(file)?, store::sha256_of_file(file)?));
            };
            let model = site.with_plans_and_anchors(site.model()?)?;
            let checksum = store::sha256_of_file(file)?;
            site.store(
                None,
                old.as_ref().filter(|old| old.checksum != checksum).map(|old| &old.model),
            )?;
            Ok::<_, Failure>((model, checksum))
        };
        match load() {
            Ok((model, checksum)) => self.swap(model, checksum, &mut history),
            Err(failure) => {
                return (self.note)(&format!(
                    "warning: the model is not taken up: {}",
                    failure.message
                ));
            }
        }
        if old.is_some() {
            (self.note)(&format!("took up the model {}", file.display()));
        }
    }

    /// Has the model that `make` gives take over, if any. In a site it first gets the plans and anchors, which may
    /// have changed since it was made, and is stored. `keeps_old` is whether the one that it replaces can be
    /// brought back. A preliminary one never is, so that the one before it stays.
    pub fn install(
        &self,
        keeps_old: bool,
        make: impl FnOnce(Option<&Model>) -> Option<Model>,
    ) -> Result<(), Failure> {
        let mut history = locked(&self.changing);
        let old = self.current();
        let old = old.as_ref().map(|old| &old.model);
        let Some(mut model) = make(old) else { return Ok(()) };
        let keeps_old = keeps_old && old.is_some_and(|old| !old.report.is_preliminary);
        if let Some(site) = &self.site {
            model = site.with_plans_and_anchors(model)?;
        }
        let bytes = model.to_bytes()?;
        if let Some(site) = &self.site {
            site.store(Some(&bytes), old.filter(|_| keeps_old))?;
            history.stamp = stamp(&site.model_file());
        }
        self.swap(model, store::sha256([bytes]), &mut history);
        Ok(())
    }

    fn swap(&self, model: Model, checksum: String, history: &mut History) {
        let test = self.current().and_then(|old| {
            model.evaluate(old.test.as_ref()?.survey.clone(), Query::default()).ok()
        });
        let served = Served { model, test, checksum, trackers: Trackers::new(self.devices) };
        let old = locked(&self.current).replace(served.into());
        history.previous = old.filter(|_| self.site.is_none()).map(|old| old.model.clone());
    }
}
