//! The output of `locate`.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use locator::{Fix, Model, Query};
use serde_json::{Map, Value, json};
use survey::{Recording, Tags, Time};

use terminal::console::{note, wrong_call};

/// What is copied from the input.
const ECHOED: [(&str, Tag); 4] = [
    ("scan", |tags| tags.id.as_deref()),
    ("device", |tags| tags.device.as_deref()),
    ("time", |tags| tags.time.as_ref().map(Time::text)),
    ("walk", |tags| tags.walk.as_deref()),
];
const GEOJSON: &str = r#"{"type":"FeatureCollection","generator":"zoomloc","features":["#;

type Tag = fn(&Tags) -> Option<&str>;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Cells with this between them.
    Delimited(u8),
    JsonLines,
    Json,
    GeoJson,
}

impl Format {
    /// What the name of the file says, unless `json` asks for JSON Lines.
    pub fn of(out: Option<&Path>, json: bool) -> Result<Self> {
        let ending =
            out.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match &*ending {
            "xlsx" | "xls" | "ods" | "parquet" | "gz" | "zip" | "kml" | "gpx" | "shp" => {
                let known = "Name the file .csv, .tsv, .json, .jsonl or .geojson.";
                return Err(wrong_call(format!("`locate` cannot write .{ending}\n  {known}")));
            }
            _ if json => Self::JsonLines,
            "jsonl" | "ndjson" => Self::JsonLines,
            "json" => Self::Json,
            "geojson" => Self::GeoJson,
            "tsv" => Self::Delimited(b'\t'),
            _ => Self::Delimited(b','),
        })
    }
}

/// The output so far.
pub struct Rows<'a> {
    model: &'a Model,
    query: Query,
    format: Format,
    /// The columns, which the first table decides.
    keys: Vec<String>,
    /// Rows that came before there were columns.
    waiting: Vec<Fix>,
    count: usize,
    /// Whether a later scan had a tag that the first did not, and CSV so has no column for.
    has_lost_tags: bool,
    pub text: Vec<u8>,
}

impl<'a> Rows<'a> {
    pub fn new(model: &'a Model, query: Query, format: Format) -> Result<Self> {
        if format == Format::GeoJson && !model.runtime.frame().is_georeferenced() {
            bail!(
                "GeoJSON is in degrees, and this model is not georeferenced\n  Train it with --anchor or on a survey with lat and lon, or write .json or .csv."
            );
        }
        let (keys, waiting, count, has_lost_tags, text) = Default::default();
        Ok(Self { model, query, format, keys, waiting, count, has_lost_tags, text })
    }

    /// Whether a file that begins with `start` may hold rows.
    pub fn may_begin_with(start: &[u8]) -> bool {
        let openings = [
            "status,x,y,radius,",
            "status\tx\ty\tradius\t",
            r#"{"status":"#,
            "[\n{\"status\":",
            GEOJSON,
        ];
        openings.iter().any(|opening| start.starts_with(opening.as_bytes()))
    }

    /// Takes the columns from the first `input`.
    pub fn begin(&mut self, input: &Recording) -> Result<()> {
        if !self.keys.is_empty() {
            return Ok(());
        }
        let echoed =
            ECHOED.iter().filter(|(_, tag)| input.scans().any(|scan| tag(&scan.tags).is_some()));
        self.keys = self.model.runtime.row(&Fix::default(), self.query).keys().cloned().collect();
        self.keys.extend(echoed.map(|(key, _)| key.to_string()));
        match self.format {
            Format::Delimited(separator) => {
                writeln!(self.text, "{}", self.keys.join(&char::from(separator).to_string()))?
            }
            Format::JsonLines => {}
            Format::Json => self.text.push(b'['),
            Format::GeoJson => self.text.extend(GEOJSON.as_bytes()),
        }
        std::mem::take(&mut self.waiting)
            .iter()
            .try_for_each(|fix| self.push(fix, &Tags::default()))
    }

    pub fn push(&mut self, fix: &Fix, tags: &Tags) -> Result<()> {
        if self.keys.is_empty() && self.format != Format::JsonLines {
            self.waiting.push(fix.clone());
            return Ok(());
        }
        let mut row = self.model.runtime.row(fix, self.query);
        for (key, tag) in ECHOED {
            if tag(tags).is_some() || self.keys.iter().any(|known| known == key) {
                row.insert(key.into(), json!(tag(tags)));
            }
        }
        let before = if self.count == 0 { "\n" } else { ",\n" };
        self.count += 1;
        match self.format {
            Format::Delimited(separator) => self.push_cells(&row, separator)?,
            Format::JsonLines => writeln!(self.text, "{}", Value::Object(row))?,
            Format::Json => write!(self.text, "{before}{}", Value::Object(row))?,
            Format::GeoJson => {
                let point = fix
                    .degrees
                    .map(|_| json!({ "type": "Point", "coordinates": [row["lon"], row["lat"]] }));
                write!(
                    self.text,
                    "{before}{}",
                    json!({ "type": "Feature", "geometry": point, "properties": row })
                )?;
            }
        }
        Ok(())
    }

    /// Closes what is open.
    pub fn end(&mut self) -> Result<()> {
        self.begin(&Recording::default())?;
        match self.format {
            Format::Json => self.text.extend(b"\n]\n"),
            Format::GeoJson => self.text.extend(b"\n]}\n"),
            Format::Delimited(_) | Format::JsonLines => {}
        }
        Ok(())
    }

    fn push_cells(&mut self, row: &Map<String, Value>, separator: u8) -> Result<()> {
        if row.len() > self.keys.len() && !std::mem::replace(&mut self.has_lost_tags, true) {
            note(
                "note: on a pipe the first scan decides the columns; --json keeps every scan, device, time and walk",
            );
        }
        let cell = |key: &String| match &row[key] {
            Value::Null => String::new(),
            Value::String(text) => store::spreadsheet_text(text).into_owned(),
            number => number.to_string(),
        };
        let mut csv = csv::WriterBuilder::new()
            .delimiter(separator)
            .buffer_capacity(256)
            .from_writer(&mut self.text);
        csv.write_record(self.keys.iter().map(cell))?;
        Ok(csv.flush()?)
    }
}
