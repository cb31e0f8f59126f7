//! The scans that an experiment trains and tests on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ingest::datasets::{Library, Manifest, Part};
use ingest::{Options, Source};
use serde::{Deserialize, Serialize};
use survey::setting::{require, within};
use survey::{Label, Record, Simulation, Survey, split};
use toml::Value;

use crate::Error;

/// Scans on each floor of the building that stands in for real data: about as many as the paper's.
const SIMULATED_PER_FLOOR: usize = 1440;

/// How test scans are set apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SplitBy {
    /// Scans drawn at random, as in the paper.
    Random,
    /// Whole places.
    Places,
    /// The data set's own test file, or `test_files`.
    Official,
}

impl SplitBy {
    pub fn describe(self) -> &'static str {
        ["random split", "held-out places", "official test scans"][self as usize]
    }
}

/// The `[data]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Data {
    /// A public data set, or `simulated`.
    pub set: Option<String>,
    /// Survey files, in its place.
    pub files: Vec<PathBuf>,
    pub test_files: Vec<PathBuf>,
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
            files: Vec::new(),
            test_files: Vec::new(),
            building: None,
            floor: None,
            unsurveyed: None,
            most_scans: None,
            split: SplitBy::Random,
            test_share: 0.2,
        }
    }
}

fn label(value: Option<&Value>) -> Label {
    value.and_then(|value| {
        survey::label(&value.as_str().map_or_else(|| value.to_string(), Into::into))
    })
}

impl Data {
    /// Checks the table, and takes its files to lie in `folder`.
    pub fn prepare(&mut self, folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
        within("test_share", self.test_share, 0.01..=0.9)?;
        within("most_scans", self.most_scans.unwrap_or(10), 10..=usize::MAX)?;
        match &self.set {
            Some(_) if !self.files.is_empty() => {
                return Err("[data] takes `set` or `files`, not both".into());
            }
            Some(set) if set != "simulated" => drop(Manifest::named(set)?),
            None if self.files.is_empty() => return Err("[data] needs a `set` or `files`".into()),
            _ => {}
        }
        let has_test = self.set.is_some() || !self.test_files.is_empty();
        require(
            has_test || self.split != SplitBy::Official,
            "split",
            "official",
            "random or places without `test_files`",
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
        Ok(())
    }

    /// The same split of the simulated building.
    pub fn simulated(&self) -> Self {
        let floor = self.floor.as_ref().map(|_| 1.into());
        let unsurveyed = None;
        Self { set: Some("simulated".into()), building: None, floor, unsurveyed, ..self.clone() }
    }

    /// The data set's name, or the first file's.
    pub fn source(&self) -> String {
        self.set
            .clone()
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

/// Training and test scans, with the same numbers for access points.
pub(crate) struct Split {
    pub train: Survey,
    pub test: Survey,
    /// Of the scans as they were read and split, so it changes with the files and with the reader.
    pub checksum: String,
    /// Each file's name and SHA-256.
    pub files: Vec<(String, String)>,
}

type Loaded = Arc<(Survey, Vec<(String, String)>)>;

/// Reads each file once, however many series use it.
pub(crate) struct Loader<'a> {
    library: &'a Library,
    loaded: HashMap<String, Loaded>,
    splits: HashMap<String, Arc<Split>>,
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, loaded: HashMap::new(), splits: HashMap::new() }
    }

