//! The model file. `docs/model-file.md` describes it.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use store::Archive;
use survey::{Frame, Level, Point, Record, Survey, Tags};

use crate::calibration::Calibration;
use crate::estimator::Estimator;
use crate::{Error, Model, Settings};

const KIND: &str = "model";
/// Over ten times the model of 200,000 scans.
const LARGEST: u64 = 2 << 30;

/// A building, a floor and a room.
type Labels = [Option<String>; 3];

#[derive(Serialize, Deserialize)]
struct Header {
    access_points: Vec<String>,
    frame: Frame,
    labels: Vec<Labels>,
}

impl Model {
    /// Replaces the file at `path` in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let bytes = self.to_bytes()?;
        check_size(bytes.len() as u64)
            .and_then(|()| store::replace(path, &bytes))
            .map_err(|error| Error::Io { path: path.into(), error })
    }

    /// Opens a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || {
            let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            check_size(file.metadata()?.len())?;
            // A device or a pipe may never end, so its start must look right before more is read.
            (&file).take(16).read_to_end(&mut bytes)?;
            if Archive::may_begin_with(&bytes) {
                file.take(LARGEST).read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        let bytes = read().map_err(|error| Error::Io { path: path.into(), error })?;
        Self::from_bytes(&bytes)
            .map_err(|error| Error::InFile { path: path.into(), error: error.into() })
    }

    /// The content of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut archive = Archive::default();
        let Settings { method, seed, missing, .. } = self.settings;
        let own = self.settings.of(method);
        archive.put_json(
            "settings",
            &serde_json::json!({ "method": method, "seed": seed, "missing": missing, method.name(): own }),
        );
        archive.put_json("calibration", &self.calibration);
        save_survey(&self.survey, &mut archive);
        self.estimator.save(&mut archive)?;
        Ok(archive.to_bytes(KIND))
    }

    /// Opens the content of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let archive = Archive::from_bytes(bytes, KIND)?;
        let settings: Settings = archive.get_json("settings")?;
        settings.validate()?;
        let calibration: Calibration = archive.get_json("calibration")?;
        store::Error::unless(calibration.is_sound(), "calibration")?;
        let survey = load_survey(&archive)?;
        let estimator = Estimator::load(&settings, &survey, &archive)?;
        Ok(Self::new(settings, survey, estimator, calibration))
    }
}

fn check_size(bytes: u64) -> std::io::Result<()> {
    match bytes {
        ..=LARGEST => Ok(()),
        _ => Err(std::io::Error::other("larger than 2 GB, which is the limit for a model")),
    }
}

fn save_survey(survey: &Survey, archive: &mut Archive) {
    let (mut labels, mut numbers) = (Vec::new(), HashMap::new());
    let mut number = |tags: &Tags| {
        let own: Labels = [&tags.level.building, &tags.level.floor, &tags.room]
            .map(|label| label.as_deref().map(Into::into));
        *numbers.entry(own.clone()).or_insert_with(|| {
            labels.push(own);
            labels.len() as u32 - 1
        })
    };
    let records = || survey.records.iter();
    let readings = || records().flat_map(|record| record.scan.readings());
    archive.put("scans.labels", &records().map(|record| number(&record.tags)).collect::<Vec<_>>());
    archive.put(
        "scans.positions",
        &records().flat_map(|record| [record.position.x, record.position.y]).collect::<Vec<_>>(),
    );
    archive.put(
        "scans.readings",
        &records().map(|record| record.scan.readings().len() as u32).collect::<Vec<_>>(),
    );
    archive.put("readings.ap", &readings().map(|reading| reading.ap).collect::<Vec<_>>());
    archive.put("readings.dbm", &readings().map(|reading| reading.dbm).collect::<Vec<_>>());
    archive.put_json(
        "survey",
        &Header {
            access_points: survey.access_points.names().to_vec(),
            frame: survey.frame,
            labels,
        },
    );
}

fn load_survey(archive: &Archive) -> Result<Survey, store::Error> {
    let Header { access_points: names, frame, labels } = archive.get_json("survey")?;
    let access_points: survey::AccessPoints = names.iter().collect();
    let [numbers, counts, aps] =
        ["scans.labels", "scans.readings", "readings.ap"].map(|name| archive.get::<u32>(name));
    let (numbers, counts, aps) = (numbers?, counts?, aps?);
    let (positions, dbm) =
        (archive.get::<f64>("scans.positions")?, archive.get_finite("readings.dbm", aps.len())?);
    let sizes = numbers.len() == counts.len()
        && positions.len() == 2 * counts.len()
        && counts.iter().map(|&count| count as usize).sum::<usize>() == aps.len()
        && access_points.len() == names.len();
    let values = aps.iter().all(|&ap| (ap as usize) < names.len())
        && numbers.iter().all(|&number| (number as usize) < labels.len())
        && positions.iter().all(|coordinate| coordinate.abs() < 1e13);
    store::Error::unless(sizes && values, "survey")?;

    let tags = |labels: Labels| {
        let [building, floor, room] = labels.map(|label| label.map(Into::into));
        Tags { level: Level { building, floor }, room, ..Tags::default() }
    };
    let tags: Vec<Tags> = labels.into_iter().map(tags).collect();
    let mut readings = aps.into_iter().zip(dbm);
    let record = |((count, number), &position): ((u32, u32), &[f64; 2])| Record {
        scan: readings.by_ref().take(count as usize).collect(),
        position: Point::from(position),
        tags: tags[number as usize].clone(),
    };
    let records =
        counts.into_iter().zip(numbers).zip(positions.as_chunks().0).map(record).collect();
    Ok(Survey { access_points, records, frame })
}
