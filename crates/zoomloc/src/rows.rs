//! The output of `locate`, as CSV or JSON Lines.

use std::io::Write;

use anyhow::Result;
use locator::{Fix, Model, Query};
use serde_json::{Map, Value, json};
use survey::{Recording, Tags, Time};

use crate::console::note;

/// What is copied from the input.
const ECHOED: [(&str, Tag); 4] = [
    ("scan", |tags| tags.id.as_deref()),
    ("device", |tags| tags.device.as_deref()),
    ("time", |tags| tags.time.as_ref().map(Time::text)),
    ("walk", |tags| tags.walk.as_deref()),
];

type Tag = fn(&Tags) -> Option<&str>;

/// The output so far.
pub struct Rows {
    json: bool,
    /// The columns, which the first table decides.
    keys: Vec<String>,
    /// Whether a later scan had a tag that the first did not, and CSV so has no column for.
    has_lost_tags: bool,
    pub text: Vec<u8>,
}

impl Rows {
    pub fn new(json: bool) -> Self {
        Self { json, keys: Vec::new(), has_lost_tags: false, text: Vec::new() }
    }

    /// Whether a file that begins with `start` may hold rows.
    pub fn may_begin_with(start: &[u8]) -> bool {
        start.starts_with(b"status,x,y,radius,") || start.starts_with(br#"{"status":"#)
    }

    pub fn begin(&mut self, model: &Model, query: Query, input: &Recording) -> Result<()> {
        if self.keys.is_empty() {
            let echoed = ECHOED
                .iter()
                .filter(|(_, tag)| input.scans().any(|scan| tag(&scan.tags).is_some()));
            self.keys = model
                .row(&Fix::default(), query)
                .keys()
                .cloned()
                .chain(echoed.map(|(key, _)| key.to_string()))
                .collect();
            if !self.json {
                writeln!(self.text, "{}", self.keys.join(","))?;
            }
        }
        Ok(())
    }

    pub fn push(&mut self, mut row: Map<String, Value>, tags: &Tags) -> Result<()> {
        for (key, tag) in ECHOED {
            if tag(tags).is_some() || self.keys.iter().any(|known| known == key) {
                row.insert(key.into(), json!(tag(tags)));
            }
        }
        if self.json {
            return Ok(writeln!(self.text, "{}", Value::Object(row))?);
        }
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
        let mut csv = csv::WriterBuilder::new().buffer_capacity(256).from_writer(&mut self.text);
        csv.write_record(self.keys.iter().map(cell))?;
        Ok(csv.flush()?)
    }
}
