//! The reference path: candle's own layers and autograd.

use candle_core::{Result, Tensor};
use candle_nn::{Linear, Module};

use crate::matrix::Matrix;
use crate::{Network, Rows};
use kernels::Dropout;

impl Module for Network {
    /// The outputs for a dense `batch × inputs` tensor, without dropout.
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        forward(&self.layers, input, Dropout::NONE)
    }
}

/// A sparse batch as a tensor beside the network's weights.
pub(crate) fn tensor(network: &Network, input: &Rows) -> Result<Tensor> {
    let mut dense = Vec::new();
    input.write_dense(network.inputs(), &mut dense);
    Tensor::from_vec(dense, (input.len(), network.inputs()), network.device())
}

pub(crate) fn forward(layers: &[Matrix], input: &Tensor, dropout: Dropout) -> Result<Tensor> {
    let mut values = input.clone();
    for (i, layer) in layers.iter().enumerate() {
        if i > 0 {
            values = drop_units(&values.relu()?, dropout, i - 1)?;
        }
        let matrix = layer.tensor()?;
        let inputs = layer.shape.rows - 1;
        let linear =
            Linear::new(matrix.narrow(0, 0, inputs)?.contiguous()?.t()?, Some(matrix.get(inputs)?));
        values = linear.forward(&values)?;
    }
    Ok(values)
}

/// candle's own dropout cannot be seeded on the CPU.
fn drop_units(values: &Tensor, dropout: Dropout, layer: usize) -> Result<Tensor> {
    if dropout.chance == 0.0 {
        return Ok(values.clone());
    }
    let (rows, units) = values.dims2()?;
    let row = |row| (0..units as u32).map(move |unit| dropout.lottery(layer, row).keeps(unit));
    let mask = (0..rows).flat_map(row).map(|kept| if kept { dropout.gain() } else { 0.0 });
    values * Tensor::from_iter(mask, values.device())?.reshape((rows, units))?
}
