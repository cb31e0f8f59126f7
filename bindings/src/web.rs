//! JavaScript.

use std::collections::HashMap;

use runtime::Runtime;
use runtime::survey::Sample;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::position::{self, Position};

/// Each access point's address, with its dBm.
#[derive(serde::Deserialize, Tsify)]
#[tsify(hashmap_as_object)]
pub struct Readings(HashMap<String, f64>);

fn named(readings: &Ts<Readings>) -> Result<HashMap<String, f64>, JsError> {
    let wrong = |_| JsError::new("readings are an object that gives each address a number of dBm");
    Ok(readings.to_rust().map_err(wrong)?.0)
}

/// A model from `zoomloc export` or `zoomloc train`.
#[wasm_bindgen]
pub struct Model(Runtime);

#[wasm_bindgen]
impl Model {
    /// Opens the content of its file.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Result<Model, JsError> {
        // Anything but an array arrives empty, and an ArrayBuffer is none.
        if bytes.is_empty() {
            return Err(JsError::new("give the model's bytes as a Uint8Array"));
        }
        Ok(Self(Runtime::from_bytes(bytes)?))
    }

    /// Locates one scan.
    pub fn locate(&self, readings: Ts<Readings>) -> Result<Ts<Position>, JsError> {
        Ok(position::locate(&self.0, named(&readings)?)?.into_ts()?)
    }
}

/// Follows one device.
#[wasm_bindgen]
pub struct Tracker(Runtime, runtime::Tracker);

#[wasm_bindgen]
impl Tracker {
    /// One that has seen nothing yet.
    #[wasm_bindgen(constructor)]
    pub fn new(model: &Model) -> Tracker {
        Self(model.0.clone(), runtime::Tracker::default())
    }

    /// Takes in the accelerometer (m/s², with gravity) and the rotation vector, as Android gives them. Call it at
    /// least ten times a second.
    pub fn sense(
        &mut self,
        seconds: f64,
        #[wasm_bindgen(unchecked_param_type = "ArrayLike<number>")] acceleration: &[f64],
        #[wasm_bindgen(unchecked_param_type = "ArrayLike<number>")] rotation: &[f64],
    ) -> Result<(), JsError> {
        Ok(self.1.sense(Sample::new(seconds, acceleration, rotation)?)?)
    }

    /// Locates a scan that was taken at so many `seconds`, in the light of earlier scans and steps.
    pub fn update(
        &mut self,
        seconds: f64,
        readings: Ts<Readings>,
    ) -> Result<Ts<Position>, JsError> {
        Ok(position::track(&self.0, &mut self.1, seconds, named(&readings)?)?.into_ts()?)
    }

    /// Where the steps since the last scan have led by then.
    pub fn predict(&mut self, seconds: f64) -> Result<Ts<Position>, JsError> {
        Ok(position::track(&self.0, &mut self.1, seconds, HashMap::new())?.into_ts()?)
    }
}
