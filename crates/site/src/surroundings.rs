//! A site's floor plans and its place on Earth.

use std::{fs, io};

use serde::{Deserialize, Serialize};
use survey::{Anchor, Frame, Level, Plan};

use crate::Error;
use crate::folder::Folder;

const FILE: &str = "site.json";
const MOST_PLANS: usize = 200;
const MOST_PLAN_BYTES: usize = 256 << 20;
const MOST_ANCHORS: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Surroundings {
    plans: Vec<Entry>,
    pub anchors: Vec<Anchor>,
    /// The plan of each entry.
    #[serde(skip)]
    pub loaded: Vec<Plan>,
}

/// A picture in the folder, which has its world file beside it.
#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    floor: Option<String>,
    picture: String,
}

impl Entry {
    fn world_file(&self) -> String {
        self.picture.replace(".png", ".pgw").replace(".jpg", ".jgw")
    }

    fn load(&self, folder: &Folder) -> Result<Plan, Box<dyn std::error::Error>> {
        let world = Plan::parse_world(&fs::read_to_string(folder.path(&self.world_file()))?)?;
        let level = Level { building: None, floor: self.floor.as_deref().and_then(survey::label) };
        Ok(Plan::new(level, fs::read(folder.path(&self.picture))?.into(), world)?)
    }

    /// Writes the files of a `plan`. Their name follows from the content, so nothing that a client sends becomes
    /// a path, and the old files stay whole until the list names the new ones.
    fn write(folder: &Folder, plan: &Plan) -> io::Result<Self> {
        let floor = plan.level.floor.as_deref();
        let world = plan.world.map(|value| format!("{value}\n")).concat();
        let checksum =
            store::sha256([&plan.picture, world.as_bytes(), floor.unwrap_or_default().as_bytes()]);
        let ending = if plan.media_type() == "image/png" { "png" } else { "jpg" };
        let entry = Self {
            floor: floor.map(Into::into),
            picture: format!("plan-{}.{ending}", &checksum[..12]),
        };
        folder.write(&entry.picture, &plan.picture)?;
        folder.write(&entry.world_file(), world.as_bytes())?;
        Ok(entry)
    }
}

impl Surroundings {
    pub fn load(folder: &Folder) -> io::Result<Self> {
        let Some(bytes) = folder.read(FILE)? else { return Ok(Self::default()) };
        let mut stored: Self = serde_json::from_slice(&bytes)
            .map_err(|error| io::Error::other(format!("{FILE}: {error}")))?;
        for entry in &stored.plans {
            let named = |error| io::Error::other(format!("{}: {error}", entry.picture));
            stored.loaded.push(entry.load(folder).map_err(named)?);
        }
        Ok(stored)
    }

    /// `is_tapped` is whether the floor of the `plan` has places.
    pub fn set_plan(&mut self, folder: &Folder, plan: Plan, is_tapped: bool) -> Result<(), Error> {
        let old = self.loaded.iter().position(|other| other.level == plan.level);
        let lies_alike =
            |old: usize| (self.loaded[old].world, self.loaded[old].size) == (plan.world, plan.size);
        if is_tapped && !old.is_some_and(lies_alike) {
            return Err(Error::Conflict(
                "This floor has places, which would lie wrongly on another plan or scale. Undo them first, or name another floor".into(),
            ));
        }
        let mut new = self.clone();
        let replaced = old.map(|old| {
            new.loaded.remove(old);
            new.plans.remove(old)
        });
        let bytes: usize = new.loaded.iter().chain([&plan]).map(|plan| plan.picture.len()).sum();
        if new.plans.len() >= MOST_PLANS || bytes > MOST_PLAN_BYTES {
            return Err(Error::TooMany(MOST_PLANS, "plans, or 256 MB of them".into()));
        }
        let entry = Entry::write(folder, &plan)?;
        let replaced =
            replaced.filter(|old| old.picture != entry.picture && old.picture.starts_with("plan-"));
        new.plans.push(entry);
        new.loaded.push(plan);
        self.become_stored(folder, new)?;
        for name in replaced.into_iter().flat_map(|old| [old.world_file(), old.picture]) {
            fs::remove_file(folder.path(&name)).ok();
        }
        Ok(())
    }

    pub fn set_anchors(&mut self, folder: &Folder, anchors: Vec<Anchor>) -> Result<(), Error> {
        if anchors.len() > MOST_ANCHORS {
            return Err(Error::TooMany(MOST_ANCHORS, "anchors".into()));
        }
        if !anchors.is_empty() {
            Frame::anchored(&anchors).map_err(|error| Error::Invalid(error.to_string()))?;
        }
        Ok(self.become_stored(folder, Self { anchors, ..self.clone() })?)
    }

    fn become_stored(&mut self, folder: &Folder, new: Self) -> io::Result<()> {
        folder.write(FILE, &serde_json::to_vec_pretty(&new)?)?;
        *self = new;
        Ok(())
    }
}
