use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use datasets::Manifest;
use ingest::{Columns, Options, Source, Table};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use survey::{Label, Observation, Point, Time};

use crate::errors::{reading, value};
use crate::waiting::wait;

type Field = fn(&mut Observation) -> &mut Label;

/// The labels besides the time, which has a type of its own.
const LABELS: [(&str, Field); 6] = [
    ("floor", |o| &mut o.truth.level.floor),
    ("building", |o| &mut o.truth.level.building),
    ("room", |o| &mut o.truth.room),
    ("device", |o| &mut o.scan.tags.device),
    ("walk", |o| &mut o.scan.tags.walk),
    ("scan", |o| &mut o.scan.tags.id),
];

/// A matrix, its columns' names, whether all are access points, its marker for "not heard", and the
/// model's with whether its radio is weak.
type Readings = (PyBuffer<f32>, Option<Vec<String>>, bool, Option<f32>, (Option<f32>, bool));
type Labels = HashMap<String, Vec<Option<String>>>;

/// A table's file, or its text.
#[derive(FromPyObject)]
pub enum Input {
    Csv(Vec<u8>),
    File(PathBuf),
}

impl Input {
    /// Messages call text by this `name`.
    pub fn source(self, name: &str) -> Source {
        match self {
            Self::Csv(bytes) => Source::Bytes { name: name.into(), bytes },
            Self::File(path) => Source::File(path),
        }
    }
}

/// Scans, with or without positions.
#[pyclass(frozen)]
pub struct Scans(pub Arc<Table>);

#[pymethods]
impl Scans {
    /// Reads a file or a data set.
    #[staticmethod]
    fn read(py: Python, name: PathBuf, mut options: HashMap<String, String>) -> PyResult<Self> {
        let data = options.remove("data").map(PathBuf::from);
        let options = Options::default().with_all(options).map_err(reading)?;
        let read = move || match name
            .to_str()
            .filter(|_| !name.exists())
            .and_then(Manifest::referred_to)
            .transpose()?
        {
            Some((manifest, part)) => terminal::progress::library(data).read(&manifest, part),
            None => ingest::read(&Source::File(name), &options),
        };
        Ok(Self(wait(py, None, |_| read().map_err(reading))?.into()))
    }

    /// Scans from a matrix of dBm, with the positions, labels and frame that are given.
    #[new]
    fn new(
        py: Python,
        readings: Readings,
        positions: Option<Vec<[f64; 2]>>,
        labels: Labels,
        frame: &str,
    ) -> PyResult<Self> {
        let (rssi, names, all_readings, missing, (also_missing, weak_radio)) = readings;
        let markers = Options { missing, also_missing, weak_radio, ..Options::default() };
        let width = rssi.shape().get(1).copied().unwrap_or(0);
        let values = rssi.to_vec(py)?;
        if names.as_ref().is_some_and(|names| names.len() != width) {
            return Err(value("X has another number of columns than there are access points"));
        }
        let columns = match &names {
            None => Columns::Numbered(width),
            Some(names) if all_readings => Columns::AccessPoints(names),
            Some(names) => Columns::Headers(names),
        };
        let in_rows = |error: ingest::Error| match error.line {
            Some(line) => {
                ingest::Error { input: format!("X, row {}", line - 1), line: None, ..error }
            }
            None => ingest::Error { input: "X".into(), ..error },
        };
        let mut table = py
            .detach(|| ingest::from_matrix(columns, &values, &markers))
            .map_err(|error| in_rows(error).to(ingest::Audience::Keywords(&["missing"])))
            .map_err(reading)?;
        table.recording.frame = serde_json::from_str(frame).map_err(value)?;
        let observations = &mut table.recording.observations;
        let scans = values.len() / width.max(1);
        let lengths = positions
            .iter()
            .map(|all| ("y", all.len()))
            .chain(labels.iter().map(|(name, all)| (name.as_str(), all.len())));
        if let Some((name, length)) = { lengths }.find(|&(_, length)| length != scans) {
            return Err(value(format!("X has {scans} rows, but {name} has {length}")));
        }
        for (row, (observation, position)) in
            observations.iter_mut().zip(positions.into_iter().flatten()).enumerate()
        {
            let position = Some(Point::from(position)).filter(|position| position.is_finite());
            observation.truth.position = Some(
                position
                    .ok_or_else(|| value(format!("y, row {row}: the position is not a number")))?,
            );
        }
        let column = |name: &str| labels.get(name).into_iter().flatten().map(Option::as_deref);
        for (name, field) in LABELS {
            let mut spellings = survey::Spellings::default();
            for (observation, label) in observations.iter_mut().zip(column(name)) {
                *field(observation) = spellings.first(label.and_then(survey::label));
            }
        }
        for (observation, time) in observations.iter_mut().zip(column("time")) {
            observation.scan.tags.time = time.map(Time::new);
        }
        // The reader of a file has already said what it made of the times.
        Time::settle(
            observations.iter_mut().filter_map(|observation| observation.scan.tags.time.as_mut()),
        );
        Ok(Self(table.into()))
    }

