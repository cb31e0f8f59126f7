use locator::Evaluation;
use pyo3::prelude::*;

use crate::errors::{reading, value};
use crate::scans::{Input, Scans};
use crate::waiting::wait;

/// The figures of `zoomloc score --json` and each file's errors, as JSON.
#[pyfunction]
pub fn score(py: Python, scans: &Scans, named: Vec<(String, Input)>) -> PyResult<String> {
    let survey = ingest::Table::clone(&scans.0).into_survey_or_rooms().map_err(reading)?;
    let table = scans.0.clone();
    wait(py, None, move |_| {
        let mut all = Vec::new();
        for (name, predictions) in named {
            let source = predictions.source(&name);
            let predictions = ingest::read_predictions(&source, &table).map_err(reading)?;
            let evaluation = Evaluation::of_predictions(survey.clone(), predictions);
            all.push((
                name.clone(),
                evaluation.map_err(|error| value(format!("{name}: {error}")))?,
            ));
        }
        let errors: Vec<_> = all
            .iter()
            .map(|(_, evaluation)| evaluation.score(|_| true).errors().to_vec())
            .collect();
        Ok(serde_json::json!([locator::evaluate::side_by_side(&all), errors]).to_string())
    })
}