    pub fn split(&mut self, data: &Data, seed: u64) -> Result<Arc<Split>, Error> {
        let key = format!("{data:?} {:?}", (data.split != SplitBy::Official).then_some(seed));
        if let Some(split) = self.splits.get(&key) {
            return Ok(split.clone());
        }
        let [building, floor, unsurveyed] =
            [&data.building, &data.floor, &data.unsurveyed].map(|value| label(value.as_ref()));
        let chosen = |_, Record { tags, .. }: &Record| {
            (building.is_none() || tags.level.building == building)
                && (floor.is_none() || tags.level.floor == floor)
        };
        let (all, mut files) = self
            .load(data, Part::Train)
            .map(|loaded| (loaded.0.filter(chosen), loaded.1.clone()))?;
        let (mut train, mut test) = match data.split {
            SplitBy::Random => split::at_random(&all, data.test_share, seed),
            SplitBy::Places => split::by_place(&all, data.test_share, seed),
            SplitBy::Official => {
                let official = self.load(data, Part::Test)?;
                files.extend(official.1.clone());
                let test = official.0.clone().aligned_with(&all)?.filter(chosen);
                (all, test)
            }
        };
        if unsurveyed.is_some() {
            train.records.retain(|record| record.tags.level.building != unsurveyed);
            test.records.retain(|record| record.tags.level.building == unsurveyed);
        }
        if let Some(most) = data.most_scans {
            train = train.filter(|i, _| i % train.records.len().div_ceil(most) == 0);
        }
        if train.records.is_empty() || test.records.is_empty() {
            let levels: Vec<String> =
                self.load(data, Part::Train)?.0.levels().iter().map(ToString::to_string).collect();
            return Err(Error::in_file(
                data.describe(),
                format!("no scans to train or test on\n  The survey has: {}.", levels.join("; ")),
            ));
        }
        let checksum = store::sha256([&train, &test].map(checksum));
        Ok(self
            .splits
            .entry(key)
            .or_insert(Arc::new(Split { train, test, checksum, files }))
            .clone())
    }

    fn load(&mut self, data: &Data, part: Part) -> Result<Loaded, Error> {
        let paths = if part == Part::Train { &data.files } else { &data.test_files };
        let set = data.set.as_deref().filter(|_| paths.is_empty());
        let key = format!("{set:?} {paths:?} {part:?}");
        if let Some(loaded) = self.loaded.get(&key) {
            return Ok(loaded.clone());
        }
        let loaded = match set {
            Some("simulated") => {
                let building = Simulation { spacing: 6.0, ..Simulation::grown(2.0) };
                let (share, seed) = if part == Part::Train { (1, 1) } else { (5, 2) };
                (building.survey(building.floors * SIMULATED_PER_FLOOR / share, seed), Vec::new())
            }
            Some(set) => {
                let manifest = Manifest::named(set)?;
                let files = manifest
                    .files(part)
                    .map(|file| (file.file.clone(), file.sha256.clone()))
                    .collect();
                (self.library.read(&manifest, part)?.into_survey()?, files)
            }
            None => read_files(paths)?,
        };
        Ok(self.loaded.entry(key).or_insert(Arc::new(loaded)).clone())
    }
}

fn read_files(paths: &[PathBuf]) -> Result<(Survey, Vec<(String, String)>), Error> {
    let (mut all, mut files) = (None::<Survey>, Vec::new());
    for path in paths {
        let survey =
            ingest::read(&Source::File(path.clone()), &Options::default())?.into_survey()?;
        match &mut all {
            Some(all) => all.extend(survey).map_err(|error| Error::in_file(path, error))?,
            None => all = Some(survey),
        }
        let sum = store::sha256_of_file(path).map_err(|error| Error::in_file(path, error))?;
        files.push((path.file_name().unwrap_or_default().display().to_string(), sum));
    }
    Ok((all.unwrap_or_default(), files))
}

fn checksum(survey: &Survey) -> String {
    let bytes = |Record { scan, position, tags }: &Record| {
        let readings =
            scan.key().into_iter().flat_map(|(ap, dbm)| [ap, dbm]).flat_map(u32::to_le_bytes);
        format!("{position:?} {:?} {}", tags.level, scan.readings().len())
            .bytes()
            .chain(readings)
            .collect::<Vec<u8>>()
    };
    store::sha256(
        survey.records.iter().map(bytes).chain([survey
            .access_points
            .names()
            .join("\n")
            .into_bytes()]),
    )
}
