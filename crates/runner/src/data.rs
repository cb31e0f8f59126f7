//! The `[data]` table: which scans an experiment trains and tests on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use datasets::Manifest;
use ingest::Options;
use serde::{Deserialize, Serialize};
use survey::Label;
use survey::setting::{require, within};
use toml::Value;

/// The `set` that stands for the simulated building.
pub(crate) const SIMULATED: &str = "simulated";
/// The `set` that stands for every site in a folder of sites.
pub(crate) const SITES: &str = "sites";

/// How test scans are set apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SplitBy {
    /// Scans drawn at random, as in the paper.
    Random,
    /// Whole places.
    Places,
    /// Whole walks.
    Walks,
    /// Whole devices.
    #[serde(alias = "device")]
    Devices,
    /// The latest scans.
    Time,
    /// The data set's own test file, or `test_files`.
    Official,
}

impl SplitBy {
    pub fn describe(self) -> &'static str {
        [
            "random split",
            "held-out places",
            "held-out walks",
            "held-out devices",
            "the latest scans",
            "official test scans",
        ][self as usize]
    }

    /// Whether the seed draws it.
    pub fn is_drawn(self) -> bool {
        !matches!(self, Self::Time | Self::Official)
    }
}

/// How the simulated building is surveyed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Simulated {
    pub walks: bool,
    /// Addresses of each radio.
    pub addresses: Option<usize>,
    /// The share of the radios that is replaced before the official test scans.
    pub turnover: f64,
}

/// The `[data]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Data {
    /// A public data set, `simulated` or `sites`.
    pub set: Option<String>,
    pub simulation: Simulated,
    /// The folders of `sites` that are used. Without it, all are.
    pub sites: Vec<String>,
    /// What reports call the files.
    #[serde(skip)]
    name: Option<String>,
    /// Survey files, in its place.
    pub files: Vec<PathBuf>,
    pub test_files: Vec<PathBuf>,
    /// A site's scans without positions, which the trained model is healed from.
    #[serde(skip)]
    pub everyday: Option<PathBuf>,
    /// The reading options for those files.
    pub reading: BTreeMap<String, Value>,
    /// Keeps only this building, or this floor.
    pub building: Option<Value>,
    pub floor: Option<Value>,
    /// Trains without this building, and tests on it alone.
    pub unsurveyed: Option<Value>,
    /// Trains on every n-th scan, with n as small as keeps to this many.
    pub most_scans: Option<usize>,
    pub split: SplitBy,
    pub test_share: f64,
}

impl Default for Data {
    fn default() -> Self {
        Self {
            set: None,
            simulation: Simulated::default(),
            sites: Vec::new(),
            name: None,
            files: Vec::new(),
            test_files: Vec::new(),
            everyday: None,
            reading: BTreeMap::new(),
            building: None,
            floor: None,
            unsurveyed: None,
            most_scans: None,
            split: SplitBy::Random,
            test_share: 0.2,
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

pub(crate) fn label(value: Option<&Value>) -> Label {
    survey::label(&text(value?))
}

impl Data {
    /// Checks the table, and takes its files to lie in `folder`.
    pub fn prepare(&mut self, folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
        within("test_share", self.test_share, 0.01..=0.9)?;
        within("most_scans", self.most_scans.unwrap_or(10), 10..=usize::MAX)?;
        within("simulation.addresses", self.simulation.addresses.unwrap_or(1), 1..=16)?;
        within("simulation.turnover", self.simulation.turnover, 0.0..=1.0)?;
        match &self.set {
            Some(_) if !self.files.is_empty() => {
                return Err("[data] takes `set` or `files`, not both".into());
            }
            Some(set) if set != SIMULATED && set != SITES => drop(Manifest::named(set)?),
            None if self.files.is_empty() => return Err("[data] needs a `set` or `files`".into()),
            _ => {}
        }
        let is_on_sites = self.set.as_deref() == Some(SITES);
        require(
            is_on_sites || self.sites.is_empty(),
            "sites",
            "given",
            "used with set = \"sites\"",
        )?;
        let has_test = self.set.is_some() || !self.test_files.is_empty();
        require(
            has_test || self.split != SplitBy::Official,
            "split",
            "official",
            "another without `test_files`",
        )?;
        require(
            self.test_files.is_empty() || self.split == SplitBy::Official,
            "test_files",
            "given",
            "used with split = \"official\"",
        )?;
        self.files
            .iter_mut()
            .chain(&mut self.test_files)
            .for_each(|file| *file = folder.join(&*file));
        if let Some(positions) = self.reading.get_mut("positions") {
            let alone = self.files.len() == 1 && self.test_files.is_empty();
            require(alone, "reading.positions", "given", "used with one file only")?;
            *positions = folder.join(text(positions)).display().to_string().into();
        }
        Ok(self.options().map(drop)?)
    }

    pub fn options(&self) -> Result<Options, ingest::Error> {
        Options::default().with_all(self.reading.iter().map(|(name, value)| (name, text(value))))
    }

    /// The same split of the simulated building.
    pub fn simulated(&self) -> Self {
        let floor = self.floor.as_ref().map(|_| 1.into());
        let walks = self.simulation.walks || matches!(self.split, SplitBy::Walks | SplitBy::Time);
        let simulation = Simulated { walks, ..self.simulation };
        Self { set: Some(SIMULATED.into()), simulation, building: None, floor, ..self.clone() }
    }

    /// The same table for the files of one site.
    pub fn of_files(&self, name: String, train: PathBuf, test: PathBuf) -> Self {
        Self {
            set: None,
            name: Some(name),
            files: vec![train],
            test_files: vec![test],
            ..self.clone()
        }
    }

    /// The data set's name, or the first file's.
    pub fn source(&self) -> String {
        self.set
            .clone()
            .or(self.name.clone())
            .unwrap_or_else(|| self.files[0].file_name().unwrap_or_default().display().to_string())
    }

    /// The source and the part of it that is used.
    pub fn describe(&self) -> String {
        let parts = [
            ("building", &self.building),
            ("floor", &self.floor),
            ("without building", &self.unsurveyed),
        ];
        let parts = parts
            .into_iter()
            .filter_map(|(what, value)| Some(format!(", {what} {}", label(value.as_ref())?)));
        self.source() + &parts.collect::<String>()
    }
}
