use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use survey::{Level, Point};

/// One device's stay at one place or in one room.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[allow(missing_docs, reason = "each is the key of a survey's line")]
pub struct Visit {
    pub visit: u64,
    pub device: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "text")]
    pub building: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "text")]
    pub floor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "text")]
    pub room: Option<String>,
}

/// Visits by their numbers.
pub(crate) type Visits = BTreeMap<u64, Visit>;

/// Someone who edits the file may write a name as a number.
pub(crate) fn text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    crate::name(Some(&Value::deserialize(from)?), "building`, `floor` or `room")
        .map_err(serde::de::Error::custom)
}

impl Visit {
    /// Where it was tapped.
    pub(crate) fn point(&self) -> Option<Point> {
        Some(Point::new(self.x?, self.y?))
    }

    pub(crate) fn level(&self) -> Level {
        let [building, floor] =
            [&self.building, &self.floor].map(|name| survey::label(name.as_deref()?));
        Level { building, floor }
    }

    /// Its place, for a person.
    pub(crate) fn in_words(&self) -> String {
        match (self.point(), &self.room) {
            (Some(Point { x, y }), _) => format!("the visit at {x:.1}, {y:.1}"),
            (None, room) => format!("the visit to {}", room.as_deref().unwrap_or_default()),
        }
    }
}
