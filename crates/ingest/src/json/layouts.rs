//! What databases and pandas make of a list of objects, turned back into one.

use serde_json::{Value, json};

use super::{Object, readings};
use crate::Role;
use crate::tables::{best_named, is_role};

/// Every row gets a copy of its columns' names, so none may have more bytes than this.
const LONGEST_NAME: usize = 256;

/// Puts a plain value in the place of MongoDB's `{"$date": …}` and Firestore's `{"_seconds": …}`.
pub(super) fn unwrap(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(unwrap),
        Value::Object(object) => {
            object.values_mut().for_each(unwrap);
            let number = |key: &str| object.get(key)?.as_f64();
            let Some((key, first)) = object.iter().next().filter(|_| object.len() <= 2) else {
                return;
            };
            if ["$date", "$number", "$oid"].iter().any(|wrapper| key.starts_with(wrapper)) {
                *value = first.clone();
            } else if let Some((seconds, nanoseconds)) =
                number("_seconds").zip(number("_nanoseconds"))
            {
                *value = (seconds + nanoseconds / 1e9).into();
            }
        }
        _ => {}
    }
}

/// Makes readings of a list of addresses and a list of their strengths, unless other columns are lists too.
pub(super) fn zip_readings(object: &mut Object) -> Option<()> {
    let lists: Vec<&String> =
        object.keys().filter(|key| object[*key].is_array() && is_role(key)).collect();
    let [names, strengths] =
        [Role::Ap, Role::Rssi].map(|role| object[best_named(&lists, role)?].as_array());
    let (names, strengths) =
        names.zip(strengths).filter(|(a, b)| lists.len() == 2 && a.len() == b.len())?;
    let readings = names.iter().zip(strengths).map(|(name, dbm)| json!([name, dbm])).collect();
    object.entry("readings").or_insert(readings);
    Some(())
}

/// The objects that an `object` stands for, if it is a whole table: by rows under a header, by columns, or by ids.
pub(super) fn members(object: &Object) -> Option<Vec<Value>> {
    under_a_header(object).or_else(|| by_column(object)).or_else(|| by_id(object))
}

fn under_a_header(object: &Object) -> Option<Vec<Value>> {
    let header = object.get("columns")?.as_array()?.iter().map(Value::as_str);
    let header = header.map(|name| name.filter(|name| name.len() <= LONGEST_NAME));
    let header: Vec<&str> = header.collect::<Option<_>>()?;
    let row = |row: &Value| Some(header.iter().copied().zip(row.as_array()?.clone()).collect());
    object.get("data")?.as_array()?.iter().map(row).collect()
}

fn by_column<'a>(object: &'a Object) -> Option<Vec<Value>> {
    // Each column is a list, or has its cells under the numbers of their rows.
    let numbers: Vec<&String> =
        object.values().next()?.as_object().into_iter().flat_map(Object::keys).collect();
    let cells = |column: &'a Value| -> Option<Vec<&'a Value>> {
        let cell = |number: &&String| number.parse::<u64>().ok().and(column.get(number));
        let numbered = || numbers.first().and(numbers.iter().map(cell).collect());
        column.as_array().map(Vec::from_iter).or_else(numbered)
    };
    let columns: Vec<Vec<&Value>> = object.values().map(cells).collect::<Option<_>>()?;
    if readings::keys(object).iter().any(|&key| object[key].is_array()) {
        return None;
    }
    let rows = columns.first()?.len();
    let is_table = object.keys().any(|key| is_role(key))
        && object.keys().all(|key| key.len() <= LONGEST_NAME)
        && columns.iter().all(|column| column.len() == rows);
    let row = |row: usize| {
        object.keys().zip(&columns).map(|(key, cells)| (key, cells[row].clone())).collect()
    };
    is_table.then(|| (0..rows).map(row).collect())
}

fn by_id(object: &Object) -> Option<Vec<Value>> {
    fn is_member(value: &Value) -> bool {
        value.as_object().is_some_and(|member| {
            member.keys().any(|key| is_role(key))
                || !readings::keys(member).is_empty()
                || !member.is_empty() && member.values().all(is_member)
        })
    }
    let is_scan = ["readings", readings::FIND3].iter().any(|key| object.contains_key(*key));
    let is_table = !is_scan && !object.is_empty() && object.values().all(is_member);
    is_table.then(|| object.values().cloned().collect())
}
