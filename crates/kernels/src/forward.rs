use crate::lanes::add_scaled;
use crate::panels::NARROW;
use crate::width::at_each_width;
use crate::{Entry, Panels, Rows, Shape};

/// Skipping zeros loads a weight for every product, while a block uses each one for this many rows.
const BLOCK: usize = 6;
/// A block multiplies its zeros too. It is the faster once this many of its rows share the average input.
const SHARED: usize = 3;

/// The inputs that are live in any row of a block, each with its value in every row.
type Block = Vec<(u32, [f32; BLOCK])>;

at_each_width! {
    /// `output = input × weights`.
    multiply => multiply_panels(weights: &[f32], input: &Rows, output: &mut Panels)
}

#[inline(always)]
fn multiply_panels<const LANES: usize, const VECTOR: usize>(
    shape: Shape,
    weights: &[f32],
    input: &Rows,
    output: &mut Panels,
) {
    let batch = input.len();
    let output = output.reshape(batch, shape.columns).as_chunks_mut::<LANES>().0;
    let blocks = if LANES > NARROW { blocks(input, shape.rows) } else { Vec::new() };
    let panels = weights.as_chunks::<LANES>().0.chunks(shape.rows);
    for (weights, output) in panels.zip(output.chunks_mut(batch.max(1))) {
        for (block, output) in blocks.iter().zip(output.as_chunks_mut().0) {
            // As many columns at a time as leave the sums of all rows in registers.
            match VECTOR {
                16 => multiply_block::<LANES, LANES, VECTOR>(block, weights, output),
                _ => multiply_block::<LANES, NARROW, VECTOR>(block, weights, output),
            }
        }
        for (row, output) in output.iter_mut().enumerate().skip(blocks.len() * BLOCK) {
            *output = combine::<LANES, VECTOR>(input.row(row), weights);
        }
    }
}

/// The sum of the rows of `weights` that `entries` name, each times its value.
#[inline(always)]
fn combine<const LANES: usize, const VECTOR: usize>(
    entries: &[Entry],
    weights: &[[f32; LANES]],
) -> [f32; LANES] {
    let mut even = [0.0; LANES];
    let mut odd = [0.0; LANES];
    // A multiply-add waits four cycles for the one before it, so it takes eight registers of sums to keep
    // the processor busy. Where a row fills fewer, two sums take turns.
    let (pairs, rest) = if LANES < 8 * VECTOR { entries.as_chunks() } else { (&[][..], entries) };
    for &[a, b] in pairs {
        add_scaled::<LANES, VECTOR>(&mut even, a.1, &weights[a.0 as usize]);
        add_scaled::<LANES, VECTOR>(&mut odd, b.1, &weights[b.0 as usize]);
    }
    for &(index, value) in rest {
        add_scaled::<LANES, VECTOR>(&mut even, value, &weights[index as usize]);
    }
    add_scaled::<LANES, VECTOR>(&mut even, 1.0, &odd);
    even
}

/// The rows of `input` in blocks, as far as they fill them; or none, if the rows share too little.
#[inline(always)]
fn blocks(input: &Rows, width: usize) -> Vec<Block> {
    // Below a third live, rows hardly ever share enough to pay for finding out.
    if 3 * input.entries.len() < input.len() * width {
        return Vec::new();
    }
    let block = |number: usize| {
        let mut block: Block = (0..width as u32).map(|input| (input, [0.0; BLOCK])).collect();
        for row in 0..BLOCK {
            for &(input, value) in input.row(number * BLOCK + row) {
                block[input as usize].1[row] = value;
            }
        }
        block.retain(|(_, values)| values.iter().fold(0, |any, value| any | value.to_bits()) != 0);
        block
    };
    let blocks: Vec<Block> = (0..input.len() / BLOCK).map(block).collect();
    let pays = SHARED * blocks.iter().map(Vec::len).sum::<usize>() <= input.entries.len();
    if pays { blocks } else { Vec::new() }
}

#[inline(always)]
fn multiply_block<const LANES: usize, const STRIP: usize, const VECTOR: usize>(
    block: &Block,
    weights: &[[f32; LANES]],
    output: &mut [[f32; LANES]; BLOCK],
) {
    for strip in 0..LANES / STRIP {
        let [mut a, mut b, mut c, mut d, mut e, mut f] = [[0.0; STRIP]; BLOCK];
        for (input, values) in block {
            let weights = weights[*input as usize].as_chunks::<STRIP>().0[strip];
            add_scaled::<STRIP, VECTOR>(&mut a, values[0], &weights);
            add_scaled::<STRIP, VECTOR>(&mut b, values[1], &weights);
            add_scaled::<STRIP, VECTOR>(&mut c, values[2], &weights);
            add_scaled::<STRIP, VECTOR>(&mut d, values[3], &weights);
            add_scaled::<STRIP, VECTOR>(&mut e, values[4], &weights);
            add_scaled::<STRIP, VECTOR>(&mut f, values[5], &weights);
        }
        for (output, sums) in output.iter_mut().zip([a, b, c, d, e, f]) {
            output.as_chunks_mut::<STRIP>().0[strip] = sums;
        }
    }
}
