//! A site's model, and the one before it.

use std::path::PathBuf;

use locator::Model;
use store::Staged;

use crate::{Error, Site};

const CURRENT: &str = "site.model";
const PREVIOUS: &str = "previous.model";

impl Site {
    /// The file of its model. Whatever replaces that takes over.
    pub fn model_file(&self) -> PathBuf {
        self.folder.path(CURRENT)
    }

    /// The model in that file. One that had to be fitted again as it opened is stored, so that this is done once.
    pub fn model(&self) -> Result<Model, Error> {
        let model = Model::load(self.model_file())?;
        if model.was_fitted_again() {
            // On a full disk it is fitted again next time, which is no reason to go without it now.
            self.store(Some(&model.to_bytes()?), None).ok();
        }
        Ok(model)
    }

    /// Whether there is a model to go back to.
    pub fn has_previous_model(&self) -> bool {
        self.folder.path(PREVIOUS).is_file()
    }

    /// That model.
    pub fn previous_model(&self) -> Result<Model, Error> {
        Ok(Model::load(self.folder.path(PREVIOUS))?)
    }

    /// Stores the bytes of a `new` model, and keeps an `old` one to go back to. Both are written before either
    /// is renamed, so a full disk changes nothing.
    pub fn store(&self, new: Option<&[u8]>, old: Option<&Model>) -> Result<(), Error> {
        let old = old.map(Model::to_bytes).transpose()?;
        let files = [(PREVIOUS, old.as_deref()), (CURRENT, new)].into_iter();
        let staged = files.filter_map(|(name, bytes)| Some(self.folder.stage(name, bytes?)));
        Ok(staged.collect::<Result<Vec<_>, _>>()?.into_iter().try_for_each(Staged::commit)?)
    }
}
