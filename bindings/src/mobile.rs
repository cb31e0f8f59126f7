//! Kotlin and Swift.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use runtime::Runtime;
use runtime::survey::Sample;

use crate::position::{self, Position};

/// Why a model cannot be opened or asked.
#[derive(Debug, thiserror::Error, uniffi::Error)]
#[uniffi(flat_error)]
pub enum ZoomlocError {
    /// The message gives the cause.
    #[error(transparent)]
    Refused(#[from] runtime::Error),
}

/// A model from `zoomloc export` or `zoomloc train`.
#[derive(uniffi::Object)]
pub struct Model(Runtime);

#[uniffi::export]
impl Model {
    /// Opens the content of its file.
    #[uniffi::constructor]
    pub fn new(bytes: Vec<u8>) -> Result<Self, ZoomlocError> {
        Ok(Self(Runtime::from_bytes(&bytes)?))
    }

    /// Locates one scan: each access point's address, with its dBm.
    pub fn locate(&self, readings: HashMap<String, f64>) -> Result<Position, ZoomlocError> {
        Ok(position::locate(&self.0, readings)?)
    }
}

/// Follows one device.
#[derive(uniffi::Object)]
pub struct Tracker(Runtime, Mutex<runtime::Tracker>);

#[uniffi::export]
impl Tracker {
    /// One that has seen nothing yet.
    #[uniffi::constructor]
    pub fn new(model: &Model) -> Self {
        Self(model.0.clone(), Mutex::default())
    }

    /// Takes in the accelerometer (m/s², with gravity) and the rotation vector, as Android gives them. Call it at
    /// least ten times a second.
    pub fn sense(
        &self,
        seconds: f64,
        acceleration: Vec<f32>,
        rotation: Vec<f32>,
    ) -> Result<(), ZoomlocError> {
        let [acceleration, rotation] = [acceleration, rotation]
            .map(|values| Vec::from_iter(values.into_iter().map(f64::from)));
        let sample =
            Sample::new(seconds, &acceleration, &rotation).map_err(runtime::Error::from)?;
        Ok(self.state().sense(sample)?)
    }

    /// Locates a scan that was taken at so many `seconds`, in the light of earlier scans and steps.
    pub fn update(
        &self,
        seconds: f64,
        readings: HashMap<String, f64>,
    ) -> Result<Position, ZoomlocError> {
        Ok(position::track(&self.0, &mut self.state(), seconds, readings)?)
    }

    /// Where the steps since the last scan have led by then.
    pub fn predict(&self, seconds: f64) -> Result<Position, ZoomlocError> {
        self.update(seconds, HashMap::new())
    }
}

impl Tracker {
    fn state(&self) -> MutexGuard<'_, runtime::Tracker> {
        self.1.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
