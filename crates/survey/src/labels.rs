//! What the parts of a site are called.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The name of a floor, a building, a room or a device, where the survey gives one.
pub type Label = Option<Arc<str>>;

/// One floor of one building.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[Option<String>; 2]", into = "[Option<String>; 2]")]
pub struct Level {
    /// The building.
    pub building: Label,
    /// The floor.
    pub floor: Label,
}

impl Level {
    /// Building by building, and from the lowest floor up.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let order = |a: &Label, b: &Label| {
            let number = |l: &Label| l.as_ref().and_then(|l| l.parse().ok()).unwrap_or(f64::MAX);
            number(a).total_cmp(&number(b)).then_with(|| a.cmp(b))
        };
        order(&self.building, &other.building).then(order(&self.floor, &other.floor))
    }
}

impl From<[Option<String>; 2]> for Level {
    fn from([building, floor]: [Option<String>; 2]) -> Self {
        Self { building: building.map(Into::into), floor: floor.map(Into::into) }
    }
}

impl From<Level> for [Option<String>; 2] {
    fn from(Level { building, floor }: Level) -> Self {
        [building, floor].map(|label| label.as_deref().map(Into::into))
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.building, &self.floor) {
            (Some(building), Some(floor)) => write!(f, "building {building}, floor {floor}"),
            (Some(building), None) => write!(f, "building {building}"),
            (None, Some(floor)) => write!(f, "floor {floor}"),
            (None, None) => write!(f, "unnamed floor"),
        }
    }
}

/// The part of a site that a method gives one probability: a floor where the survey has positions, and a
/// room where it has none. Two floors may each have a hall, so a room is always one of some level.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// The building and floor.
    pub level: Level,
    /// The room, unless the cell is a whole floor.
    pub room: Label,
}

impl From<Level> for Cell {
    fn from(level: Level) -> Self {
        Self { level, room: None }
    }
}
