//! From a `[data]` table to training and test scans.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datasets::{Library, Manifest, Part};
use ingest::{Options, Source};
use survey::{Record, Recording, Simulation, Survey, split};

use crate::Error;
use crate::data::{Data, SIMULATED, Simulated, SplitBy, label};
use crate::event::Event;

/// Scans on each floor of the building that stands in for real data: about as many as the paper's.
const SIMULATED_PER_FLOOR: usize = 1440;

/// Training and test scans, with the same numbers for access points.
#[derive(Clone)]
pub(crate) struct Split {
    pub train: Survey,
    pub test: Survey,
    /// Both as they were read, if weak readings have been raised since.
    pub unlifted: Option<[Survey; 2]>,
    /// Later scans to heal from.
    pub everyday: Option<Recording>,
    /// Of the scans as they were read and split, so it changes with the files and with the reader.
    pub checksum: String,
    /// Each file's name and SHA-256.
    pub files: Vec<(String, String)>,
}

impl Split {
    /// The training and the test scans, as they were read.
    pub fn as_read(&self) -> [&Survey; 2] {
        self.unlifted.as_ref().map_or([&self.train, &self.test], <[_; 2]>::each_ref)
    }
}

type Loaded = Arc<(Survey, Vec<(String, String)>)>;

/// Reads each file once, however many series use it.
pub(crate) struct Loader<'a> {
    library: &'a Library,
    events: &'a dyn Fn(Event),
    loaded: HashMap<String, Loaded>,
    splits: HashMap<String, Arc<Split>>,
}

impl<'a> Loader<'a> {
    pub fn new(library: &'a Library, events: &'a dyn Fn(Event)) -> Self {
        Self { library, events, loaded: HashMap::new(), splits: HashMap::new() }
    }

