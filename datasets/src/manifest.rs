use ingest::Error;
use serde::Deserialize;
use survey::Frame;

macro_rules! embedded {
    ($($name:literal),*) => { [$(include_str!(concat!("../", $name, ".toml"))),*] };
}

const SUITE: &[&str] = &embedded![
    "ujiindoorloc",
    "sod-cetc331",
    "sod-hcxy",
    "sod-syl",
    "tampere",
    "tuji1",
    "dsi1",
    "lib1",
    "tut1"
];

/// One side of a data set's official split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The training scans.
    Train,
    /// The test scans.
    Test,
}

/// Where a public data set comes from, and how its files are read.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// What users call it.
    pub name: String,
    /// The folder that holds its files.
    pub folder: String,
    /// Whom to credit.
    pub citation: String,
    /// The terms of use.
    pub licence: String,
    /// Where people get it.
    pub source: String,
    /// A zip archive that holds the files, each found by its base name.
    pub archive: Option<String>,
    /// What the coordinates mean.
    #[serde(default)]
    pub frame: Frame,
    /// The roles of the columns of the position files, as for `--columns`.
    pub columns: Option<String>,
    /// The training files.
    pub train: Files,
    /// The test files.
    pub test: Files,
}

/// The files of one [`Part`].
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Files {
    /// The readings.
    pub readings: DataFile,
    /// The positions, if they have a file of their own.
    pub positions: Option<DataFile>,
}

/// One file of a data set.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DataFile {
    /// Its name in the folder.
    pub file: String,
    /// Its checksum.
    pub sha256: String,
    /// Its own address, if it has one.
    pub url: Option<String>,
}

impl Manifest {
    /// The data sets that are built in.
    pub fn all() -> Vec<Self> {
        SUITE
            .iter()
            .map(|text| Self::parse(text).expect("a test reads every built-in manifest"))
            .collect()
    }

    /// The built-in data set called `name`.
    pub fn named(name: &str) -> Result<Self, Error> {
        Self::all()
            .into_iter()
            .find(|manifest| manifest.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let names: Vec<String> =
                    Self::all().into_iter().map(|manifest| manifest.name).collect();
                Error::new(
                    format!("no data set is called `{name:.40}`"),
                    format!("The data sets are {}.", names.join(", ")),
                )
            })
    }

    /// The data set and part that `NAME:train` or `NAME:test` stands for. `None` for other text.
    pub fn referred_to(text: &str) -> Option<Result<(Self, Part), Error>> {
        let (name, part) = match text.rsplit_once(':')? {
            (name, "train") => (name, Part::Train),
            (name, "test") => (name, Part::Test),
            _ => return None,
        };
        Some(Self::named(name).map(|manifest| (manifest, part)))
    }

    /// Reads a manifest's TOML.
    pub fn parse(text: &str) -> Result<Self, Error> {
        toml::from_str(text).map_err(|error| Error::new(error, ""))
    }

    /// The files of one part, readings first.
    pub fn files(&self, part: Part) -> impl Iterator<Item = &DataFile> {
        let files = if part == Part::Train { &self.train } else { &self.test };
        [&files.readings].into_iter().chain(&files.positions)
    }

    /// Whether its files have an address.
    pub fn can_be_downloaded(&self) -> bool {
        self.archive.is_some() || self.train.readings.url.is_some()
    }
}
