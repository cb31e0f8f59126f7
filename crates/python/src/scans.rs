use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use ingest::datasets::Manifest;
use ingest::{Columns, Options, Source, Table};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use survey::{Label, Point, Tags};

use crate::errors::{reading, value};
use crate::waiting::wait;

type Tag = fn(&mut Tags) -> &mut Label;

const TAGS: [(&str, Tag); 6] = [
    ("floor", |tags| &mut tags.level.floor),
    ("building", |tags| &mut tags.level.building),
    ("room", |tags| &mut tags.room),
    ("device", |tags| &mut tags.device),
    ("time", |tags| &mut tags.time),
    ("scan", |tags| &mut tags.scan),
];

/// A matrix, its columns' names, whether all are access points, its marker for "not heard", and the
/// model's.
type Readings = (PyBuffer<f32>, Option<Vec<String>>, bool, Option<f32>, Option<f32>);
type Labels = HashMap<String, Vec<Option<String>>>;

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
            Some((manifest, part)) => zoomloc::progress::library(data).read(&manifest, part),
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
        let (rssi, names, all_readings, missing, also_missing) = readings;
        let markers = Options { missing, also_missing, ..Options::default() };
        let (width, values) = (rssi.shape().get(1).copied().unwrap_or(0), rssi.to_vec(py)?);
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
            .map_err(in_rows)
            .map_err(reading)?;
        table.survey.frame = serde_json::from_str(frame).map_err(value)?;
        let (records, scans) = (&mut table.survey.records, values.len() / width.max(1));
        let lengths = positions
            .iter()
            .map(|all| ("y", all.len()))
            .chain(labels.iter().map(|(name, all)| (name.as_str(), all.len())));
        if let Some((name, length)) = { lengths }.find(|&(_, length)| length != scans) {
            return Err(value(format!("X has {scans} rows, but {name} has {length}")));
        }
        table.has_positions = positions.is_some();
        records
            .iter_mut()
            .zip(positions.into_iter().flatten())
            .for_each(|(record, position)| record.position = Point::from(position));
        if let Some(row) = records.iter().position(|record| !record.position.is_finite()) {
            return Err(value(format!("y, row {row}: the position is not a number")));
        }
        for (name, tag) in TAGS {
            let mut spellings = survey::Spellings::default();
            for (record, label) in records.iter_mut().zip(labels.get(name).into_iter().flatten()) {
                *tag(&mut record.tags) = spellings.first(label.as_deref().and_then(survey::label));
            }
        }
        Ok(Self(table.into()))
    }

    fn __len__(&self) -> usize {
        self.0.survey.records.len()
    }

    fn access_points(&self) -> Vec<String> {
        self.0.survey.access_points.names().to_vec()
    }

    /// The bytes of a row-major `float32` matrix, with NaN for "not heard".
    fn rssi<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let (records, width) = (&self.0.survey.records, self.0.survey.access_points.len());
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
        self.0.has_positions.then(|| self.0.survey.positions().iter().map(|p| [p.x, p.y]).collect())
    }

    /// Each kind of label that any scan has.
    fn labels(&self) -> Labels {
        let records = &self.0.survey.records;
        let column = |(name, tag): (&str, Tag)| {
            let labels: Vec<_> = records
                .iter()
                .map(|record| tag(&mut record.tags.clone()).as_deref().map(String::from))
                .collect();
            labels.iter().any(Option::is_some).then(|| (name.to_owned(), labels))
        };
        TAGS.into_iter().filter_map(column).collect()
    }

    /// The number of each scan's place.
    fn places(&self) -> Vec<usize> {
        let mut numbers = vec![0; self.0.survey.records.len()];
        for (number, place) in self.0.survey.places().iter().enumerate() {
            place.records.iter().for_each(|&record| numbers[record] = number);
        }
        numbers
    }

    fn frame(&self) -> String {
        serde_json::json!(self.0.survey.frame).to_string()
    }

    fn missing(&self) -> Option<f32> {
        self.0.missing
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes.clone()
    }
}
