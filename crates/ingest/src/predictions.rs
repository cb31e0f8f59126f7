//! Some program's answers for the scans of a survey.

use survey::{Frame, LatLon, Observation, Prediction};

use crate::json_lines::{self, Object};
use crate::lines::Lines;
use crate::source::Content;
use crate::table::{STATED, Stated};
use crate::tables::{self, CellReader, Wanted};
use crate::{Error, Options, Role, Source, Table};

/// Reads a table or JSON with `x` and `y`, or `lat` and `lon`, for the scans of a `survey`, in its frame. A row
/// without a position is a scan that was not answered.
pub fn read_predictions(source: &Source, survey: &Table) -> Result<Vec<Prediction>, Error> {
    let frame = survey.recording.frame;
    // A model of a survey in degrees has an origin of its own, so its x and y would be of no use.
    let wanted = Wanted::Predictions { prefer_degrees: matches!(frame, Frame::Local(_)) };
    let read = || {
        let mut content = source.open()?;
        let mut table = match &mut content {
            Content::Text(lines) => read_json(lines, wanted)?,
            _ => None,
        }
        .map_or_else(|| tables::read(content, &Options::default(), wanted), Ok)?;
        if let Some((unit, other)) =
            table.unit.zip(survey.unit).filter(|(unit, other)| unit != other)
        {
            return Err(Error::new(
                format!("its positions are in {unit}, and the survey's in {other}"),
                "Give both in one unit.",
            ));
        }
        let are_degrees = table.understood.iter().any(|(topic, _)| *topic == Role::Lat.name());
        let rows = table.recording.observations.drain(..).zip(table.stated);
        rows.map(|(row, stated)| prediction(row, stated, are_degrees.then_some(frame))).collect()
    };
    let predictions: Result<_, Error> = read();
    predictions.map_err(|error| error.to(crate::Audience::NO_OPTIONS).inside(source))
}

/// `frame` is given if the position stands under `lat` and `lon`.
fn prediction(row: Observation, stated: Stated, frame: Option<Frame>) -> Result<Prediction, Error> {
    let (mut answer, [radius, floor_probability, status]) = (row.truth, stated);
    // Values out of range for degrees are plane coordinates, as they are in a survey.
    let degrees = answer.position.filter(|at| at.x.abs() <= 180.0 && at.y.abs() <= 90.0);
    if let Some((at, frame)) = degrees.zip(frame) {
        let mismatch = || {
            Error::new("the predictions are in degrees, and the survey is not", "Give `x` and `y`.")
        };
        answer.position =
            Some(frame.project(LatLon { lat: at.y, lon: at.x }).ok_or_else(mismatch)?);
    }
    let number = |cell: Option<String>| tables::parse_number(&cell?).ok()?;
    Ok(Prediction {
        scan: row.scan.tags.id,
        answer,
        radius: number(radius),
        floor_probability: number(floor_probability),
        unfamiliar: status.as_deref() == Some("unfamiliar"),
    })
}

/// JSON Lines or a list of objects, if that is what `lines` hold.
fn read_json(lines: &mut Lines, wanted: Wanted) -> Result<Option<Table>, Error> {
    let is_list =
        lines.peek(1)?.first().is_some_and(|line| line.text.trim_start().starts_with('['));
    let objects: Vec<Object> = if is_list {
        let all = std::iter::from_fn(|| lines.next().transpose());
        let text: String = all.map(|line| Ok(line?.text)).collect::<Result<_, Error>>()?;
        serde_json::from_str(&text).map_err(|error| Error::new(format!("not JSON: {error}"), ""))?
    } else if json_lines::recognise(lines)? {
        let all = std::iter::from_fn(|| json_lines::next(lines).transpose());
        let parse = |line| {
            json_lines::parse(&line).map_err(|error| Error::new(error.cause, "").at(line.number))
        };
        all.map(|line| line.and_then(parse)).collect::<Result<_, _>>()?
    } else {
        return Ok(None);
    };
    let rows: Vec<_> =
        objects.iter().map(|object| json_lines::texts(object, &Options::default())).collect();
    let axes = wanted.axes(|role| rows.iter().any(|row| row[role as usize].is_some()));
    let mut table = Table::default();
    let mut reader = CellReader::default();
    table.understood.extend(axes.into_iter().flatten().map(|role| (role.name(), String::new())));
    for (row, object) in rows.iter().zip(&objects) {
        let cells = std::array::from_fn(|role| row[role].as_deref());
        table.recording.observations.push(reader.observation(&cells, axes, wanted)?);
        table.stated.push(STATED.map(|key| object.get(key).and_then(json_lines::text)));
    }
    Ok(Some(table))
}
