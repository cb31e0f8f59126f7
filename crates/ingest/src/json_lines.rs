//! One scan a line: as `POST /v1/locate` takes it, with the keys of a table's columns beside the readings,
//! or as find3 dumps it.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use survey::ScanBuilder;

use crate::error::{listed, quoted};
use crate::lines::{Line, Lines};
use crate::tables::{CellReader, Cells, Wanted, best_named};
use crate::{Audience, Error, Options, Role, Table, limits};

pub(crate) type Object = Map<String, Value>;

const FORM: &str = r#"Each line is one scan, such as {"readings": {"aa:bb:cc:dd:ee:ff": -61}}."#;
/// find3's keys, and those of its sensors that give dBm.
const FIND3: [(Role, &str); 3] = [(Role::Device, "d"), (Role::Time, "t"), (Role::Room, "l")];
const FIND3_RADIOS: [&str; 2] = ["wifi", "bluetooth"];

fn is_comment(line: &Line) -> bool {
    ["#", "//"].iter().any(|mark| line.text.starts_with(mark))
}

pub(crate) fn recognise(lines: &mut Lines) -> Result<bool, Error> {
    let mut others = 0;
    // A line at a time, since a pipe may not have the next one yet. A shell's prompt or a device's boot log may
    // come first.
    for count in 1..=limits::TITLE {
        let Some(line) = lines.peek(count)?.get(count - 1) else { break };
        others += usize::from(!is_comment(line));
        match line.text.trim().strip_prefix('{').map(str::trim_start) {
            Some(rest) if others == 1 || rest.is_empty() || rest.starts_with('"') => {
                return Ok(true);
            }
            None if line.text.trim_start().starts_with("[{") || line.text.trim() == "[" => break,
            _ => {}
        }
    }
    Ok(false)
}

/// The next object's text. One that is laid out for reading runs from a lone brace to another.
pub(crate) fn next(lines: &mut Lines) -> Result<Option<Line>, Error> {
    for _ in 0..=limits::EMPTY_LINES {
        let Some(mut object) = lines.next()? else { return Ok(None) };
        let mut open = object.text.trim() == "{";
        while open && object.text.len() < limits::LINE {
            // A stray brace must not take in the whole lines that follow it.
            let [line, ..] = lines.peek(1)? else { break };
            if line.text.starts_with('{') {
                break;
            }
            (open, object.text) = (!line.text.starts_with('}'), object.text + &line.text);
            lines.next()?;
        }
        if !is_comment(&object) {
            return Ok(Some(object));
        }
    }
    Err(Error::over(limits::EMPTY_LINES, "lines without data"))
}

/// A table for each line.
pub(crate) fn each<'a>(
    mut lines: Lines<'a>,
    options: &'a Options,
    wanted: Wanted,
) -> impl Iterator<Item = Result<Table, Error>> {
    std::iter::from_fn(move || next(&mut lines).transpose()).map(move |line| {
        let line = line?;
        let mut reader = Reader::new(options);
        let table = reader.add(&line, options, wanted).and_then(|()| reader.finish());
        table.map_err(|error| Error { passing: true, ..error })
    })
}

/// One table for all lines.
pub(crate) fn read(lines: &mut Lines, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    let mut reader = Reader::new(options);
    let mut titles = 0;
    let mut unfinished = 0;
    while let Some(line) = next(lines)? {
        if line.text.starts_with(store::Log::UNFINISHED) && lines.peek(1)?.is_empty() {
            unfinished += 1;
        } else if reader.lines.is_empty() && !line.text.contains(['{', '}']) {
            titles += 1;
        } else {
            reader.add(&line, options, wanted)?;
        }
    }
    let mut table = reader.finish()?;
    table.note("lines above the scans, not read", titles);
    table.note("scans that were never finished, not read", unfinished);
    Ok(table)
}

