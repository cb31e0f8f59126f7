//! The model file. `docs/model-file.md` describes it.

use std::io::Read;
use std::path::Path;

use runtime::{KIND, PackedSurvey, ROOMS_APART, Runtime};
use store::Archive;
use survey::Plan;

use crate::{Error, Model, Settings, migration};

/// What the entries of a healed model's original survey begin with.
const ORIGINAL: &str = "original.scans";
/// Bytes that no app minds downloading.
const SMALL_EXPORT: usize = 1_500_000;
/// Over ten times the model of 200,000 scans.
const LARGEST: u64 = 2 << 30;

impl Model {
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
        archive.put_json("report", &self.report);
        self.runtime.save(&self.packed, &mut archive);
        if let Some(original) = &self.original {
            original.save(ORIGINAL, &mut archive);
        }
        if let Some(rooms) = &self.rooms {
            archive.put(ROOMS_APART, &rooms.to_bytes()?);
        }
        archive.put_json("plans", &self.plans);
        for (number, plan) in self.plans.iter().enumerate() {
            archive.put(&format!("plans.{number}"), &plan.picture);
        }
        if !self.report.is_export {
            return Ok(archive.to_bytes(KIND));
        }
        // Weights hardly shrink and are slow to unpack, so only a large export compresses those too.
        let quick = archive.to_small_bytes(KIND, 0.75);
        Ok(if quick.len() <= SMALL_EXPORT { quick } else { archive.to_small_bytes(KIND, 1.0) })
    }

    /// Opens the content of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(bytes)
    }

    fn read(file: impl Read) -> Result<Self, Error> {
        let (model, mut archive) = Self::read_alone(file)?;
        if !archive.has(ROOMS_APART) {
            return Ok(model);
        }
        Ok(model.with_rooms(Self::read_alone(&archive.take(ROOMS_APART)?[..])?.0))
    }

    /// Also gives what is left of the archive.
    fn read_alone(file: impl Read) -> Result<(Self, Archive), Error> {
        let (mut archive, format) = Archive::read(file, KIND)?;
        let mut settings: Settings = archive.get_json("settings")?;
        settings.validate()?;
        migration::upgrade(format, &mut settings, &mut archive)?;
        let (runtime, packed) = Runtime::load(&mut archive)?;
        let mut model = Self::new(runtime, packed, settings, archive.get_json("report")?);
        if archive.has(&format!("{ORIGINAL}.rooms")) {
            model.original = Some(PackedSurvey::load(ORIGINAL, &mut archive)?.into());
        }
        model.plans = load_plans(&mut archive)?;
        model.format = format;
        Ok((model, archive))
    }
}

fn load_plans(archive: &mut Archive) -> Result<Vec<Plan>, store::Error> {
    let plans: Vec<Plan> = archive.get_json("plans")?;
    let load = |(number, Plan { level, world, .. })| {
        let picture = archive.take(&format!("plans.{number}"))?;
        Plan::new(level, picture.into(), world)
            .map_err(|error| store::Error::Corrupt(error.to_string()))
    };
    plans.into_iter().enumerate().map(load).collect()
}

fn check_size(bytes: u64) -> std::io::Result<()> {
    match bytes {
        ..=LARGEST => Ok(()),
        _ => Err(std::io::Error::other("larger than 2 GB, which is the limit for a model")),
    }
}
