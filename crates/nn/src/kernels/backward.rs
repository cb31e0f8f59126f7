use super::{Panels, Shape, add_products, add_scaled, at_each_width, multiply_add, total};
use crate::{Entry, Rows};

/// Moments go no lower than this, or to zero. They would decay into denormals, which are slow.
const NEGLIGIBLE: f32 = 1e-30;

/// Rows that go through all panels together. Their inputs' gradients then stay in the cache until they
/// are whole, and a panel of the batch is still fetched once for many uses.
const TOGETHER: usize = 64;

/// Adam's constants, with a step's bias corrections folded into `rate` and `epsilon`.
#[derive(Clone, Copy)]
pub(crate) struct AdamConstants {
    pub rate: f32,
    pub epsilon: f32,
    pub beta1: f32,
    pub beta2: f32,
}

/// One step of Adam.
pub(crate) struct AdamStep<'a> {
    pub constants: AdamConstants,
    /// The rows to update, each with the factor by which its second moment decays in this step.
    pub rows: &'a [(u32, f32)],
    /// The first and second moment of each weight.
    pub moments: [&'a mut [f32]; 2],
}

/// Where the gradient of a layer's inputs goes.
pub(crate) struct Below<'a> {
    /// `batch × inputs`. An input that was zero, by ReLU or by dropout, passes no gradient back.
    pub gradient: &'a mut Panels,
    /// What dropout multiplied the others by.
    pub gain: f32,
    /// Memory for dot products in the making.
    pub sums: &'a mut Panels,
}

at_each_width! {
    /// Updates `weights` in place along their gradient `inputs × batch`, which is never stored.
    ///
    /// The gradient of an entry of `inputs` is the dot product of its rows of `batch` and of the old
    /// `weights`. Both gradients read the same rows, so one pass does for both.
    backward => backward_panels(weights: &mut [f32], inputs: &Rows, batch: &Panels, step: AdamStep, below: Option<Below>)
}

#[inline(always)]
fn backward_panels<const LANES: usize, const VECTOR: usize>(
    shape: Shape,
    weights: &mut [f32],
    inputs: &Rows,
    batch: &Panels,
    AdamStep { constants, rows, moments: [first, second] }: AdamStep,
    mut below: Option<Below>,
) {
    let [weights, first, second] =
        [weights, first, second].map(|all| all.as_chunks_mut::<LANES>().0);
    let samples = batch.shape().rows;
    if let Some(below) = &mut below {
        below.gradient.reshape(samples, shape.rows - 1).fill(0.0);
    }
    for rows in rows.chunks(TOGETHER) {
        let [start, end] = [rows[0], rows[rows.len() - 1]].map(|row| inputs.span(row.0 as usize));
        let mut below = below.as_mut().map(|Below { gradient, gain, sums }| {
            let sums = sums.reshape(1, VECTOR * (end.end - start.start));
            sums.fill(0.0);
            (gradient, *gain, sums.as_chunks_mut::<VECTOR>().0)
        });
        let batches = batch.values().as_chunks::<LANES>().0.chunks(samples.max(1));
        for (panel, batch) in batches.enumerate() {
            for &(row, decay) in rows {
                let (span, at) = (inputs.span(row as usize), panel * shape.rows + row as usize);
                let entries = &inputs.entries[span.clone()];
                let sums = below.as_mut().map(|(.., sums)| &mut sums[span.start - start.start..]);
                let row =
                    Row { weights: &mut weights[at], moments: [&mut first[at], &mut second[at]] };
                // As many columns at a time as leave their weights and gradients in registers.
                if VECTOR == 16 || LANES < 32 {
                    row.descend::<LANES, VECTOR>(entries, batch, sums, constants, decay);
                } else {
                    row.descend::<32, VECTOR>(entries, batch, sums, constants, decay);
                }
            }
        }
        if let Some((gradient, gain, sums)) = below {
            let (units, values) = (gradient.shape(), gradient.reshape(samples, shape.rows - 1));
            let mut sums = sums.iter();
            // The last row is the bias, whose input is a constant.
            for &(unit, _) in rows.iter().filter(|row| (row.0 as usize) < units.columns) {
                let column = &mut values[units.at(0, unit as usize)..];
                for (&(sample, _), sums) in inputs.row(unit as usize).iter().zip(&mut sums) {
                    column[sample as usize * units.lanes()] = gain * total(*sums);
                }
            }
        }
    }
}

