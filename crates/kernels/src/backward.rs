use crate::lanes::{add_products, add_scaled, multiply_add, total};
use crate::width::at_each_width;
use crate::{Entry, Panels, Rows, Shape};

/// Moments go no lower than this, or to zero. They would decay into denormals, which are slow.
const NEGLIGIBLE: f32 = 1e-30;

/// Rows go through all panels together, with this many weights in each. Their inputs' gradients then stay in
/// the cache until they are whole, and a panel of the batch is still fetched once for many uses.
const TOGETHER: usize = 4096;

/// Adam's constants, with a step's bias corrections folded into `rate` and `epsilon`.
#[derive(Clone, Copy)]
pub struct AdamConstants {
    /// The step size.
    pub rate: f32,
    /// What is added to the root of the second moment.
    pub epsilon: f32,
    /// The decay of the first moment.
    pub beta1: f32,
    /// The decay of the second.
    pub beta2: f32,
}

/// One step of Adam.
pub struct AdamStep<'a> {
    /// Its constants.
    pub constants: AdamConstants,
    /// The rows to update, each with the factor by which its second moment decays in this step.
    pub rows: &'a [(u32, f32)],
    /// The first and second moment of each weight.
    pub moments: [&'a mut [f32]; 2],
}

/// Where the gradient of a layer's inputs goes.
pub struct Below<'a> {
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
    for rows in rows.chunks(TOGETHER / LANES) {
        let entries: Vec<&[Entry]> = rows.iter().map(|row| inputs.row(row.0 as usize)).collect();
        let mut below = below.as_mut().map(|Below { gradient, gain, sums }| {
            let sums = sums.reshape(1, VECTOR * entries.iter().map(|row| row.len()).sum::<usize>());
            sums.fill(0.0);
            (gradient, *gain, sums.as_chunks_mut::<VECTOR>().0)
        });
        let batches = batch.values().as_chunks::<LANES>().0.chunks(samples.max(1));
        for (panel, batch) in batches.enumerate() {
            let mut rest = below.as_mut().map(|(.., sums)| &mut **sums);
            for (&(row, decay), entries) in rows.iter().zip(&entries) {
                let at = panel * shape.rows + row as usize;
                let sums = rest.as_mut().and_then(|rest| rest.split_off_mut(..entries.len()));
                let gradient = gradients(&weights[at], entries, batch, sums);
                let moments = [&mut first[at], &mut second[at]];
                adam::<LANES, VECTOR>(constants, decay, &gradient, &mut weights[at], moments);
            }
        }
        if let Some((gradient, gain, sums)) = below {
            let units = gradient.shape();
            let values = gradient.reshape(samples, shape.rows - 1);
            let mut sums = sums.iter();
            let lanes = units.lanes();
            // The last row is the bias, whose input is a constant.
            for &(unit, _) in rows.iter().filter(|row| (row.0 as usize) < units.columns) {
                let column = &mut values[units.at(0, unit as usize)..];
                for (&(sample, _), sums) in inputs.row(unit as usize).iter().zip(&mut sums) {
                    column[sample as usize * lanes] = gain * total(*sums);
                }
            }
        }
    }
}

/// The gradient of one input's `weights` in one panel. `entries` are the input's value in each sample of the
/// `batch`, and each adds its own gradient to one of the `sums`.
#[inline(always)]
fn gradients<const LANES: usize, const VECTOR: usize>(
    &weights: &[f32; LANES],
    entries: &[Entry],
    batch: &[[f32; LANES]],
    sums: Option<&mut [[f32; VECTOR]]>,
) -> [f32; LANES] {
    let mut gradient = [0.0; LANES];
    if let Some(sums) = sums {
        for (&(sample, input), sums) in entries.iter().zip(sums) {
            let slopes = batch[sample as usize];
            let mut running = *sums;
            add_scaled::<LANES, VECTOR>(&mut gradient, input, &slopes);
            add_products(&mut running, &weights, &slopes);
            *sums = running;
        }
    } else {
        for &(sample, input) in entries {
            add_scaled::<LANES, VECTOR>(&mut gradient, input, &batch[sample as usize]);
        }
    }
    gradient
}

#[inline(always)]
fn adam<const LANES: usize, const VECTOR: usize>(
    AdamConstants { rate, epsilon, beta1, beta2 }: AdamConstants,
    decay: f32,
    gradient: &[f32; LANES],
    weights: &mut [f32; LANES],
    [first, second]: [&mut [f32; LANES]; 2],
) {
    let mut m = *first;
    let mut v = *second;
    for lane in 0..LANES {
        let g = gradient[lane];
        let mean = multiply_add::<VECTOR>(beta1, m[lane], (1.0 - beta1) * g);
        let square = multiply_add::<VECTOR>(decay, v[lane], (1.0 - beta2) * g * g);
        m[lane] = if mean.abs() < NEGLIGIBLE { 0.0 } else { mean };
        v[lane] = if square > NEGLIGIBLE { square } else { NEGLIGIBLE };
    }
    (*first, *second) = (m, v);
    let moments = m.as_chunks::<VECTOR>().0.iter().zip(v.as_chunks().0);
    for (weights, (m, v)) in weights.as_chunks_mut().0.iter_mut().zip(moments) {
        descend(weights, m, v, rate, epsilon);
    }
}

/// `weights` −= `rate` · `m` / (√`v` + `epsilon`), for `v` above zero. AVX2 estimates the root to three digits,
/// and AVX-512 the quotient to four. That is plenty for a step size, and takes a fraction of the time.
#[inline(always)]
fn descend<const VECTOR: usize>(
    weights: &mut [f32; VECTOR],
    m: &[f32; VECTOR],
    v: &[f32; VECTOR],
    rate: f32,
    epsilon: f32,
) {
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;
    match VECTOR {
        // SAFETY: only the AVX-512 build has vectors of 16 floats, and each array holds as many.
        #[cfg(target_arch = "x86_64")]
        16 => unsafe {
            let [w, m, v] = [weights.as_ptr(), m.as_ptr(), v.as_ptr()];
            let w = _mm512_loadu_ps(w);
            let m = _mm512_loadu_ps(m);
            let v = _mm512_loadu_ps(v);
            let root = _mm512_fmadd_ps(v, _mm512_rsqrt14_ps(v), _mm512_set1_ps(epsilon));
            let step = _mm512_mul_ps(m, _mm512_set1_ps(rate));
            _mm512_storeu_ps(
                weights.as_mut_ptr(),
                _mm512_fnmadd_ps(step, _mm512_rcp14_ps(root), w),
            );
        },
        // SAFETY: likewise for AVX2, and eight.
        #[cfg(target_arch = "x86_64")]
        8 => unsafe {
            let [w, m, v] = [weights.as_ptr(), m.as_ptr(), v.as_ptr()];
            let w = _mm256_loadu_ps(w);
            let m = _mm256_loadu_ps(m);
            let v = _mm256_loadu_ps(v);
            let root = _mm256_fmadd_ps(v, _mm256_rsqrt_ps(v), _mm256_set1_ps(epsilon));
            let step = _mm256_div_ps(m, root);
            _mm256_storeu_ps(weights.as_mut_ptr(), _mm256_fnmadd_ps(step, _mm256_set1_ps(rate), w));
        },
        _ => (0..VECTOR)
            .for_each(|lane| weights[lane] -= rate * m[lane] / (v[lane].sqrt() + epsilon)),
    }
}
