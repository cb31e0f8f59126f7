use std::cell::RefCell;

use kernels::{Dropout, Entry, Panels, Rows, Scratch, Width};
use store::Archive;

thread_local! {
    /// An answer passes through many small networks, and their memory would cost as much as their arithmetic.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// A trained network: fully connected layers with ReLU between them. Each has a row of weights for each
/// input, and then a row of biases.
pub struct Layers(pub Vec<Panels>);

impl Layers {
    /// The outputs for one sparse `input`.
    pub fn predict(&self, input: impl IntoIterator<Item = Entry>) -> Vec<f32> {
        let mut rows = Rows::default();
        rows.push(input);
        self.predict_rows(&rows)
    }

    /// The outputs for several dense `inputs`. Both lie row after row.
    pub fn predict_dense(&self, inputs: &[f32]) -> Vec<f32> {
        let mut rows = Rows::default();
        for row in inputs.chunks(self.0[0].shape().rows - 1) {
            rows.push((0..row.len() as u32).zip(row.iter().copied()));
        }
        self.predict_rows(&rows)
    }

    pub(crate) fn predict_rows(&self, rows: &Rows) -> Vec<f32> {
        let mut scratch = SCRATCH.take();
        scratch.begin(rows, self.0[0].shape().rows - 1, self.0.len());
        for (number, layer) in self.0.iter().enumerate() {
            scratch.pass(Width::widest(), number, layer.shape(), layer.values(), Dropout::NONE);
        }
        let output = std::mem::take(&mut scratch.output);
        SCRATCH.set(scratch);
        output
    }

    /// How many outputs it has.
    pub fn outputs(&self) -> usize {
        self.0.last().map_or(0, |layer| layer.shape().columns)
    }

    /// Stores the layers as `name.0`, `name.1` and so on.
    pub fn save(&self, name: &str, archive: &mut Archive) {
        for (number, layer) in self.0.iter().enumerate() {
            archive.put(&format!("{name}.{number}"), &layer.row_major());
        }
    }

    /// Takes a network of so many `inputs` out of the `archive`. Each layer's length gives its width.
    pub fn load(
        name: &str,
        mut inputs: usize,
        archive: &mut Archive,
    ) -> Result<Self, store::Error> {
        let mut layers = Vec::new();
        while layers.is_empty() || archive.has(&format!("{name}.{}", layers.len())) {
            let values = archive.take_finite(&format!("{name}.{}", layers.len()))?;
            let outputs = values.len() / (inputs + 1);
            store::Error::unless(outputs > 0 && values.len() == (inputs + 1) * outputs, name)?;
            layers.push(Panels::of(&values, outputs));
            inputs = outputs;
        }
        Ok(Self(layers))
    }
}
