//! The model file. `docs/model-file.md` describes it.

use std::io::Read;
use std::path::Path;

use store::Archive;
use survey::Frame;

use crate::calibration::Calibration;
use crate::model::Engine;
use crate::predictor::Predictor;
use crate::rooms::Classifier;
use crate::stored_survey::StoredSurvey;
use crate::surroundings::{load_plans, save_plans};
use crate::{Error, Model, Settings, format_1};

const KIND: &str = "model";
/// What the entries of a healed model's original survey begin with.
const ORIGINAL: &str = "original.";
/// Over ten times the model of 200,000 scans.
const LARGEST: u64 = 2 << 30;

impl Model {
    /// The same model, which [`Self::save`] makes no more readable than any of these files. A model reveals
    /// its survey.
    pub fn as_private_as(self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { readers: self.readers.clone().and(files), ..self }
    }

    /// Replaces the file at `path` in one step.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let bytes = self.to_bytes()?;
        check_size(bytes.len() as u64)
            .and_then(|()| store::replace_for(path, &self.readers, &bytes))
            .map_err(|error| Error::Io { path: path.into(), error })
    }

    /// Opens a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let io = |error| Error::Io { path: path.into(), error };
        let file = std::fs::File::open(path).map_err(io)?;
        file.metadata().and_then(|metadata| check_size(metadata.len())).map_err(io)?;
        // A device or a pipe may never end.
        Self::read(file.take(LARGEST)).map(|model| model.as_private_as([path])).map_err(|error| {
            match error {
                Error::Stored(store::Error::Io(error)) => io(error),
                error => Error::InFile { path: path.into(), error: error.into() },
            }
        })
    }

    /// The content of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut archive = Archive::default();
        archive.put_json("settings", &self.settings.to_json());
        self.stored.save(&mut archive, "");
        self.original.iter().for_each(|original| original.save(&mut archive, ORIGINAL));
        save_plans(&self.plans, &mut archive);
        match &self.engine {
            Engine::Points { predictor, calibration, .. } => {
                archive.put_json("calibration", calibration);
                predictor.save(&mut archive)?;
            }
            Engine::Rooms(classifier) => classifier.save(&mut archive)?,
        }
        Ok(archive.to_bytes(KIND))
    }

    /// Opens the content of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(bytes)
    }

    fn read(file: impl Read) -> Result<Self, Error> {
        let (mut archive, format) = Archive::read(file, KIND)?;
        let settings: Settings = archive.get_json("settings")?;
        settings.validate()?;
        if format == 1 {
            return Ok(Self { format, ..format_1::convert(settings, &mut archive)? });
        }
        let stored = StoredSurvey::load(&mut archive, "")?;
        let original = stored
            .header
            .is_healed
            .then(|| StoredSurvey::load(&mut archive, ORIGINAL))
            .transpose()?;
        store::Error::unless(original.as_ref().is_none_or(|own| own.is_like(&stored)), "survey")?;
        let plans = load_plans(&mut archive)?;
        let survey = || stored.unpack().lifted(stored.lift());
        if stored.header.frame == Frame::Rooms {
            let engine = Engine::Rooms(Classifier::load(&settings, &survey(), &archive)?.into());
            return Ok(Self { original, plans, ..Self::new(settings, stored, engine) });
        }
        let calibration: Calibration = archive.get_json("calibration")?;
        store::Error::unless(calibration.is_sound(), "calibration")?;
        let predictor = Predictor::load(&settings, survey, &mut archive)?;
        Ok(Self { original, plans, ..Self::of_points(settings, stored, predictor, calibration) })
    }
}

fn check_size(bytes: u64) -> std::io::Result<()> {
    match bytes {
        ..=LARGEST => Ok(()),
        _ => Err(std::io::Error::other("larger than 2 GB, which is the limit for a model")),
    }
}
