//! The model that answers, and how another takes over. A request keeps the one that it began with.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use axum::http::StatusCode;
use locator::{Evaluation, Model, Query, Trackers};
use store::{Readers, Staged};

use crate::failure::Failure;
use crate::site::SiteFolder;
use crate::{Limits, locked};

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
    /// In a site: the file of the model before, and who may read both.
    kept: Option<(PathBuf, Readers)>,
    devices: usize,
}

#[derive(Default)]
struct History {
    /// Of the file, as it was last read or written.
    stamp: Stamp,
    previous: Option<Arc<Served>>,
}

impl Slot {
    pub fn of(
        model: Model,
        test: Option<Evaluation>,
        file: Option<PathBuf>,
        limits: Limits,
    ) -> io::Result<Self> {
        // A pipe has been read already.
        let file = file.filter(|file| file.is_file());
        let checksum = match &file {
            Some(file) => store::sha256_of_file(file)?,
            None => store::sha256([model.to_bytes().map_err(io::Error::other)?]),
        };
        let served = Served { model, test, checksum, trackers: Trackers::new(limits.devices) };
        let changing = History { stamp: file.as_deref().and_then(stamp), previous: None }.into();
        Ok(Self {
            current: Some(served.into()).into(),
            changing,
            file,
            kept: None,
            devices: limits.devices,
        })
    }

    /// A damaged model does not keep a site from starting, since it can train another.
    pub fn in_site(site: &SiteFolder, limits: Limits, note: fn(&str)) -> Self {
        let ((current, changing), kept) =
            (Default::default(), Some((site.path("previous.model"), site.readers())));
        let slot = Self {
            current,
            changing,
            file: Some(site.path("site.model")),
            kept,
            devices: limits.devices,
        };
        slot.reload(false, Some(site), note);
        slot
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
        match &self.kept {
            Some((previous, _)) => previous.is_file(),
            None => self.changing.try_lock().is_ok_and(|history| history.previous.is_some()),
        }
    }

    /// Takes up the file if it has changed, or `anyway`, with the plans and anchors of the `site`.
    pub fn reload(&self, anyway: bool, site: Option<&SiteFolder>, note: fn(&str)) {
        let (Some(file), mut history) = (&self.file, locked(&self.changing)) else { return };
        let now = stamp(file);
        if std::mem::replace(&mut history.stamp, now) == now && !anyway {
            return;
        }
        let load = || {
            let (model, checksum) = (Model::load(file)?, store::sha256_of_file(file)?);
            let Some((site, (previous, readers))) = site.zip(self.kept.as_ref()) else {
                return Ok((model, checksum));
            };
            if let Some(old) = self.current().filter(|old| old.checksum != checksum) {
                store::replace_for(previous, readers, &old.model.to_bytes()?)?;
            }
            Ok::<_, Failure>((site.with_plans_and_anchors(model)?, checksum))
        };
        match load() {
            Ok((model, checksum)) => {
                if self.swap(model, checksum, &mut history) {
                    note(&format!("took up the model {}", file.display()));
                }
            }
            Err(failure) => {
                note(&format!("warning: the model is not taken up: {}", failure.message))
            }
        }
    }

    /// Tells whether there was a model before.
    fn swap(&self, model: Model, checksum: String, history: &mut History) -> bool {
        let test = self.current().and_then(|old| {
            model.evaluate(old.test.as_ref()?.survey.clone(), Query::default()).ok()
        });
        let served = Served { model, test, checksum, trackers: Trackers::new(self.devices) };
        let old = locked(&self.current).replace(served.into());
        let had_one = old.is_some();
        history.previous = old.filter(|_| self.kept.is_none());
        had_one
    }

    /// Has the model that `make` gives take over, if any; in a site, once it is on the disk. `keeps_old` is whether
    /// the one that it replaces can be brought back.
    pub fn install(
        &self,
        keeps_old: bool,
        make: impl FnOnce(Option<Arc<Served>>) -> Result<Option<Model>, Failure>,
    ) -> Result<(), Failure> {
        let mut history = locked(&self.changing);
        let Some(model) = make(self.current())? else { return Ok(()) };
        let bytes = model.to_bytes()?;
        if let Some((file, (previous, readers))) = self.file.as_ref().zip(self.kept.as_ref()) {
            let stage = |path: &Path, bytes: &[u8]| {
                Staged::for_readers(path, readers, |file| file.write_all(bytes))
            };
            let old =
                self.current().filter(|_| keeps_old).map(|old| old.model.to_bytes()).transpose()?;
            // Both are written before either is renamed, so a full disk changes nothing.
            let staged =
                [old.map(|old| stage(previous, &old)).transpose()?, Some(stage(file, &bytes)?)];
            staged.into_iter().flatten().try_for_each(Staged::commit)?;
            history.stamp = stamp(file);
        }
        self.swap(model, store::sha256([bytes]), &mut history);
        Ok(())
    }

    /// The model before the current one.
    pub fn previous(&self) -> Result<Model, Failure> {
        match (&self.kept, &locked(&self.changing).previous) {
            (Some((previous, _)), _) if previous.is_file() => Ok(Model::load(previous)?),
            (_, Some(previous)) => copy(&previous.model),
            _ => Err(Failure::conflict("There is no earlier model")),
        }
    }
}

pub(crate) fn copy(model: &Model) -> Result<Model, Failure> {
    Ok(Model::from_bytes(&model.to_bytes()?)?)
}
