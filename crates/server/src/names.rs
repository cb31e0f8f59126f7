//! The names of devices, walks, floors and rooms in a request.

use serde_json::Value;

use crate::failure::Failure;

/// Bytes in a name that the server may have to remember.
pub(crate) const LONGEST_NAME: usize = 256;

/// The name under a `key`, which may be a number. One that is blank is none.
pub(crate) fn name(value: Option<&Value>, key: &str) -> Result<Option<String>, Failure> {
    let text = match value {
        None | Some(Value::Null) => return Ok(None),
        Some(Value::String(text)) => text.trim().to_owned(),
        Some(Value::Number(number)) => number.to_string(),
        Some(_) => return Err(Failure::malformed(format!("`{key}` must be text or a number"))),
    };
    if text.len() > LONGEST_NAME {
        return Err(Failure::too_large(LONGEST_NAME, &format!("bytes in `{key}`")));
    } else if text.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER) {
        return Err(Failure::malformed(format!("`{key}` has a character that cannot be shown")));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

/// As [`name`], for a floor or a room that is to be stored in a survey.
pub(crate) fn label(value: Option<&Value>, key: &str) -> Result<Option<String>, Failure> {
    match name(value, key)? {
        Some(name) if survey::is_absent(&name) => {
            Err(Failure::malformed(format!("A survey reads `{name}` as no name. Choose another")))
        }
        name => Ok(name),
    }
}
