use super::{Panels, Shape, at_each_width, multiply_add};
use crate::Rows;

/// Products are summed in this many lanes, and the lanes only once at the end.
pub(crate) type Partial = [f32; 8];

/// The sum of the lanes.
pub(crate) fn total(p: &Partial) -> f32 {
    ((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]))
}

#[inline(always)]
fn add_products<const LANES: usize, const FUSED: bool>(
    mut sum: Partial,
    a: &[f32; LANES],
    b: &[f32; LANES],
) -> Partial {
    // Two chains, since each multiply-add waits four cycles for the one before it.
    let mut other = Partial::default();
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        for lane in 0..8 {
            sum[lane] = multiply_add::<FUSED>(a[lane], b[lane], sum[lane]);
            other[lane] = multiply_add::<FUSED>(a[lane + 8], b[lane + 8], other[lane]);
        }
    }
    std::array::from_fn(|lane| sum[lane] + other[lane])
}

at_each_width! {
    /// For each entry of `columns`, which pairs a row of `weights` with a row of `batch`, the dot
    /// product of the two. This is the gradient of a layer's input, at its live units only.
    dots => dots_of_panels(weights: &[f32], columns: &Rows, batch: &Panels, sums: &mut Vec<Partial>)
}

#[inline(always)]
fn dots_of_panels<const LANES: usize, const FUSED: bool>(
    shape: Shape,
    weights: &[f32],
    columns: &Rows,
    batch: &Panels,
    sums: &mut Vec<Partial>,
) {
    sums.clear();
    sums.resize(columns.entries.len(), Partial::default());
    let batches = batch.values().as_chunks::<LANES>().0.chunks(batch.shape().rows.max(1));
    for (weights, batch) in weights.as_chunks::<LANES>().0.chunks(shape.rows).zip(batches) {
        let mut start = 0;
        for (&weights, &end) in weights.iter().zip(&columns.ends) {
            for (&(row, _), sum) in columns.entries[start..end].iter().zip(&mut sums[start..end]) {
                *sum = add_products::<LANES, FUSED>(*sum, &weights, &batch[row as usize]);
            }
            start = end;
        }
    }
}

at_each_width! {
    /// Sets each entry of `choices` to the dot product of the row of `weights` that it names with
    /// its own row of `codes`, which is row-major.
    scores => scores_of_panels(weights: &[f32], codes: &[f32], choices: &mut Rows)
}

#[inline(always)]
fn scores_of_panels<const LANES: usize, const FUSED: bool>(
    shape: Shape,
    weights: &[f32],
    codes: &[f32],
    choices: &mut Rows,
) {
    let weights = weights.as_chunks::<LANES>().0;
    let mut padded = vec![[0.0; LANES]; shape.panels()];
    for (row, code) in codes.chunks(shape.columns).enumerate() {
        padded.as_flattened_mut()[..shape.columns].copy_from_slice(code);
        let span = choices.span(row);
        for (choice, score) in &mut choices.entries[span] {
            let mut sum = Partial::default();
            for (panel, code) in padded.iter().enumerate() {
                sum = add_products::<LANES, FUSED>(
                    sum,
                    &weights[panel * shape.rows + *choice as usize],
                    code,
                );
            }
            *score = total(&sum);
        }
    }
}
