//! The readings inside an object: by name, as a list, or spelled out in one text.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Object;
use crate::error::quoted;
use crate::tables::{best_named, parse_number};
use crate::{Error, Role};

pub(super) const FORM: &str =
    r#"Each line is one scan, such as {"readings": {"aa:bb:cc:dd:ee:ff": -61}}."#;
/// find3 keeps its sensors under this key. These two give dBm.
pub(super) const FIND3: &str = "s";
const FIND3_RADIOS: [&str; 2] = ["wifi", "bluetooth"];

/// The bytes of an address without separators, and a strength.
const SHORTEST: usize = 15;
const ADDRESS: &str =
    "(?:[[:xdigit:]]{2}[:-]){5}[[:xdigit:]]{2}|(?-u:\\b)[[:xdigit:]]{12}(?-u:\\b)";

/// An address; and an address, a negative number, or a word, whose hyphen is no minus sign.
static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let token = format!(r"{ADDRESS}|[-−][0-9]{{2,3}}(?:\.[0-9]+)?|[[:alnum:]][[:alnum:]-]*");
    [ADDRESS, &token].map(|text| Regex::new(text).expect("a valid pattern"))
});

/// The addresses in a `text`, each with its dBm, if it has some, and as many of the one as of the other.
pub(crate) fn in_text(text: &str) -> Option<Vec<(&str, f32)>> {
    let [address, token] = &*PATTERNS;
    (text.len() >= SHORTEST && address.is_match(text)).then_some(())?;
    let tokens = token.find_iter(text).map(|found| found.as_str());
    let (strengths, mut addresses): (Vec<&str>, Vec<&str>) =
        tokens.partition(|token| token.starts_with(['-', '−']));
    addresses.retain(|word| address.find(word).is_some_and(|found| found.len() == word.len()));
    let strengths = strengths.into_iter().filter_map(|dbm| Some(parse_number(dbm).ok()?? as f32));
    (!addresses.is_empty() && addresses.len() == strengths.clone().count())
        .then(|| addresses.into_iter().zip(strengths).collect())
}

/// The name and the strength of one member of a list.
fn member(value: &Value) -> Option<(&str, &Value)> {
    let (name, dbm) = match value {
        Value::Array(pair) => (pair.first()?, pair.get(1)?),
        Value::Object(object) => {
            let keys: Vec<&String> = object.keys().collect();
            (&object[best_named(&keys, Role::Ap)?], &object[best_named(&keys, Role::Rssi)?])
        }
        _ => return None,
    };
    Some((name.as_str()?, dbm))
}

/// The keys under which an `object` has readings, such as one for each radio.
pub(super) fn keys(object: &Object) -> Vec<&String> {
    // A list of rows that have places or times of their own is a table.
    let is_row = |first: &Value| {
        let keys: Vec<&String> = first.as_object().into_iter().flat_map(Object::keys).collect();
        [Role::X, Role::Lat, Role::Room, Role::Scan, Role::Receiver]
            .into_iter()
            .any(|role| best_named(&keys, role).is_some())
    };
    let holds_some = |(_, value): &(&String, &Value)| match value {
        Value::Object(named) => {
            named.keys().next().is_some_and(|name| survey::address(name).is_some())
        }
        Value::Array(list) => {
            list.first().is_some_and(|first| member(first).is_some() && !is_row(first))
        }
        Value::String(text) => in_text(text).is_some(),
        _ => false,
    };
    let is_ours = |(key, value): &(&String, &Value)| {
        key.eq_ignore_ascii_case("readings") && !value.get(0).is_some_and(is_row)
            || *key == FIND3 && value.is_object()
    };
    let ours = object.iter().find(is_ours);
    ours.map_or_else(|| object.iter().filter(holds_some).collect(), |ours| vec![ours])
        .into_iter()
        .map(|(key, _)| key)
        .collect()
}

/// The readings under that `key`.
pub(super) fn under<'a>(object: &'a Object, key: &str) -> Result<Vec<(&'a str, f32)>, Error> {
    let named = |named: &'a Object| named.iter().map(|(name, dbm)| (name.as_str(), dbm));
    let unclear =
        || Error::new(format!("{} does not give each address one strength", quoted(key)), FORM);
    let pairs: Vec<(&str, &Value)> = match &object[key] {
        Value::Object(sensors) if key == FIND3 => FIND3_RADIOS
            .iter()
            .filter_map(|&radio| sensors.get(radio)?.as_object())
            .flat_map(named)
            .collect(),
        Value::Object(readings) => named(readings).collect(),
        Value::Array(list) => list.iter().map(member).collect::<Option<_>>().ok_or_else(unclear)?,
        Value::String(text) if text.contains(char::is_numeric) => {
            return in_text(text).ok_or_else(unclear);
        }
        Value::String(_) => Vec::new(),
        _ => return Err(unclear()),
    };
    let reading = |(name, value): (&'a str, &Value)| {
        let number = value.as_f64().or_else(|| parse_number(value.as_str()?).ok()?);
        let wrong = || Error::new(format!("the reading of {} is not a number", quoted(name)), FORM);
        Ok((name, number.ok_or_else(wrong)? as f32))
    };
    pairs.into_iter().filter(|(_, value)| !value.is_null()).map(reading).collect()
}
