use std::path::PathBuf;
use std::time::Duration;

use locator::{Evaluation, Model};
use survey::Survey;

use crate::Broker;

/// Turns the text that was pasted into the page into access points and dBm, or says why not.
pub type ReadScan = fn(&str) -> Result<Vec<(String, f32)>, String>;
/// Reads files as one survey, or says why not.
pub type ReadSurveys = fn(&[PathBuf]) -> Result<Survey, String>;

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

/// The plainest [`Setup`]: one model, and nothing else.
pub struct Service {
    /// The model that answers.
    pub model: Model,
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
    /// It is given, and nothing is ever written.
    One {
        /// The model.
        model: Box<Model>,
        /// Test scans for the page.
        test: Option<Box<Evaluation>>,
        /// Its file. Whatever replaces that takes over.
        file: Option<PathBuf>,
    },
    /// It is surveyed for, trained and kept in a folder.
    Site {
        /// The folder, which is made if need be.
        folder: PathBuf,
        /// Reads its surveys.
        read_surveys: ReadSurveys,
    },
}

/// What is served.
pub struct Setup {
    /// Where the model comes from.
    pub models: Models,
    /// What clients must send, if anything.
    pub token: Option<String>,
    /// Reads a scan that is pasted into the page.
    pub read_scan: ReadScan,
    /// What a client may ask.
    pub limits: Limits,
    /// Where tracked devices are published.
    pub broker: Option<Broker>,
    /// Tells the operator of a new model or a lost broker. It is never told of a scan or a device.
    pub note: fn(&str),
}

impl From<Service> for Setup {
    fn from(Service { model, test, token, read_scan, limits }: Service) -> Self {
        let models = Models::One { model: model.into(), test: test.map(Box::new), file: None };
        Self { models, token, read_scan, limits, broker: None, note: |_| {} }
    }
}
