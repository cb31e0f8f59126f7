//! A site's latest models, and the one that is in use.

use std::fs;
use std::path::PathBuf;

use locator::Model;
use serde::{Deserialize, Serialize};

use crate::folder::Folder;
use crate::recorder::now;
use crate::site::locked;
use crate::{Error, ListedModel, Site};

/// Copies of the model in use and of the one before, for the command line.
const CURRENT: &str = "site.model";
const PREVIOUS: &str = "previous.model";
const LIST: &str = "models.json";
const KEPT: &str = "models";
const MOST_KEPT: usize = 6;

/// The model that answers, with the site's plans and anchors.
pub struct InUse {
    /// The model.
    pub model: Model,
    /// The SHA-256 of its file.
    pub checksum: String,
}

/// How a model came about.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// It stands in while the whole one is trained, and is not kept after that.
    Preliminary,
    /// The site has trained it.
    Trained,
    /// It is an earlier one, healed.
    Healed,
    /// Someone has put its file there.
    Added,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    number: u64,
    /// Seconds since 1970.
    made: f64,
    origin: Origin,
    /// The [fingerprint](Site::fingerprint) of the survey that it has learned.
    survey: String,
    scans: usize,
    held_out_mean: Option<f64>,
    held_out_room_hit: Option<f64>,
}

#[derive(Default, Serialize, Deserialize)]
struct List {
    models: Vec<Kept>,
    in_use: Option<u64>,
    previous: Option<u64>,
    /// That of the file in use, by which another is noticed.
    checksum: String,
}

fn file(number: u64) -> String {
    format!("{KEPT}/{number}.model")
}

impl List {
    /// A list that cannot be read starts again.
    fn read(folder: &Folder) -> Self {
        let bytes = folder.read(LIST).ok().flatten();
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn get(&self, number: Option<u64>) -> Option<&Kept> {
        self.models.iter().find(|kept| Some(kept.number) == number)
    }

    fn add(&mut self, model: &Model, origin: Origin, survey: String, made: f64) -> u64 {
        let number = self.models.last().map_or(1, |last| last.number + 1);
        let held_out = &model.report.held_out;
        let scans = model.report.sources.iter().map(|source| source.scans).sum();
        let [held_out_mean, held_out_room_hit] = [held_out.score.mean(), held_out.room_hit()];
        self.models.push(Kept {
            number,
            made,
            origin,
            survey,
            scans,
            held_out_mean,
            held_out_room_hit,
        });
        number
    }

    /// Stores the `bytes` of a model under its `number`, as the one in use. `is_there` is whether the file in use has
    /// them already.
    fn put_in_use(
        mut self,
        folder: &Folder,
        number: u64,
        bytes: Vec<u8>,
        is_there: bool,
    ) -> Result<(), Error> {
        fs::create_dir_all(folder.path(KEPT))?;
        folder.write(&file(number), &bytes)?;
        self.checksum = store::sha256([&bytes]);
        let mut changes = Vec::from_iter((!is_there).then(|| (CURRENT.into(), Some(bytes))));
        if self
            .get(self.in_use)
            .is_some_and(|old| old.number != number && old.origin != Origin::Preliminary)
        {
            self.previous = self.in_use;
            changes.push((PREVIOUS.into(), folder.read(&file(self.in_use.unwrap_or_default()))?));
        }
        self.in_use = Some(number);
        let mut surplus = self.models.len().saturating_sub(MOST_KEPT);
        let mut is_dropped = |kept: &mut Kept| {
            let may_go = kept.number != number && Some(kept.number) != self.previous;
            let goes = may_go && (surplus > 0 || kept.origin == Origin::Preliminary);
            surplus = surplus.saturating_sub(goes.into());
            goes
        };
        let dropped: Vec<Kept> = self.models.extract_if(.., &mut is_dropped).collect();
        changes.push((
            LIST.into(),
            Some(serde_json::to_vec_pretty(&self).map_err(std::io::Error::from)?),
        ));
        folder.change(&changes)?;
        dropped.iter().for_each(|kept| folder.discard(&file(kept.number)));
        Ok(())
    }
}

impl Site {
    /// The file of its model. Whatever replaces that takes over.
    pub fn model_file(&self) -> PathBuf {
        self.folder.path(CURRENT)
    }

