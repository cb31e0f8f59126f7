use candle_core::Device;
use candle_nn::Module;
use rand::Rng;
use store::Archive;
use survey::random::Random;

use crate::matrix::Matrix;
use crate::{Backend, Error, Rows, Width, plain};
use kernels::{Dropout, Panels, Scratch, Shape};

/// Fully connected layers with ReLU between them. It is a [`candle_nn::Module`] too.
pub struct Network {
    /// `(inputs + 1) × outputs` each; the last row is the bias.
    pub(crate) layers: Vec<Matrix>,
    pub(crate) backend: Backend,
}

fn shapes(widths: &[usize]) -> impl Iterator<Item = Shape> {
    widths.windows(2).map(|pair| Shape { rows: pair[0].saturating_add(1), columns: pair[1] })
}

impl Network {
    /// A network with these `widths`, from the input to the output. Weights and biases start
    /// uniform within ±1/√inputs, as PyTorch's do.
    pub fn new(widths: &[usize], backend: Backend, random: &mut Random) -> Result<Self, Error> {
        Self::build(widths, backend, |_, shape| {
            let limit = ((shape.rows - 1).max(1) as f32).sqrt().recip();
            Ok((0..shape.rows * shape.columns)
                .map(|_| random.random_range(-limit..limit))
                .collect())
        })
    }

    /// The network that [`Self::save`] stored under `name`.
    pub fn load(
        widths: &[usize],
        backend: Backend,
        name: &str,
        archive: &Archive,
    ) -> Result<Self, Error> {
        Self::build(widths, backend, |i, shape| {
            Ok(archive
                .get_finite(&format!("{name}.{i}"), shape.rows.saturating_mul(shape.columns))?)
        })
    }

    fn build(
        widths: &[usize],
        backend: Backend,
        mut values: impl FnMut(usize, Shape) -> Result<Vec<f32>, Error>,
    ) -> Result<Self, Error> {
        if widths.len() < 2 || widths.contains(&0) {
            return Err(Error::Widths);
        }
        let device = backend.device()?;
        let layer = |(i, shape)| Ok(Matrix::from_row_major(shape, &values(i, shape)?, &device)?);
        Ok(Self {
            layers: shapes(widths).enumerate().map(layer).collect::<Result<_, Error>>()?,
            backend,
        })
    }

    /// Stores each layer as `name.0`, `name.1` and so on: a row of weights for each input, then a
    /// row of biases.
    pub fn save(&self, name: &str, archive: &mut Archive) -> Result<(), Error> {
        for (i, layer) in self.layers.iter().enumerate() {
            archive.put(&format!("{name}.{i}"), &layer.to_row_major()?);
        }
        Ok(())
    }

    /// A copy of each layer's weights, outside candle. The last row of each is its bias.
    pub fn weights(&self) -> Result<Vec<Panels>, Error> {
        Ok(self.layers.iter().map(Matrix::to_panels).collect::<Result<_, _>>()?)
    }

    /// The share of each layer's inputs that was not zero in the last tuned pass with this `scratch`.
    pub fn live(&self, scratch: &Scratch) -> Vec<f64> {
        let share = |(rows, layer): (&Rows, &Matrix)| {
            (rows.entries().len() - rows.len()) as f64
                / (rows.len() * (layer.shape.rows - 1)) as f64
        };
        scratch.inputs.iter().zip(&self.layers).map(share).collect()
    }

    /// A copy with weights of its own.
    pub fn snapshot(&self) -> Result<Self, Error> {
        let copy = |m: &Matrix| Matrix::from_row_major(m.shape, &m.to_row_major()?, m.var.device());
        let layers = self.layers.iter().map(copy).collect::<Result<_, _>>()?;
        Ok(Self { layers, backend: self.backend })
    }

    /// Where its weights are, and so where the tensors of a loss must be.
    pub fn device(&self) -> &Device {
        self.layers[0].var.device()
    }

    /// Values in an input row.
    pub fn inputs(&self) -> usize {
        self.layers[0].shape.rows - 1
    }

    /// Values in an output row.
    pub fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].shape.columns
    }

    /// The outputs for a batch, row after row, without dropout.
    pub fn predict<'a>(&self, input: &Rows, scratch: &'a mut Scratch) -> Result<&'a [f32], Error> {
        match self.backend.width() {
            Some(width) => self.forward_tuned(width, input, Dropout::NONE, scratch)?,
            None if input.is_empty() => scratch.output.clear(),
            None => {
                scratch.output =
                    self.forward(&plain::tensor(self, input)?)?.flatten_all()?.to_vec1()?
            }
        }
        Ok(&scratch.output)
    }

    pub(crate) fn forward_tuned(
        &self,
        width: Width,
        input: &Rows,
        dropout: Dropout,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        scratch.begin(input, self.inputs(), self.layers.len());
        for (number, layer) in self.layers.iter().enumerate() {
            layer.read(|weights| scratch.pass(width, number, layer.shape, weights, dropout))?;
        }
        Ok(())
    }
}
