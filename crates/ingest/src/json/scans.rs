//! One scan an object: as `POST /v1/locate` takes it, with the keys of a table's columns beside the readings,
//! or as find3 dumps it.

use std::collections::BTreeSet;

use serde_json::Value;
use survey::ScanBuilder;

use super::readings::{self, FIND3, FORM};
use super::{Object, Objects};
use crate::error::listed;
use crate::tables::{CellReader, Cells, Wanted, best_named, is_vague};
use crate::{Audience, Error, Options, Role, Table, limits};

const FIND3_KEYS: [(Role, &str); 3] = [(Role::Device, "d"), (Role::Time, "t"), (Role::Room, "l")];

/// A table for each object.
pub(crate) fn each<'a>(
    objects: Objects<'a>,
    options: &'a Options,
    wanted: Wanted,
) -> impl Iterator<Item = Result<Table, Error>> {
    objects.map(move |(line, object)| {
        let table = read([(line, Ok(object?))], options, wanted);
        table.map_err(|error| Error { passing: true, ..error })
    })
}

/// One table for all `objects`, each with its line.
pub(crate) fn read(
    objects: impl IntoIterator<Item = (u64, Result<Object, Error>)>,
    options: &Options,
    wanted: Wanted,
) -> Result<Table, Error> {
    let mut reader = Reader::new(options);
    for (line, object) in objects {
        let added = reader.add(
            &object.map_err(|error| Error { passing: false, ..error })?,
            options,
            wanted,
        );
        added.map_err(|error| error.at(line).to(Audience::Command(&["missing"])))?;
        reader.lines.push(line);
    }
    reader.finish(wanted)
}

struct Reader {
    table: Table,
    builder: ScanBuilder,
    /// Keys whose values are objects that are not read, such as a nested position.
    unread: BTreeSet<String>,
    /// That of the last readings.
    key: Option<String>,
    cells: CellReader,
    lines: Vec<u64>,
    /// The kind of position that the first scan has, and so all must.
    axes: Option<Option<[Role; 2]>>,
}

impl Reader {
    fn new(options: &Options) -> Self {
        let (table, unread, key, cells, lines, axes) = Default::default();
        Self {
            table,
            builder: ScanBuilder::new(options.markers()),
            unread,
            key,
            cells,
            lines,
            axes,
        }
    }

    fn add(&mut self, object: &Object, options: &Options, wanted: Wanted) -> Result<(), Error> {
        if let Some(reason) = object.get("API_ERROR") {
            let remedy = "Turn location on, and allow Termux:API to use it.";
            return Err(Error::new(format!("termux failed: {reason}"), remedy));
        }
        // A scan that heard nothing has an empty list where the others have their readings.
        let mut keys = readings::keys(object);
        let before = self.key.take().filter(|key| keys.is_empty() && object.contains_key(key));
        keys.extend(&before);
        let key = *keys.first().ok_or_else(|| Error::new("no `readings`", FORM))?;
        self.key = Some(key.clone());
        let recording = &mut self.table.recording;
        let scan = self.builder.begin_scan();
        for key in &keys {
            for (name, dbm) in readings::under(object, key)? {
                self.builder.add(scan, Some(recording.access_points.add(name)), dbm)?;
            }
        }
        let nested = object
            .iter()
            .filter(|(_, value)| value.as_object().is_some_and(|inner| !inner.is_empty()));
        let unread = nested
            .map(|(key, _)| key)
            .filter(|&other| wanted == Wanted::Survey && !keys.contains(&other));
        self.unread.extend(unread.take(limits::TITLE.saturating_sub(self.unread.len())).cloned());

        let mut texts = texts(object, key, options);
        if key == FIND3 {
            FIND3_KEYS
                .into_iter()
                .for_each(|(role, key)| texts[role as usize] = object.get(key).and_then(text));
        }
        let cells: Cells = std::array::from_fn(|role| texts[role].as_deref());
        let axes =
            Role::axes(|role| cells[role as usize].is_some()).filter(|_| wanted != Wanted::Scans);
        if (axes.is_some() || wanted != Wanted::Mixed) && *self.axes.get_or_insert(axes) != axes {
            let cause = "this scan and the first do not have the same kind of position";
            return Err(Error::new(
                cause,
                "Give all an `x` and a `y`, or all a `lat` and a `lon`.",
            ));
        }
        recording.observations.push(self.cells.observation(&cells, axes, wanted)?);
        limits::check(
            recording.observations.len(),
            recording.access_points.len(),
            self.builder.readings(),
        )
    }

    fn finish(self, wanted: Wanted) -> Result<Table, Error> {
        let built = self.builder.finish();
        if let Some(doubt) = built.doubt.filter(|_| built.scans.len() > 1) {
            return Err(Error::from(doubt).to(Audience::Command(&["missing"])));
        }
        let mut table = Table {
            understood: vec![("format", "JSON, with a scan in each object".into())],
            ..self.table
        };
        table.recording.missing = built.marker;
        for (observation, mut scan) in table.recording.observations.iter_mut().zip(built.scans) {
            scan.tags = std::mem::take(&mut observation.scan.tags);
            observation.scan = scan;
        }
        table.notes.extend(
            (!self.unread.is_empty())
                .then(|| format!("keys that are not read: {}", listed(&self.unread))),
        );
        if let Some(axes) = self.axes.flatten() {
            table.settle_positions(axes, &self.lines, wanted)?;
        }
        table.settle_times(None);
        Ok(table)
    }
}

/// The value under each role's key, as a table's cell would spell it.
fn texts(object: &Object, readings: &str, options: &Options) -> [Option<String>; Role::ALL.len()] {
    let mut keys: Vec<&String> = object.keys().filter(|key| *key != readings).collect();
    if Role::axes(|role| best_named(&keys, role).is_some()).is_some() {
        keys.retain(|key| !is_vague(key));
    }
    keys.retain(|key| !object[*key].is_object());
    Role::ALL.map(|role| {
        let mapped = options.map.iter().find(|pair| pair.0 == role).map(|pair| &pair.1);
        text(object.get(mapped.or_else(|| best_named(&keys, role))?)?)
    })
}

pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into).or_else(|| (!value.is_null()).then(|| value.to_string()))
}
