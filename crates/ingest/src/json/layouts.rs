//! What databases and pandas make of a list of objects, turned back into one.

use serde_json::Value;

use super::{Object, readings};
use crate::tables::is_role;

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
            if key.starts_with('$') {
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

/// The objects that an `object` stands for, if it is a whole table: by rows under a header, by columns, or by ids.
pub(super) fn members(object: &Object) -> Option<Vec<Value>> {
    under_a_header(object).or_else(|| by_column(object)).or_else(|| by_id(object))
}

fn under_a_header(object: &Object) -> Option<Vec<Value>> {
    let header = object.get("columns")?.as_array()?.iter().map(Value::as_str);
    let header: Vec<&str> = header.collect::<Option<_>>()?;
    let row = |row: &Value| Some(header.iter().copied().zip(row.as_array()?.clone()).collect());
    object.get("data")?.as_array()?.iter().map(row).collect()
}

fn by_column(object: &Object) -> Option<Vec<Value>> {
    fn cells(column: &Value) -> Option<Vec<&Value>> {
        let is_numbered = |cells: &&Object| cells.keys().all(|key| key.parse::<u64>().is_ok());
        let numbered = || Some(column.as_object().filter(is_numbered)?.values().collect());
        column.as_array().map(Vec::from_iter).or_else(numbered)
    }
    let columns: Vec<Vec<&Value>> = object.values().map(cells).collect::<Option<_>>()?;
    let rows = columns.first()?.len();
    let is_table =
        object.keys().any(|key| is_role(key)) && columns.iter().all(|column| column.len() == rows);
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
