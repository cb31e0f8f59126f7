use std::path::PathBuf;
use std::time::Duration;

use locator::{Evaluation, Model};
use site::Site;

use crate::Broker;

/// Turns the text that was pasted into the page into access points and dBm, or says why not.
pub type ReadScan = fn(&str) -> Result<Vec<(String, f32)>, String>;

/// What a client may ask of the server.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Bytes in a request's body, before and after unpacking. A plan or a backlog may have 16 MB.
    pub body: usize,
    /// Readings in a scan.
    pub readings: usize,
    /// Open connections. Each has one request in hand at most, so this bounds the queue too.
    pub connections: usize,
    /// The time to send a request's head, and again each megabyte of its body. An idle connection is closed after it.
    pub patience: Duration,
    /// Devices that are tracked. One more takes the place of the one that has been idle longest.
    pub devices: usize,
    /// A tracked device is forgotten once it has been silent for this long.
    pub idle: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            body: 1 << 20,
            readings: 2000,
            // Half of the 1,024 files that a process may usually open.
            connections: 512,
            patience: Duration::from_secs(10),
            devices: 20_000,
            idle: Duration::from_secs(3600),
        }
    }
}

/// What is served.
pub struct Service<M = Model> {
    /// The model that answers, or the [`Models`] that it comes from.
    pub model: M,
    /// Test scans for the page.
    pub test: Option<Evaluation>,
    /// What clients must send, if anything.
    pub token: Option<String>,
    /// Reads a scan that is pasted into the page.
    pub read_scan: ReadScan,
    /// What a client may ask.
    pub limits: Limits,
}

/// Where the model that answers comes from.
pub enum Models {
    /// It is given, and nothing is ever written. If it has a file, whatever replaces that takes over.
    One(Box<Model>, Option<PathBuf>),
    /// It is surveyed for, trained and kept in a folder.
    Site(Box<Site>),
}

impl From<Model> for Models {
    fn from(model: Model) -> Self {
        Self::One(model.into(), None)
    }
}

/// Whom a server tells of things unasked.
pub struct Outlets {
    /// Where tracked devices are published.
    pub broker: Option<Broker>,
    /// Tells the operator of a new model or a lost broker. It is never told of a scan or a device.
    pub note: fn(&str),
}

impl Default for Outlets {
    fn default() -> Self {
        Self { broker: None, note: |_| {} }
    }
}