/// One input's weights in one panel.
struct Row<'a, const LANES: usize> {
    weights: &'a mut [f32; LANES],
    moments: [&'a mut [f32; LANES]; 2],
}

impl<const LANES: usize> Row<'_, LANES> {
    /// `entries` are the input's value in each sample of the `batch`, and each adds to one of the `sums`.
    #[inline(always)]
    fn descend<const STRIP: usize, const VECTOR: usize>(
        self,
        entries: &[Entry],
        batch: &[[f32; LANES]],
        mut sums: Option<&mut [[f32; VECTOR]]>,
        constants: AdamConstants,
        decay: f32,
    ) {
        let Self { weights, moments: [first, second] } = self;
        for strip in 0..LANES / STRIP {
            let slopes = |sample: u32| batch[sample as usize].as_chunks::<STRIP>().0[strip];
            let weights = &mut weights.as_chunks_mut().0[strip];
            let (old, mut gradient) = (*weights, [0.0; STRIP]);
            if let Some(sums) = &mut sums {
                for (&(sample, input), sums) in entries.iter().zip(&mut **sums) {
                    let (slopes, mut own) = (slopes(sample), *sums);
                    add_scaled::<STRIP, VECTOR>(&mut gradient, input, &slopes);
                    add_products::<STRIP, VECTOR>(&mut own, &old, &slopes);
                    *sums = own;
                }
            } else {
                for &(sample, input) in entries {
                    add_scaled::<STRIP, VECTOR>(&mut gradient, input, &slopes(sample));
                }
            }
            let moments =
                [&mut first.as_chunks_mut().0[strip], &mut second.as_chunks_mut().0[strip]];
            adam::<STRIP, VECTOR>(constants, decay, &gradient, weights, moments);
        }
    }
}

#[inline(always)]
fn adam<const LANES: usize, const VECTOR: usize>(
    AdamConstants { rate, epsilon, beta1, beta2 }: AdamConstants,
    decay: f32,
    gradient: &[f32; LANES],
    weights: &mut [f32; LANES],
    [first, second]: [&mut [f32; LANES]; 2],
) {
    let (mut w, mut m, mut v) = (*weights, *first, *second);
    for lane in 0..LANES {
        let g = gradient[lane];
        let mean = multiply_add::<VECTOR>(beta1, m[lane], (1.0 - beta1) * g);
        let square = multiply_add::<VECTOR>(decay, v[lane], (1.0 - beta2) * g * g);
        m[lane] = if mean.abs() < NEGLIGIBLE { 0.0 } else { mean };
        v[lane] = if square > NEGLIGIBLE { square } else { NEGLIGIBLE };
    }
    let scales = over_root::<LANES, VECTOR>(v, epsilon);
    for lane in 0..LANES {
        w[lane] = multiply_add::<VECTOR>(-rate * m[lane], scales[lane], w[lane]);
    }
    (*weights, *first, *second) = (w, m, v);
}

/// 1 / (√value + `epsilon`), for values above zero. AVX2 estimates the root to three digits, and AVX-512
/// the whole to four. That is plenty for a step size, and takes a fraction of the time.
#[inline(always)]
fn over_root<const LANES: usize, const VECTOR: usize>(
    mut values: [f32; LANES],
    epsilon: f32,
) -> [f32; LANES] {
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;
    for values in values.as_chunks_mut::<VECTOR>().0 {
        match VECTOR {
            // SAFETY: only the AVX-512 build has vectors of 16 floats, and `values` holds as many.
            #[cfg(target_arch = "x86_64")]
            16 => unsafe {
                let squares = _mm512_loadu_ps(values.as_ptr());
                let sums =
                    _mm512_fmadd_ps(squares, _mm512_rsqrt14_ps(squares), _mm512_set1_ps(epsilon));
                _mm512_storeu_ps(values.as_mut_ptr(), _mm512_rcp14_ps(sums));
            },
            // SAFETY: likewise for AVX2, and eight.
            #[cfg(target_arch = "x86_64")]
            8 => unsafe {
                let squares = _mm256_loadu_ps(values.as_ptr());
                let sums =
                    _mm256_fmadd_ps(squares, _mm256_rsqrt_ps(squares), _mm256_set1_ps(epsilon));
                _mm256_storeu_ps(values.as_mut_ptr(), _mm256_div_ps(_mm256_set1_ps(1.0), sums));
            },
            _ => values.iter_mut().for_each(|value| *value = 1.0 / (value.sqrt() + epsilon)),
        }
    }
    values
}
