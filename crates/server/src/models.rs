//! The model that answers, and how another takes over. A request keeps the one that it began with.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::http::StatusCode;
use locator::{Evaluation, Model, Query, Trackers};
use site::{InUse, Origin, Site};
use survey::Survey;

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
    /// The test scans, which stay when a model cannot answer them.
    test: Option<Survey>,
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
            test: test.as_ref().map(|test| test.survey.clone()),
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

    /// Takes up the file if it has changed, or `anyway`.
    pub fn reload(&self, anyway: bool) {
        let Some(file) = &self.file else { return };
        let mut history = locked(&self.changing);
        let now = stamp(file);
        if std::mem::replace(&mut history.stamp, now) == now && !anyway {
            return;
        }
        let load = || match &self.site {
            Some(site) => Ok::<_, Failure>(site.take_up_model()?),
            None => Ok(InUse { model: Model::load(file)?, checksum: store::sha256_of_file(file)? }),
        };
        let old = self.current();
        match load() {
            // A site may have stored the model again, with its plans.
            Ok(new) if old.as_ref().is_some_and(|old| old.checksum == new.checksum) => {}
            Ok(new) => {
                self.swap(new, &mut history);
                old.inspect(|_| (self.note)(&format!("took up the model {}", file.display())));
            }
            Err(failure) => {
                (self.note)(&format!("warning: the model is not taken up: {}", failure.message))
            }
        }
    }

    /// Has the model that `make` gives take over, if any. It is told of the current one.
    fn change(
        &self,
        make: impl FnOnce(Option<&Model>, &History) -> Result<Option<InUse>, site::Error>,
    ) -> Result<(), site::Error> {
        let mut history = locked(&self.changing);
        let Some(new) = make(self.current().as_ref().map(|old| &old.model), &history)? else {
            return Ok(());
        };
        if let Some(site) = &self.site {
            history.stamp = stamp(&site.model_file());
        }
        self.swap(new, &mut history);
        Ok(())
    }

    /// Has a new `model` take over. A site keeps it, with the fingerprint of the `survey` that it has learned.
    pub fn install(
        &self,
        model: Model,
        origin: Origin,
        survey: Option<String>,
    ) -> Result<(), site::Error> {
        self.change(|_, _| match &self.site {
            Some(site) => site.keep_model(model, origin, survey).map(Some),
            None => unstored(model).map(Some),
        })
    }

    /// Has a site's model with this `number` take over, or with `None` the one before the current one.
    pub fn go_back(&self, number: Option<u64>) -> Result<(), site::Error> {
        self.change(|_, history| match (&self.site, history.previous.clone()) {
            (Some(site), _) => site.use_model(number).map(Some),
            (None, Some(previous)) => unstored(previous).map(Some),
            (None, None) => Err(site::Error::Conflict("There is no earlier model".into())),
        })
    }

    /// Plans and anchors need no training, so the model has them at once. With `loses_anchors` it keeps none of its own.
    pub fn place_again(&self, site: &Site, loses_anchors: bool) -> Result<(), site::Error> {
        self.change(|current, _| {
            let Some(model) = current.cloned() else { return Ok(None) };
            site.place_again(if loses_anchors { model.anchored(&[])? } else { model }).map(Some)
        })
    }

    fn swap(&self, InUse { model, checksum }: InUse, history: &mut History) {
        let test = self.test.clone().and_then(|test| model.evaluate(test, Query::default()).ok());
        let served = Served { model, test, checksum, trackers: Trackers::new(self.devices) };
        let old = locked(&self.current).replace(served.into());
        history.previous = old.filter(|_| self.site.is_none()).map(|old| old.model.clone());
    }
}

fn unstored(model: Model) -> Result<InUse, site::Error> {
    Ok(InUse { checksum: store::sha256([model.to_bytes()?]), model })
}