    pub fn split(&mut self, data: &Data, seed: u64) -> Result<Arc<Split>, Error> {
        let key = format!("{data:?} {:?}", data.split.is_drawn().then_some(seed));
        if let Some(split) = self.splits.get(&key) {
            return Ok(split.clone());
        }
        let [building, floor, unsurveyed] =
            [&data.building, &data.floor, &data.unsurveyed].map(|value| label(value.as_ref()));
        let chosen = |_, Record { level, .. }: &Record| {
            (building.is_none() || level.building == building)
                && (floor.is_none() || level.floor == floor)
        };
        let (all, mut files) = self
            .load(data, Part::Train)
            .map(|loaded| (loaded.0.filter(chosen), loaded.1.clone()))?;
        let lacking =
            |what: &str| Error::in_file(data.describe(), format!("this split needs {what}"));
        let (mut train, mut test) = match data.split {
            SplitBy::Random => split::at_random(&all, data.test_share, seed),
            SplitBy::Places => split::by_place(&all, data.test_share, seed),
            SplitBy::Walks => split::by_walk(&all, data.test_share, seed).ok_or_else(|| {
                lacking(
                    "two walks: a `walk` column, or scans with times that were taken on the move",
                )
            })?,
            SplitBy::Devices => split::by_device(&all, data.test_share, seed)
                .ok_or_else(|| lacking("two named devices"))?,
            SplitBy::Time => split::by_time(&all, data.test_share)
                .ok_or_else(|| lacking("a time for every scan, and two that differ"))?,
            SplitBy::Official => {
                let official = self.load(data, Part::Test)?;
                files.extend(official.1.clone());
                let test = official.0.clone().aligned_with(&all)?.filter(chosen);
                (all, test)
            }
        };
        if unsurveyed.is_some() {
            train.records.retain(|record| record.level.building != unsurveyed);
            test.records.retain(|record| record.level.building == unsurveyed);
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
        let lift = train.lift();
        let unlifted = (lift != 0.0).then(|| [train.clone(), test.clone()]);
        let train = train.lifted(lift);
        let test = test.lifted(lift);
        let mut sums = Vec::from([&train, &test].map(checksum));
        let mut everyday = None;
        if let Some(path) = &data.everyday {
            let mut scans =
                ingest::read_mixed(&Source::File(path.clone()), &data.options()?)?.recording;
            scans.observations.iter_mut().for_each(|heard| heard.scan = heard.scan.lifted(lift));
            files.push(named_checksum(path)?);
            sums.extend(files.last().map(|file| file.1.clone()));
            everyday = Some(scans);
        }
        let checksum = store::sha256(sums);
        Ok(self
            .splits
            .entry(key)
            .or_insert(Arc::new(Split { train, test, unlifted, everyday, checksum, files }))
            .clone())
    }

    fn load(&mut self, data: &Data, part: Part) -> Result<Loaded, Error> {
        let paths = if part == Part::Train { &data.files } else { &data.test_files };
        let set = data.set.as_deref().filter(|_| paths.is_empty());
        let key = format!("{set:?} {paths:?} {part:?} {:?} {:?}", data.reading, data.simulation);
        if let Some(loaded) = self.loaded.get(&key) {
            return Ok(loaded.clone());
        }
        let mut loaded = match set {
            Some(SIMULATED) => (simulate(data.simulation, part), Vec::new()),
            Some(set) => {
                let manifest = Manifest::named(set)?;
                let files = manifest
                    .files(part)
                    .map(|file| (file.file.clone(), file.sha256.clone()))
                    .collect();
                (self.library.read(&manifest, part)?.into_survey()?, files)
            }
            None => self.read_files(paths, &data.options()?)?,
        };
        name_scans(&mut loaded.0);
        Ok(self.loaded.entry(key).or_insert(Arc::new(loaded)).clone())
    }

    fn read_files(
        &self,
        paths: &[PathBuf],
        options: &Options,
    ) -> Result<(Survey, Vec<(String, String)>), Error> {
        let for_toml = |error: ingest::Error| error.to(ingest::Audience::ALL_KEYWORDS);
        let read = |path: &PathBuf| {
            let table = ingest::read(&Source::File(path.clone()), options).map_err(for_toml)?;
            for note in &table.notes {
                (self.events)(Event::Note(format!("note: {}: {note}", table.name)));
            }
            Ok::<_, ingest::Error>(table)
        };
        let all =
            paths[1..].iter().try_fold(read(&paths[0])?, |all, path| all.join(read(path)?))?;
        let survey = all.into_survey().map_err(for_toml)?;
        for finding in locator::upkeep::audit(&survey) {
            if finding.is_fatal() {
                return Err(Error::in_file(&paths[0], finding));
            }
        }
        Ok((
            survey,
            paths
                .iter()
                .chain(&options.positions)
                .map(|path| named_checksum(path))
                .collect::<Result<_, Error>>()?,
        ))
    }
}

/// Scans keep the names that their source gives them. If it gives none, or one twice, they are numbered in its order.
fn name_scans(survey: &mut Survey) {
    if !survey.names_each_scan() {
        for (number, record) in (1..).zip(&mut survey.records) {
            record.scan.tags.id = Some(format!("{number}").into());
        }
    }
}

fn named_checksum(path: &Path) -> Result<(String, String), Error> {
    let sum = store::sha256_of_file(path).map_err(|error| Error::in_file(path, error))?;
    Ok((path.file_name().unwrap_or_default().display().to_string(), sum))
}

fn simulate(Simulated { walks, addresses, turnover }: Simulated, part: Part) -> Survey {
    let (share, seed, turnover) = if part == Part::Train { (1, 1, 0.0) } else { (5, 2, turnover) };
    let building = Simulation {
        spacing: 6.0,
        addresses: addresses.unwrap_or(1),
        turnover,
        ..Simulation::grown(2.0)
    };
    let scans = building.floors * SIMULATED_PER_FLOOR / share;
    if walks { building.walks(scans, seed) } else { building.survey(scans, seed) }
}

fn checksum(survey: &Survey) -> String {
    let bytes = |Record { scan, position, level, .. }: &Record| {
        let readings =
            scan.key().into_iter().flat_map(|(ap, dbm)| [ap, dbm]).flat_map(u32::to_le_bytes);
        format!("{position:?} {level:?} {:?} {}", scan.tags, scan.readings().len())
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
