use super::panels::NARROW;
use super::{Panels, Shape, at_each_width, combine, multiply_add};
use crate::Rows;

/// Skipping zeros loads a weight for every product, while the dense kernel uses each one for
/// `BLOCK` rows. Above this share of live inputs the dense one is faster.
const DENSE_ABOVE: f64 = 0.6;
const BLOCK: usize = 6;

at_each_width! {
    /// `output = input × weights`.
    multiply => multiply_panels(weights: &[f32], input: &Rows, output: &mut Panels)
}

#[inline(always)]
fn multiply_panels<const LANES: usize, const FUSED: bool>(
    shape: Shape,
    weights: &[f32],
    input: &Rows,
    output: &mut Panels,
) {
    let batch = input.len();
    let output = output.reshape(batch, shape.columns).as_chunks_mut::<LANES>().0;
    if batch == 0 {
        return;
    }
    let live = input.entries.len() as f64 / (batch * shape.rows) as f64;
    let mut dense = Vec::new();
    if live > DENSE_ABOVE && batch >= BLOCK {
        input.write_dense(shape.rows, &mut dense);
    }
    let panels = weights.as_chunks::<LANES>().0.chunks(shape.rows);
    for (weights, output) in panels.zip(output.chunks_mut(batch)) {
        let mut done = 0;
        for block in dense.chunks_exact(BLOCK * shape.rows) {
            multiply_block::<LANES, FUSED>(block, weights, &mut output[done..done + BLOCK]);
            done += BLOCK;
        }
        for (row, output) in output.iter_mut().enumerate().skip(done) {
            *output = combine::<LANES, FUSED>(input.row(row), weights);
        }
    }
}

#[inline(always)]
fn multiply_block<const LANES: usize, const FUSED: bool>(
    block: &[f32],
    weights: &[[f32; LANES]],
    output: &mut [[f32; LANES]],
) {
    let inputs: [&[f32]; BLOCK] =
        std::array::from_fn(|row| &block[row * weights.len()..][..weights.len()]);
    for strip in 0..LANES / NARROW {
        let mut sums = [[0.0; NARROW]; BLOCK];
        for (i, weights) in weights.iter().enumerate() {
            let weights = weights.as_chunks::<NARROW>().0[strip];
            for row in 0..BLOCK {
                for lane in 0..NARROW {
                    sums[row][lane] =
                        multiply_add::<FUSED>(inputs[row][i], weights[lane], sums[row][lane]);
                }
            }
        }
        for (output, sums) in output.iter_mut().zip(sums) {
            output.as_chunks_mut::<NARROW>().0[strip] = sums;
        }
    }
}