    /// The same scans with the steps of a table of `motion`: a file, or the text of one. Its notes are about those.
    fn with_motion(&self, py: Python, motion: Input) -> PyResult<Self> {
        let mut table = Table::clone(&self.0);
        table.notes.clear();
        let source = motion.source("motion");
        py.detach(|| ingest::Motion::read(&source)?.attach(&mut table)).map_err(reading)?;
        Ok(Self(table.into()))
    }

    fn __len__(&self) -> usize {
        self.0.recording.observations.len()
    }

    fn access_points(&self) -> Vec<String> {
        self.0.recording.access_points.names().to_vec()
    }

    /// The bytes of a row-major `float32` matrix, with NaN for "not heard".
    fn rssi<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let records = &self.0.recording.observations;
        let width = self.0.recording.access_points.len();
        PyByteArray::new_with(py, records.len() * width * size_of::<f32>(), |bytes| {
            let cells = bytes.as_chunks_mut().0;
            cells.fill(f32::NAN.to_ne_bytes());
            for (row, record) in cells.chunks_mut(width.max(1)).zip(records) {
                record
                    .scan
                    .readings()
                    .iter()
                    .for_each(|reading| row[reading.ap as usize] = reading.dbm.to_ne_bytes());
            }
            Ok(())
        })
    }

    fn positions(&self) -> Option<Vec<[f64; 2]>> {
        let positions =
            self.0.recording.observations.iter().map(|o| o.truth.position.map(|p| [p.x, p.y]));
        positions.collect::<Option<_>>().filter(|_| self.0.recording.has_positions())
    }

    /// Each kind of label that any scan has.
    fn labels(&self) -> Labels {
        let mut all = Labels::new();
        for Observation { scan, truth } in &self.0.recording.observations {
            let mut copy = Observation { scan: scan.with([]), truth: truth.clone() };
            let labels =
                LABELS.map(|(name, field)| (name, field(&mut copy).as_deref().map(String::from)));
            let time = ("time", scan.tags.time.as_ref().map(|time| time.text().into()));
            labels
                .into_iter()
                .chain([time])
                .for_each(|(name, label)| all.entry(name.into()).or_default().push(label));
        }
        all.retain(|_, labels| labels.iter().any(Option::is_some));
        all
    }

    /// The number of each scan's place.
    fn places(&self) -> Vec<usize> {
        let truths = self.0.recording.observations.iter().map(|observation| &observation.truth);
        survey::factorise(truths.map(|truth| (truth.position.map(Point::key), &truth.level))).1
    }

    fn frame(&self) -> String {
        serde_json::json!(self.0.recording.frame).to_string()
    }

    fn missing(&self) -> Option<f32> {
        self.0.recording.missing
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes.clone()
    }
}
