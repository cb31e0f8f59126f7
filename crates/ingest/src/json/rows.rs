//! Objects without readings inside them are the rows of a table, and their keys are its header.

use std::collections::HashSet;

use super::scans::text;
use super::{Object, Objects, readings, scans};
use crate::lines::{Line, Lines};
use crate::source::Content;
use crate::tables::{self, Wanted, best_named, is_reading};
use crate::{Error, Options, Role, Table, limits};

impl Objects<'_> {
    /// Whether they are scans. So are those that fit nothing, since the message for a scan says what is wanted.
    pub fn are_scans(&mut self, wanted: Wanted) -> bool {
        let is_row = |first: &Object| {
            let keys: Vec<&String> = first.keys().collect();
            readings::keys(first).is_empty()
                && (best_named(&keys, Role::Rssi).is_some()
                    || keys.iter().any(|key| is_reading(key)))
        };
        wanted.has_readings() && !self.first().is_some_and(is_row)
    }
}

pub(crate) fn read(
    mut objects: Objects,
    options: &Options,
    wanted: Wanted,
) -> Result<Table, Error> {
    if objects.are_scans(wanted) {
        let mut table = scans::read(objects.by_ref(), options, wanted)?;
        table.note("lines above the scans, not read", objects.titles);
        table.note("scans that were never finished, not read", objects.unfinished);
        return Ok(table);
    }
    let mut keys: Vec<String> = Vec::new();
    let mut known = HashSet::new();
    let mut rows = Vec::new();
    let mut bytes = 0;
    for (line, object) in objects {
        let object = object?;
        let is_new = |key: &&String| !known.contains(*key) && known.insert((*key).clone());
        keys.extend(object.keys().filter(is_new).cloned());
        let cells = keys.iter().map(|key| object.get(key).and_then(text).unwrap_or_default());
        rows.push((Line::of_cells(line, cells), keys.len()));
        bytes += rows[rows.len() - 1].0.text.len();
        if (bytes + rows.len() * keys.len()) as u64 > limits::PACKED {
            return Err(Error::over(limits::PACKED, "cells"));
        }
    }
    let widened = |(Line { number, text }, width): (Line, usize)| Line {
        number,
        text: text + &"\t".repeat(keys.len() - width),
    };
    let lines =
        Lines::of([Line::of_cells(1, &keys)].into_iter().chain(rows.into_iter().map(widened)));
    let mut table = tables::read(Content::Text(lines), options, wanted)?;
    table.understood[0].1 = "JSON, with a row in each object".into();
    Ok(table)
}
