use std::path::PathBuf;

use locator::{Fix, Query, Settings, Tracking};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::belief::Belief;
use crate::errors::{locating, reading, value};
use crate::scans::Scans;
use crate::waiting::wait;

/// Scans located between two looks at Ctrl-C.
const BATCH: usize = 1024;

/// A trained model.
#[pyclass(frozen)]
pub struct Model(locator::Model);

#[pymethods]
impl Model {
    #[staticmethod]
    fn fit(
        py: Python,
        scans: &Scans,
        settings: &str,
        files: Vec<PathBuf>,
        show: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let settings: Settings = serde_json::from_str::<Value>(settings)
            .and_then(serde_json::from_value)
            .map_err(value)?;
        let table = scans.0.clone();
        let model = wait(py, show, move |watch| {
            let scans = table.recording.clone();
            locator::train(scans, &settings, &|share| watch.report(share)).map_err(locating)
        })?;
        Ok(Self(model.as_private_as(files)))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Self(wait(py, None, |_| locator::Model::load(path).map_err(locating))?))
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: Vec<u8>) -> PyResult<Self> {
        Ok(Self(wait(py, None, move |_| locator::Model::from_bytes(&bytes).map_err(locating))?))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(locating)
    }

    fn export(&self) -> Self {
        Self(self.0.export())
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.to_bytes()).map_err(locating)
    }

    /// The settings, the access points and the held-out error, as JSON.
    fn describe(&self) -> String {
        let model = &self.0;
        let access_points = &self.0.runtime.conventions.access_points;
        json!({
            "settings": model.settings,
            "access_points": access_points.names(),
            "numbered": access_points.numbered_width().is_some(),
            "weak_radio": model.runtime.conventions.markers().weak_radio,
            "held_out_error": model.report.held_out.score.mean(),
            "held_out_room_hit": model.report.held_out.room_hit(),
            "held_out_by_room": model.report.held_out.rooms,
            "has_positions": model.runtime.layout().has_positions(),
            "rooms": model.runtime.rooms().iter().map(|room| &room.room).collect::<Vec<_>>(),
            "held_out_by": model.report.held_out.by,
            "findings": model.report.findings,
        })
        .to_string()
    }

    /// The belief for each scan that heard a known access point.
    fn beliefs(&self, py: Python, scans: &Scans) -> PyResult<Vec<Option<Belief>>> {
        let model = self.0.clone();
        let table = scans.0.clone();
        wait(py, None, move |watch| {
            let scans = model
                .runtime
                .conventions
                .scans(&table.recording.access_points, table.recording.scans())
                .map_err(locating)?;
            let scans = scans.iter().take_while(|_| watch.report(0.0));
            scans
                .map(|scan| {
                    Ok(model
                        .belief(scan)
                        .map_err(locating)?
                        .filter(|belief| belief.point().is_some())
                        .map(Belief))
                })
                .collect()
        })
    }

    /// The names of the `locate` columns, a row for each scan, and each one's rooms, as JSON.
    fn locate(
        &self,
        py: Python,
        scans: &Scans,
        query: (f64, Option<f64>),
        along: (bool, bool),
        show: Option<&Bound<PyAny>>,
    ) -> PyResult<String> {
        let model = self.0.clone();
        let table = scans.0.clone();
        let query = Query { coverage: query.0, resolution: query.1 };
        let tracking = Tracking::of(along.0, along.1);
        wait(py, show, move |watch| {
            query.validate().map_err(value)?;
            let scans = model
                .runtime
                .conventions
                .scans(&table.recording.access_points, table.recording.scans())
                .map_err(locating)?;
            let mut rows = Vec::<Vec<Value>>::new();
            let mut rooms = Vec::new();
            // A sequence may run through the whole table.
            for batch in scans.chunks(if tracking == Tracking::Off { BATCH } else { usize::MAX }) {
                for fix in model.locate_along(batch, tracking, query).map_err(locating)? {
                    rows.push(model.runtime.exact_row(&fix, query).into_values().collect());
                    rooms.push(fix.rooms);
                }
                if !watch.report(rows.len() as f64 / scans.len() as f64) {
                    break;
                }
            }
            Ok(json!([
                model.runtime.row(&Fix::default(), query).keys().collect::<Vec<_>>(),
                rows,
                rooms
            ])
            .to_string())
        })
    }

    /// The findings of `zoomloc drift`, as JSON.
    fn drift(&self, py: Python, scans: &Scans, show: Option<&Bound<PyAny>>) -> PyResult<String> {
        let model = self.0.clone();
        let scans = scans.0.recording.clone();
        wait(py, show, move |watch| {
            let drift = model.drift(scans, &|share| _ = watch.report(share)).map_err(locating)?;
            Ok(locator::drift_json(&model.runtime, &drift).to_string())
        })
    }

    /// The healed model, or this one if it is not stale, and the findings.
    fn heal(
        &self,
        py: Python,
        scans: &Scans,
        files: Vec<PathBuf>,
        show: Option<&Bound<PyAny>>,
    ) -> PyResult<(Self, String)> {
        let old = self.0.clone();
        let scans = scans.0.recording.clone();
        wait(py, show, move |watch| {
            let healing = old.heal(scans, &|share| watch.report(share)).map_err(locating)?;
            let findings = locator::drift_json(&old.runtime, &healing.drift).to_string();
            Ok((Self(healing.model.map_or(old, |model| model.as_private_as(files))), findings))
        })
    }

    /// The figures of `zoomloc evaluate`, as JSON.
    fn evaluate(
        &self,
        py: Python,
        scans: &Scans,
        coverage: f64,
        along: (bool, bool),
        own_frame: bool,
    ) -> PyResult<String> {
        let model = self.0.clone();
        let mut survey = ingest::Table::clone(&scans.0).into_survey_or_rooms().map_err(reading)?;
        if !own_frame && survey.has_positions() {
            survey.frame = model.runtime.frame();
        }
        let query = Query { coverage, resolution: None };
        let tracking = Tracking::of(along.0, along.1);
        wait(py, None, move |_| {
            Ok(model
                .evaluate_along(survey, tracking, query)
                .map_err(locating)?
                .to_json()
                .to_string())
        })
    }
}
