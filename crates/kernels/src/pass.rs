//! A batch's way through fully connected layers. Training and answering both take it.

use crate::activation::activate;
use crate::{Dropout, Panels, Rows, Shape, Width, multiply};

/// Memory that a pass through a network reuses.
#[derive(Debug, Default)]
pub struct Scratch {
    /// What entered each layer, with the constant input that carries its bias.
    pub inputs: Vec<Rows>,
    sums: Panels,
    /// What left the last layer, row after row.
    pub output: Vec<f32>,
}

impl Scratch {
    /// Begins a pass of `input` through so many `layers`, of which the first takes so many `columns`.
    pub fn begin(&mut self, input: &Rows, columns: usize, layers: usize) {
        self.inputs.resize_with(layers, Rows::default);
        let first = &mut self.inputs[0];
        first.clear();
        for row in input.iter() {
            first.entries.extend_from_slice(row);
            first.push([(columns as u32, 1.0)]);
        }
    }

    /// Passes layer `number`, with ReLU before all but the first. The last row of its `weights` is its bias.
    pub fn pass(
        &mut self,
        width: Width,
        number: usize,
        shape: Shape,
        weights: &[f32],
        dropout: Dropout,
    ) {
        if number > 0 {
            activate(width, &self.sums, dropout, number - 1, &mut self.inputs[number]);
        }
        multiply(width, shape, weights, &self.inputs[number], &mut self.sums);
        if number + 1 == self.inputs.len() {
            self.sums.shape().unpack(self.sums.values(), &mut self.output);
        }
    }
}
