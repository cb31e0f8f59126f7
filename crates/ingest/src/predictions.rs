//! Some program's answers for the scans of a survey.

use survey::{Frame, LatLon, Observation, Prediction};

use crate::read::read_content;
use crate::table::Stated;
use crate::tables::{self, Wanted};
use crate::{Error, Options, Role, Source, Table};

/// Reads a table or JSON with `x` and `y`, or `lat` and `lon`, for the scans of a `survey`, in its frame. A row
/// without a position is a scan that was not answered.
pub fn read_predictions(source: &Source, survey: &Table) -> Result<Vec<Prediction>, Error> {
    let frame = survey.recording.frame;
    // A model of a survey in degrees has an origin of its own, so its x and y would be of no use.
    let wanted = Wanted::Predictions { prefer_degrees: matches!(frame, Frame::Local(_)) };
    let read = || {
        let mut table = read_content(source.open()?, &Options::default(), wanted)?;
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
