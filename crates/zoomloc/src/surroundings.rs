//! `--plan` and `--anchor`.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use survey::{Anchor, Frame, LatLon, Level, Plan, Point, Survey};

use terminal::console::wrong_call;

/// A pixel that is smaller than this is a part of a degree.
const DEGREES_BELOW: f64 = 1e-4;

#[derive(clap::Args)]
pub struct Surroundings {
    /// A floor plan: a PNG or JPEG with its world file (.pgw, .jgw) beside it. FLOOR may be BUILDING/FLOOR
    #[arg(long = "plan", value_name = "[FLOOR=]IMAGE", allow_hyphen_values = true)]
    plans: Vec<String>,
    /// A point of the survey and where it is on Earth. Two or more put the site there; x and y stay as they are
    #[arg(long = "anchor", value_name = "X,Y=LAT,LON", allow_hyphen_values = true, value_parser = anchor)]
    pub anchors: Vec<Anchor>,
}

fn anchor(text: &str) -> Result<Anchor, &'static str> {
    let numbers: Option<Vec<f64>> =
        text.split([',', '=']).map(|number| number.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, lat, lon]) => Ok(Anchor { x, y, lat, lon }),
        _ => Err("expected four numbers, such as 0,0=52.5163,13.3777"),
    }
}

/// The floor, if one is named, and the picture. A file's own name may hold a `=`.
fn parts(argument: &str) -> (Option<&str>, &Path) {
    let named = argument.split_once('=').filter(|_| !Path::new(argument).is_file());
    named.map_or((None, Path::new(argument)), |(floor, path)| (Some(floor), Path::new(path)))
}

impl Surroundings {
    /// The pictures.
    pub fn files(&self) -> Vec<PathBuf> {
        self.plans.iter().map(|argument| parts(argument).1.into()).collect()
    }

    /// Checks the anchors against a `survey`, and reads its plans.
    pub fn plans(&self, survey: &Survey) -> Result<Vec<Plan>> {
        if !survey.has_positions() && self.plans.len() + self.anchors.len() > 0 {
            return Err(wrong_call("--plan and --anchor need a survey with positions"));
        }
        if !self.anchors.is_empty() {
            ensure!(
                survey.frame == Frame::Plane,
                "the survey is on the Earth already, and needs no --anchor"
            );
            Frame::anchored(&self.anchors).map_err(wrong_call)?;
        }
        let mut plans: Vec<Plan> = Vec::new();
        for (floor, path) in self.plans.iter().map(|argument| parts(argument)) {
            let plan = read(path, level(floor, &survey.levels())?, survey)
                .with_context(|| path.display().to_string())?;
            if plans.iter().any(|other| other.level == plan.level) {
                return Err(wrong_call(format!("{} has two plans", plan.level)));
            }
            plans.push(plan);
        }
        Ok(plans)
    }
}

/// The survey's own spelling of the floor that is called `name`.
fn level(name: Option<&str>, levels: &[Level]) -> Result<Level> {
    let is_same = |label: &survey::Label, name: &str| {
        label.as_deref().map(str::to_lowercase)
            == survey::label(&name.to_lowercase()).as_deref().map(Into::into)
    };
    let named = |level: &Level| match name {
        None => (levels.len() == 1).then(|| level.clone()),
        Some(name) if is_same(&level.floor, name) => {
            Some(Level { building: None, ..level.clone() })
        }
        Some(name) => name
            .split_once('/')
            .filter(|(building, floor)| {
                is_same(&level.building, building) && is_same(&level.floor, floor)
            })
            .map(|_| level.clone()),
    };
    levels.iter().find_map(named).ok_or_else(|| {
        let floors: Vec<String> = levels.iter().take(12).map(Level::to_string).collect();
        wrong_call(format!(
            "a plan needs one of the survey's floors, as in `--plan 2=second.png`\n  It has: {}.",
            floors.join("; ")
        ))
    })
}

fn read(path: &Path, level: Level, survey: &Survey) -> Result<Plan> {
    let mut picture = Vec::new();
    std::fs::File::open(path)?.take(Plan::LARGEST as u64 + 1).read_to_end(&mut picture)?;
    ensure!(picture.len() <= Plan::LARGEST, survey::NotAPlan::TooLarge);
    let endings = ["pgw", "jgw", "pngw", "jpgw", "jpegw", "wld"]
        .into_iter()
        .flat_map(|ending| [ending.into(), ending.to_uppercase()]);
    let Some(world) =
        endings.map(|ending| path.with_extension(ending)).find(|world| world.is_file())
    else {
        bail!(
            "it has no world file\n  Put a .pgw or .jgw of the same name beside it. `zoomloc serve --site` can scale a plan without one."
        );
    };
    let mut plan =
        Plan::new(level, picture.into(), Plan::parse_world(&std::fs::read_to_string(world)?)?)?;
    if plan.world[..4].iter().all(|step| step.abs() < DEGREES_BELOW) {
        let project = |(column, row)| {
            survey
                .frame
                .project(LatLon { lat: plan.point(column, row).y, lon: plan.point(column, row).x })
        };
        // A projection is rounded, so the steps are measured over many pixels.
        if let [Some(first), Some(right), Some(below)] =
            [(0.5, 0.5), (1000.5, 0.5), (0.5, 1000.5)].map(project)
        {
            let [[a, d], [b, e]] =
                [right, below].map(|at: Point| [(at.x - first.x) / 1e3, (at.y - first.y) / 1e3]);
            plan.world = [a, d, b, e, first.x, first.y];
        }
    }
    let bounds = plan.bounds();
    let mut here = survey.records.iter().filter(|record| plan.shows(&record.level));
    ensure!(
        here.any(|record| bounds.is_some_and(|bounds| bounds.distance(record.position) == 0.0)),
        "no surveyed place lies on it\n  Its world file must be in the survey's coordinates."
    );
    Ok(plan)
}