    /// The model in that file. One that someone else has put there joins the list.
    pub fn take_up_model(&self) -> Result<InUse, Error> {
        let _shelving = locked(&self.shelving);
        let mut list = List::read(&self.folder);
        let found = fs::read(self.model_file())?;
        let model = self.placed(Model::load(self.model_file())?)?;
        let bytes = model.to_bytes()?;
        let mut checksum = store::sha256([&found]);
        let known = list.in_use.filter(|_| list.checksum == checksum);
        if known.is_none() || bytes != found {
            if list.models.is_empty() {
                self.list_previous(&mut list);
            }
            let number = known.unwrap_or_else(|| {
                let made = self.modified(CURRENT);
                let survey =
                    if made >= self.surveyed_at() { self.fingerprint() } else { String::new() };
                let origin =
                    if model.report.is_preliminary { Origin::Preliminary } else { Origin::Added };
                list.add(&model, origin, survey, made)
            });
            let stored = store::sha256([&bytes]);
            let is_there = bytes == found;
            // A full disk is no reason to go without the model.
            if list.put_in_use(&self.folder, number, bytes, is_there).is_ok() {
                checksum = stored;
            }
        }
        Ok(InUse { model, checksum })
    }

    /// Format 2 has no list, and keeps one earlier model.
    fn list_previous(&self, list: &mut List) {
        let Ok(model) = Model::load(self.folder.path(PREVIOUS)) else { return };
        let number = list.add(&model, Origin::Added, String::new(), self.modified(PREVIOUS));
        let copy = fs::create_dir_all(self.folder.path(KEPT))
            .and_then(|()| fs::copy(self.folder.path(PREVIOUS), self.folder.path(&file(number))));
        list.previous = copy.ok().map(|_| number);
    }

    fn modified(&self, name: &str) -> f64 {
        crate::surveys::modified(&self.folder.path(name))
    }

    /// Puts a new `model` in use. It has learned the `survey` with this fingerprint, or else the same as the one before.
    pub fn keep_model(
        &self,
        model: Model,
        origin: Origin,
        survey: Option<String>,
    ) -> Result<InUse, Error> {
        let _shelving = locked(&self.shelving);
        let mut list = List::read(&self.folder);
        let survey = survey.or_else(|| Some(list.get(list.in_use)?.survey.clone()));
        let number = list.add(&model, origin, survey.unwrap_or_default(), now());
        self.store_placed(list, number, model)
    }

    /// Puts the model with this `number` in use again, or with `None` the one before.
    pub fn use_model(&self, number: Option<u64>) -> Result<InUse, Error> {
        let _shelving = locked(&self.shelving);
        let list = List::read(&self.folder);
        let kept = list.get(number.or(list.previous)).ok_or_else(|| match number {
            Some(_) => Error::NoSuch("model"),
            None => Error::Conflict("There is no earlier model".into()),
        })?;
        let number = kept.number;
        // Its anchors were the site's at that time.
        let model = Model::load(self.folder.path(&file(number)))?.anchored(&[])?;
        self.store_placed(list, number, model)
    }

    /// Gives the `model` in use the plans and the anchors as they are now.
    pub fn place_again(&self, model: Model) -> Result<InUse, Error> {
        let _shelving = locked(&self.shelving);
        let mut list = List::read(&self.folder);
        let number =
            list.in_use.unwrap_or_else(|| list.add(&model, Origin::Added, String::new(), now()));
        self.store_placed(list, number, model)
    }

    fn store_placed(&self, list: List, number: u64, model: Model) -> Result<InUse, Error> {
        let model = self.placed(model)?;
        let bytes = model.to_bytes()?;
        let checksum = store::sha256([&bytes]);
        list.put_in_use(&self.folder, number, bytes, false)?;
        Ok(InUse { model, checksum })
    }

    /// Whether there is a model to go back to.
    pub fn has_previous_model(&self) -> bool {
        List::read(&self.folder).previous.is_some()
    }

    /// Its models, the latest first.
    pub fn models(&self) -> Vec<ListedModel> {
        let list = List::read(&self.folder);
        let survey = self.fingerprint();
        let listed = |kept: &Kept| {
            let Kept { number, made, origin, scans, held_out_mean, held_out_room_hit, .. } = *kept;
            let in_use = list.in_use == Some(number);
            let outdated = kept.survey != survey;
            ListedModel {
                number,
                made,
                origin,
                scans,
                held_out_mean,
                held_out_room_hit,
                in_use,
                outdated,
            }
        };
        list.models.iter().rev().map(listed).collect()
    }
}
