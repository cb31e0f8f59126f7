//! An answer as the command line, the server and Python all give it.

use serde_json::{Map, Value, json};

use crate::{Fix, Query, Runtime};

/// A hundred-millionth of a degree is a millimetre.
const DEGREE_DECIMALS: i32 = 8;
const PROBABILITY_DECIMALS: i32 = 4;

impl Runtime {
    /// A coordinate or a length to the decimals that matter on this site: millimetres, for a building in metres.
    pub fn rounded(&self, length: f64) -> f64 {
        rounded(length, (2.5 - self.layout().gap().log10()).ceil().clamp(3.0, 15.0) as i32)
    }

    /// [`Self::exact_row`] to the decimals that matter, for people to read.
    pub fn row(&self, fix: &Fix, query: Query) -> Map<String, Value> {
        let mut row = self.exact_row(fix, query);
        for (key, value) in &mut row {
            let Some(number) = value.as_f64() else { continue };
            *value = json!(match key.as_str() {
                "lat" | "lon" => rounded(number, DEGREE_DECIMALS),
                key if key.ends_with("probability") => rounded(number, PROBABILITY_DECIMALS),
                _ => self.rounded(number),
            });
        }
        row
    }

    /// A fix under its keys. Every fix of a model has the same keys for one `query`.
    pub fn exact_row(&self, fix: &Fix, query: Query) -> Map<String, Value> {
        let mut row = vec![
            ("status", json!(fix.status)),
            ("x", json!(fix.position.map(|position| position.x))),
            ("y", json!(fix.position.map(|position| position.y))),
            ("radius", json!(fix.radius)),
            ("floor", json!(fix.level.floor.as_deref())),
            ("building", json!(fix.level.building.as_deref())),
        ];
        if !self.rooms().is_empty() {
            row.push(("room", json!(fix.room.as_deref())));
        }
        if self.frame().is_georeferenced() {
            row.extend([
                ("lat", json!(fix.degrees.map(|at| at.lat))),
                ("lon", json!(fix.degrees.map(|at| at.lon))),
            ]);
        }
        row.push(("floor_probability", json!(fix.floor_probability)));
        if !self.rooms().is_empty() {
            row.push(("room_probability", json!(fix.room_probability)));
        }
        if query.resolution.is_some() {
            let last = fix.windows.last();
            row.extend([
                ("window_radius", json!(last.map(|step| step.window.radius))),
                ("window_probability", json!(last.map(|step| step.probability))),
            ]);
        }
        row.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    // Adding zero turns −0 into 0.
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0
}
