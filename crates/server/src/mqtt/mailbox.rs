//! What the server and the threads that talk to the broker leave for each other, so that no answer waits for the broker.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use serde_json::{Map, Value, json};

use crate::shared::locked;

/// Devices that wait.
const MOST: usize = 100_000;

pub(super) type Row = Map<String, Value>;

#[derive(Default)]
pub(crate) struct Mailbox {
    /// Each device's newest row.
    pub(super) rows: Mutex<HashMap<String, (Instant, Row)>>,
    /// The devices whose entities are to be removed.
    pub(super) forgotten: Mutex<HashSet<String>>,
    /// What Home Assistant has sent, with its topic.
    pub(super) commands: Mutex<Vec<(String, String)>>,
    /// The number of the connection that is open, or 0.
    pub(super) connection: AtomicU64,
    /// Whether all must be said again.
    pub(super) is_doubted: AtomicBool,
}

impl Mailbox {
    /// Removes the entities of a `device`, whose name is in lower case.
    pub fn forget(&self, device: &str) {
        locked(&self.rows).remove(device);
        let mut forgotten = locked(&self.forgotten);
        if forgotten.len() < MOST {
            forgotten.insert(device.into());
        }
    }

    /// `metres` are in one of the row's units, if the site is on the Earth.
    pub fn publish(&self, device: &str, row: &Row, metres: Option<f64>) {
        let mut row = row.clone();
        row.insert("device".into(), device.into());
        if let Some(((lat, lon), radius)) = row
            .get("lat")
            .zip(row.get("lon"))
            .zip(row.get("radius").and_then(Value::as_f64))
            .filter(|_| row["status"] == "ok")
        {
            // Under the names that Home Assistant's trackers read.
            let place = [
                ("latitude", lat.clone()),
                ("longitude", lon.clone()),
                ("gps_accuracy", json!((radius * metres.unwrap_or(1.0)).ceil())),
            ];
            row.extend(place.map(|(key, value)| (key.to_owned(), value)));
        }
        let mut rows = locked(&self.rows);
        if rows.len() < MOST {
            rows.insert(device.to_lowercase(), (Instant::now(), row));
        }
    }
}
