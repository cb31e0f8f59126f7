use super::{Panels, Shape, at_each_width, combine, multiply_add};
use crate::Rows;

/// Moments below this become zero. They would decay into denormals, which are slow.
const NEGLIGIBLE: f32 = 1e-30;

/// One step of Adam, with its bias corrections folded into `rate` and `epsilon`.
pub(crate) struct AdamStep<'a> {
    pub rate: f32,
    pub epsilon: f32,
    pub beta1: f32,
    pub beta2: f32,
    /// The rows to update, each with the factor by which its second moment decays in this step.
    pub rows: &'a [(u32, f32)],
    /// The first and second moment of each weight.
    pub moments: [&'a mut [f32]; 2],
}

at_each_width! {
    /// Updates `weights` in place along the gradient `columns × batch`, which is never stored.
    descend => descend_panels(weights: &mut [f32], columns: &Rows, batch: &Panels, step: AdamStep)
}

#[inline(always)]
fn descend_panels<const LANES: usize, const FUSED: bool>(
    shape: Shape,
    weights: &mut [f32],
    columns: &Rows,
    batch: &Panels,
    step: AdamStep,
) {
    let AdamStep { rate, epsilon, beta1, beta2, rows, moments: [first, second] } = step;
    let [weights, first, second] =
        [weights, first, second].map(|all| all.as_chunks_mut::<LANES>().0);
    let batches = batch.values().as_chunks::<LANES>().0.chunks(batch.shape().rows.max(1));
    for (panel, batch) in batches.enumerate() {
        for &(row, decay) in rows {
            let gradient = combine::<LANES, FUSED>(columns.row(row as usize), batch);
            let at = panel * shape.rows + row as usize;
            let (mut w, mut m, mut v) = (weights[at], first[at], second[at]);
            for lane in 0..LANES {
                let g = gradient[lane];
                let mean = multiply_add::<FUSED>(beta1, m[lane], (1.0 - beta1) * g);
                let square = multiply_add::<FUSED>(decay, v[lane], (1.0 - beta2) * g * g);
                m[lane] = if mean.abs() < NEGLIGIBLE { 0.0 } else { mean };
                v[lane] = if square < NEGLIGIBLE { 0.0 } else { square };
                w[lane] -= rate * m[lane] / (v[lane].sqrt() + epsilon);
            }
            (weights[at], first[at], second[at]) = (w, m, v);
        }
    }
}