struct Reader {
    table: Table,
    builder: ScanBuilder,
    /// Keys whose values are objects that are not read, such as a nested position.
    unread: BTreeSet<String>,
    cells: CellReader,
    lines: Vec<u64>,
    /// The kind of position that the first scan has, and so all must.
    axes: Option<Option<[Role; 2]>>,
}

impl Reader {
    fn new(options: &Options) -> Self {
        let (table, unread, cells, lines, axes) = Default::default();
        Self { table, builder: ScanBuilder::new(options.markers()), unread, cells, lines, axes }
    }

    fn add(&mut self, line: &Line, options: &Options, wanted: Wanted) -> Result<(), Error> {
        let added = parse(line).and_then(|object| self.add_object(&object, options, wanted));
        self.lines.push(line.number);
        added.map_err(|error| error.at(line.number).to(Audience::Command(&["missing"])))
    }

    fn add_object(
        &mut self,
        object: &Object,
        options: &Options,
        wanted: Wanted,
    ) -> Result<(), Error> {
        let recording = &mut self.table.recording;
        let scan = self.builder.begin_scan();
        for (name, value) in readings(object)?.into_iter().filter(|(_, value)| !value.is_null()) {
            let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
            let wrong =
                || Error::new(format!("the reading of {} is not a number", quoted(name)), FORM);
            self.builder.add(
                scan,
                Some(recording.access_points.add(name)),
                number.ok_or_else(wrong)? as f32,
            )?;
        }
        let nested = object
            .iter()
            .filter(|(_, value)| value.as_object().is_some_and(|inner| !inner.is_empty()));
        let unread = nested
            .map(|(key, _)| key)
            .filter(|key| wanted == Wanted::Survey && !["readings", "s"].contains(&key.as_str()));
        self.unread.extend(unread.take(limits::TITLE.saturating_sub(self.unread.len())).cloned());

        let mut texts = texts(object, options);
        if !object.contains_key("readings") {
            FIND3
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

    fn finish(self) -> Result<Table, Error> {
        let built = self.builder.finish();
        if let Some(doubt) = built.doubt.filter(|_| built.scans.len() > 1) {
            return Err(Error::from(doubt).to(Audience::Command(&["missing"])));
        }
        let mut table = Table { understood: vec![("format", "JSON Lines".into())], ..self.table };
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
            table.settle_positions(axes, &self.lines)?;
        }
        table.settle_times();
        Ok(table)
    }
}

pub(crate) fn parse(line: &Line) -> Result<Object, Error> {
    serde_json::from_str(&line.text).map_err(|error| Error::new(format!("not JSON: {error}"), FORM))
}

fn readings(object: &Object) -> Result<Vec<(&String, &Value)>, Error> {
    if let Some(reason) = object.get("API_ERROR") {
        let remedy = "Turn location on, and allow Termux:API to use it.";
        return Err(Error::new(format!("termux failed: {reason}"), remedy));
    }
    match (object.get("readings"), object.get("s")) {
        (Some(Value::Object(readings)), _) => Ok(readings.iter().collect()),
        (None, Some(Value::Object(sensors))) => Ok(FIND3_RADIOS
            .iter()
            .filter_map(|&radio| sensors.get(radio)?.as_object())
            .flatten()
            .collect()),
        _ => Err(Error::new("no `readings`", FORM)),
    }
}

/// The value under each role's key, as a table's cell would spell it.
pub(crate) fn texts(object: &Object, options: &Options) -> [Option<String>; Role::ALL.len()] {
    let keys: Vec<&String> = object.keys().filter(|key| *key != "readings").collect();
    Role::ALL.map(|role| {
        let mapped = options.map.iter().find(|pair| pair.0 == role).map(|pair| &pair.1);
        text(object.get(mapped.or_else(|| best_named(&keys, role))?)?)
    })
}

pub(crate) fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into).or_else(|| (!value.is_null()).then(|| value.to_string()))
}
