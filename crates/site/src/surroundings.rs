//! A site's floor plans, anchors and left-out transmitters, and the files that hold them.

use std::{fs, io};

use serde::{Deserialize, Serialize};
use survey::{Level, Plan, Point};

use crate::folder::Folder;
use crate::names::is_same;

pub(crate) const FILE: &str = "site.json";

/// A point of a floor, and where it is on the Earth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[allow(missing_docs, reason = "each is the key of a request")]
pub struct FloorAnchor {
    pub x: f64,
    pub y: f64,
    pub lat: f64,
    pub lon: f64,
    #[serde(default, deserialize_with = "crate::visit::text")]
    pub floor: Option<String>,
}

impl FloorAnchor {
    pub(crate) fn point(&self) -> Point {
        Point::new(self.x, self.y)
    }
}

/// A picture, and its placement in the site's metres.
#[derive(Clone, PartialEq)]
pub(crate) struct Floor {
    pub plan: Plan,
    /// Floors that have been lined up with each other share this number, and move together.
    pub group: u64,
    /// The picture's file, until the placement changes.
    pub file: Option<String>,
}

impl Floor {
    pub fn name(&self) -> Option<&str> {
        self.plan.level.floor.as_deref()
    }

    /// Pictures of one size at one scale are taken to be sheets of one drawing.
    pub fn is_lined_up_with(&self, other: &Self) -> bool {
        self.group == other.group || lies_alike(&self.plan, &other.plan)
    }
}

pub(crate) fn lies_alike(a: &Plan, b: &Plan) -> bool {
    (a.world, a.size) == (b.world, b.size)
}

/// The floors are [`Floor`]s in memory, and [`Entry`]s on the disk.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound(deserialize = "F: Deserialize<'de>"))]
pub(crate) struct Surroundings<F = Floor> {
    #[serde(default = "Vec::new")]
    pub plans: Vec<F>,
    #[serde(default)]
    pub anchors: Vec<FloorAnchor>,
    /// Transmitters that no model learns from.
    #[serde(default)]
    pub left_out: Vec<String>,
    /// Whether a floor needs lining up to get degrees. Folders of format 2 do not say so, and their anchors hold for
    /// all floors until a plan changes.
    #[serde(default)]
    pub needs_lining_up: bool,
    /// Until a plan has been removed, a site without any goes by those that its model has brought.
    #[serde(default)]
    pub has_removed_a_plan: bool,
}

/// A picture in the folder, which has its world file beside it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    floor: Option<String>,
    picture: String,
    group: Option<u64>,
}

impl<F> Surroundings<F> {
    fn with<G>(&self, plans: Vec<G>) -> Surroundings<G> {
        let Self { anchors, left_out, needs_lining_up, has_removed_a_plan, .. } = self;
        Surroundings {
            plans,
            anchors: anchors.clone(),
            left_out: left_out.clone(),
            needs_lining_up: *needs_lining_up,
            has_removed_a_plan: *has_removed_a_plan,
        }
    }
}

fn world_file(picture: &str) -> String {
    picture.replace(".png", ".pgw").replace(".jpg", ".jgw")
}

impl Surroundings<Entry> {
    pub fn read(folder: &Folder) -> io::Result<Self> {
        let bytes = folder.read(FILE)?.unwrap_or(br#"{"needs_lining_up": true}"#.into());
        serde_json::from_slice(&bytes).map_err(|error| io::Error::other(format!("{FILE}: {error}")))
    }

    pub fn load(&self, folder: &Folder) -> io::Result<Surroundings> {
        let plan = |entry: &Entry| -> Result<Plan, Box<dyn std::error::Error>> {
            let world =
                Plan::parse_world(&fs::read_to_string(folder.path(&world_file(&entry.picture)))?)?;
            let level =
                Level { building: None, floor: entry.floor.as_deref().and_then(survey::label) };
            Ok(Plan::new(level, fs::read(folder.path(&entry.picture))?.into(), world)?)
        };
        let floor = |(number, entry): (u64, &Entry)| {
            let plan = plan(entry)
                .map_err(|error| io::Error::other(format!("{}: {error}", entry.picture)))?;
            Ok(Floor {
                plan,
                group: entry.group.unwrap_or(number),
                file: Some(entry.picture.clone()),
            })
        };
        Ok(self.with((0..).zip(&self.plans).map(floor).collect::<io::Result<_>>()?))
    }

    /// The pictures and world files that it names and that we have written.
    pub fn files(&self) -> impl Iterator<Item = String> {
        let ours = self.plans.iter().filter(|entry| entry.picture.starts_with("plan-"));
        ours.flat_map(|entry| [entry.picture.clone(), world_file(&entry.picture)])
    }
}

impl Surroundings {
    /// Writes the files of the plans that have none. Their names follow from the content, so nothing that a client
    /// sends becomes a path, and the old files stay whole for an undo.
    pub fn store(&mut self, folder: &Folder) -> io::Result<Surroundings<Entry>> {
        let mut entries = Vec::new();
        for floor in &mut self.plans {
            let Plan { picture, world, .. } = &floor.plan;
            if floor.file.is_none() {
                let world = world.map(|value| format!("{value}\n")).concat();
                let ending = if floor.plan.media_type() == "image/png" { "png" } else { "jpg" };
                let name =
                    format!("plan-{:.12}.{ending}", store::sha256([picture, world.as_bytes()]));
                folder.write(&name, picture)?;
                folder.write(&world_file(&name), world.as_bytes())?;
                floor.file = Some(name);
            }
            let picture = floor.file.clone().unwrap_or_default();
            entries.push(Entry {
                floor: floor.name().map(Into::into),
                picture,
                group: Some(floor.group),
            });
        }
        Ok(self.with(entries))
    }

    /// The number of the plan that is called so.
    pub fn named(&self, floor: Option<&str>) -> Option<usize> {
        self.plans.iter().position(|other| is_same(other.name(), floor))
    }

    /// The `anchors`, of which those that name no floor are on the first plan.
    pub fn on_floors(&self, mut anchors: Vec<FloorAnchor>) -> Vec<FloorAnchor> {
        for anchor in
            anchors.iter_mut().filter(|anchor| anchor.floor.is_none() && self.named(None).is_none())
        {
            anchor.floor = self.plans.first().and_then(|first| first.name().map(Into::into));
        }
        anchors
    }

    /// The number of the plan that a point of this `floor` lies on. An unnamed plan is for all floors.
    pub fn under(&self, floor: Option<&str>) -> Option<usize> {
        self.named(floor).or_else(|| self.named(None))
    }
}
