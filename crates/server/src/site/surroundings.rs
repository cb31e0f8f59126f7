//! A site's floor plans and its place on Earth.

use std::io::{self, ErrorKind};
use std::path::Path;

use locator::Model;
use serde::{Deserialize, Serialize};
use survey::{Anchor, Frame, Level, Plan};

use super::SiteFolder;
use crate::failure::Failure;
use crate::locked;

const FILE: &str = "site.json";
const MOST_PLANS: usize = 200;
const MOST_PLAN_BYTES: usize = 256 << 20;
const MOST_ANCHORS: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Surroundings {
    plans: Vec<Entry>,
    anchors: Vec<Anchor>,
    #[serde(skip)]
    loaded: Vec<Plan>,
}

/// A picture in the folder, which has its world file beside it.
#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    floor: Option<String>,
    picture: String,
}

fn world_file(picture: &str) -> String {
    picture.replace(".png", ".pgw").replace(".jpg", ".jgw")
}

impl Surroundings {
    pub fn load(folder: &Path) -> io::Result<Self> {
        let mut own: Self = match std::fs::read(folder.join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self::default(),
            bytes => serde_json::from_slice(&bytes?)
                .map_err(|error| io::Error::other(format!("{FILE}: {error}")))?,
        };
        let load = |Entry { floor, picture }: &Entry| {
            let read = || -> Result<Plan, Box<dyn std::error::Error>> {
                let world =
                    Plan::parse_world(&std::fs::read_to_string(folder.join(world_file(picture)))?)?;
                let level =
                    Level { building: None, floor: floor.as_deref().and_then(survey::label) };
                Ok(Plan::new(level, std::fs::read(folder.join(picture))?.into(), world)?)
            };
            read().map_err(|error| io::Error::other(format!("{picture}: {error}")))
        };
        own.loaded = own.plans.iter().map(load).collect::<io::Result<_>>()?;
        Ok(own)
    }
}

impl SiteFolder {
    pub fn plans(&self) -> Vec<Plan> {
        locked(&self.surroundings).loaded.clone()
    }

    pub fn anchors(&self) -> Vec<Anchor> {
        locked(&self.surroundings).anchors.clone()
    }

    /// The `model` with the site's plans and anchors, where it has any, in the place of its own.
    pub fn with_plans_and_anchors(&self, model: Model) -> Result<Model, Failure> {
        let (mut plans, anchors) = (self.plans(), self.anchors());
        let others: Vec<Plan> = model
            .plans()
            .iter()
            .filter(|own| plans.iter().all(|plan| plan.level != own.level))
            .cloned()
            .collect();
        plans.extend(others);
        let model = model.with_plans(plans);
        Ok(if anchors.is_empty() { model } else { model.anchored(&anchors)? })
    }

    /// Adds a plan, or replaces that of its floor.
    pub(super) fn set_plan(&self, plan: Plan) -> Result<(), Failure> {
        let is_tapped = locked(&self.visits)
            .all
            .iter()
            .any(|visit| visit.x.is_some() && visit.level().floor == plan.level.floor);
        let mut own = locked(&self.surroundings);
        let (mut new, old) =
            (own.clone(), own.loaded.iter().position(|other| other.level == plan.level));
        if is_tapped
            && old.is_none_or(|old| {
                (own.loaded[old].world, own.loaded[old].size) != (plan.world, plan.size)
            })
        {
            return Err(Failure::conflict(
                "This floor has places, which would lie wrongly on another plan or scale. Undo them first, or name another floor",
            ));
        }
        let replaced = old.map(|old| (new.loaded.remove(old), new.plans.remove(old)).1.picture);
        if new.plans.len() >= MOST_PLANS
            || new.loaded.iter().chain([&plan]).map(|plan| plan.picture.len()).sum::<usize>()
                > MOST_PLAN_BYTES
        {
            return Err(Failure::too_large(MOST_PLANS, "plans, or 256 MB of them"));
        }
        // The name follows from the content, so nothing that a client sends becomes a path, and the old files
        // stay whole until the list names the new ones.
        let (floor, world) = (
            plan.level.floor.as_deref().map(String::from),
            plan.world.map(|value| format!("{value}\n")).concat(),
        );
        let checksum = store::sha256([
            &plan.picture,
            world.as_bytes(),
            floor.as_deref().unwrap_or_default().as_bytes(),
        ]);
        let picture = format!(
            "plan-{}.{}",
            &checksum[..12],
            if plan.media_type() == "image/png" { "png" } else { "jpg" }
        );
        self.write(&picture, &plan.picture)?;
        self.write(&world_file(&picture), world.as_bytes())?;
        let replaced = replaced.filter(|old| *old != picture && old.starts_with("plan-"));
        new.plans.push(Entry { floor, picture });
        new.loaded.push(plan);
        self.save(&mut own, new)?;
        replaced
            .into_iter()
            .flat_map(|old| [world_file(&old), old])
            .for_each(|name| _ = std::fs::remove_file(self.path(&name)));
        Ok(())
    }

    pub(super) fn set_anchors(&self, anchors: Vec<Anchor>) -> Result<(), Failure> {
        if anchors.len() > MOST_ANCHORS {
            return Err(Failure::too_large(MOST_ANCHORS, "anchors"));
        }
        if !anchors.is_empty() {
            Frame::anchored(&anchors).map_err(Failure::malformed)?;
        }
        let mut own = locked(&self.surroundings);
        let new = Surroundings { anchors, ..own.clone() };
        Ok(self.save(&mut own, new)?)
    }

    fn save(&self, own: &mut Surroundings, new: Surroundings) -> io::Result<()> {
        self.write(FILE, &serde_json::to_vec_pretty(&new)?)?;
        *own = new;
        self.has_changed();
        Ok(())
    }
}
