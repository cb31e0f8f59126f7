//! One scan a line, as `POST /v1/locate` takes it: `{"readings": {"<access point>": -61}}`.

use serde_json::{Map, Value};
use survey::{Label, Observation, ScanBuilder, Tags, Time};

use crate::error::quoted;
use crate::lines::{Line, Lines};
use crate::{Error, Options, Table, limits};

const FORM: &str = r#"Each line is one scan, such as {"readings": {"aa:bb:cc:dd:ee:ff": -61}}."#;

fn is_comment(line: &Line) -> bool {
    ["#", "//"].iter().any(|mark| line.text.starts_with(mark))
}

pub(crate) fn recognise(lines: &mut Lines) -> Result<bool, Error> {
    // A line at a time, since a pipe may not have the next one yet.
    for count in 1..=limits::TITLE {
        match lines.peek(count)?.get(count - 1) {
            Some(line) if is_comment(line) => {}
            line => return Ok(line.is_some_and(|line| line.text.trim_start().starts_with('{'))),
        }
    }
    Ok(false)
}

fn past_comments(lines: &mut Lines) -> Result<Option<Line>, Error> {
    for _ in 0..=limits::EMPTY_LINES {
        match lines.next()? {
            Some(line) if is_comment(&line) => {}
            line => return Ok(line),
        }
    }
    Err(Error::over(limits::EMPTY_LINES, "lines without data"))
}

/// The next object. One that is laid out for reading runs from a lone brace to another.
fn next(lines: &mut Lines) -> Result<Option<Line>, Error> {
    let Some(mut object) = past_comments(lines)? else { return Ok(None) };
    let mut open = object.text.trim() == "{";
    while open
        && object.text.len() < limits::LINE
        && let Some(line) = lines.next()?
    {
        object.text += &line.text;
        open = !line.text.starts_with('}');
    }
    Ok(Some(object))
}

/// A table for each line.
pub(crate) fn each(
    mut lines: Lines<'_>,
    options: Options,
) -> impl Iterator<Item = Result<Table, Error>> {
    std::iter::from_fn(move || next(&mut lines).transpose()).map(move |line| {
        let mut table = Table::default();
        add(&mut table, &line?, &options).map(|()| table)
    })
}

/// One table for all lines.
pub(crate) fn read(lines: &mut Lines, options: &Options) -> Result<Table, Error> {
    let mut table = Table { understood: vec![("format", "JSON Lines".into())], ..Table::default() };
    let mut readings = 0;
    while let Some(line) = next(lines)? {
        if table.recording.observations.len() >= limits::SCANS {
            return Err(Error::over(limits::SCANS, "scans"));
        }
        add(&mut table, &line, options)?;
        readings +=
            table.recording.observations.last().map_or(0, |last| last.scan.readings().len());
        if readings > limits::READINGS {
            return Err(Error::over(limits::READINGS, "readings"));
        }
    }
    table.settle_times();
    Ok(table)
}

fn add(table: &mut Table, line: &Line, options: &Options) -> Result<(), Error> {
    let wrong = |cause: String| Error::new(cause, FORM).at(line.number);
    let object: Map<String, Value> =
        serde_json::from_str(&line.text).map_err(|error| wrong(format!("not JSON: {error}")))?;
    if let Some(reason) = object.get("API_ERROR") {
        return Err(Error::new(
            format!("termux failed: {reason}"),
            "Turn location on, and allow Termux:API to use it.",
        ));
    }
    let readings = object
        .get("readings")
        .and_then(Value::as_object)
        .ok_or_else(|| wrong("no `readings`".into()))?;
    let mut values = Vec::new();
    for (name, value) in readings.iter().filter(|(_, value)| !value.is_null()) {
        let number = value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok())
            .ok_or_else(|| wrong(format!("the reading of {} is not a number", quoted(name))))?;
        values.push((table.recording.access_points.add(name), number as f32));
    }
    let mut scan = ScanBuilder::single(options.markers(), values)
        .map_err(|e| Error::from(e).at(line.number))?;
    if table.recording.access_points.len() > limits::COLUMNS {
        return Err(Error::over(limits::COLUMNS, "access points").at(line.number));
    }
    let tag = |key: &str| -> Label {
        match object.get(key)? {
            Value::Null => None,
            Value::String(text) => Some(text.as_str().into()),
            other => Some(other.to_string().into()),
        }
    };
    scan.tags = Tags {
        id: tag("scan").or(tag("scan_id")),
        device: tag("device"),
        walk: tag("walk"),
        time: tag("time").or(tag("timestamp")).map(|text| Time::new(&text)),
        file: None,
    };
    table.recording.observations.push(Observation { scan, ..Observation::default() });
    Ok(())
}
