//! The names of devices, walks, floors and rooms in a request.

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use survey::Spellings;

use crate::Error;

/// Bytes in a name that may have to be remembered.
pub const LONGEST_NAME: usize = 256;

/// The name under a `key`, which may be a number. One that is blank is none.
pub fn name(value: Option<&Value>, key: &str) -> Result<Option<String>, Error> {
    let text = match value {
        None | Some(Value::Null) => return Ok(None),
        Some(Value::String(text)) => text.trim().to_owned(),
        Some(Value::Number(number)) => number.to_string(),
        Some(_) => return Err(Error::Invalid(format!("`{key}` must be text or a number"))),
    };
    if text.len() > LONGEST_NAME {
        return Err(Error::TooMany(LONGEST_NAME, format!("bytes in `{key}`")));
    } else if text.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER) {
        return Err(Error::Invalid(format!("`{key}` has a character that cannot be shown")));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

/// As [`name`], for a floor or a room that is to be stored in a survey.
pub fn label(value: Option<&Value>, key: &str) -> Result<Option<String>, Error> {
    match name(value, key)? {
        Some(name) if survey::is_absent(&name) => {
            Err(Error::Invalid(format!("A survey reads `{name}` as no name. Choose another")))
        }
        name => Ok(name),
    }
}

/// The name of a floor or a room, as [`label`] reads it.
#[derive(Clone, Debug, Default, utoipa::ToSchema)]
pub struct Name(pub Option<String>);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        label(Some(&Value::deserialize(from)?), "a name")
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}

/// Whether a survey takes two names for one, as it does `Ground` and `ground`, or `1` and `1.0`.
pub(crate) fn is_same(a: Option<&str>, b: Option<&str>) -> bool {
    let mut spellings = Spellings::default();
    let mut first = |name: Option<&str>| spellings.first(survey::label(name?));
    a == b || first(a) == first(b)
}

/// A floor, for a person.
pub(crate) fn floor_in_words(floor: Option<&str>) -> String {
    floor.map_or("the unnamed floor".into(), |name| format!("floor {name}"))
}
