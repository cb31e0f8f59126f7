use crate::lanes::{add_products, total};
use crate::width::at_each_width;
use crate::{Rows, Shape};

at_each_width! {
    /// Sets each entry of `choices` to the dot product of the row of `weights` that it names with
    /// its own row of `codes`, which is row-major.
    scores => scores_of_panels(weights: &[f32], codes: &[f32], choices: &mut Rows)
}

#[inline(always)]
fn scores_of_panels<const LANES: usize, const VECTOR: usize>(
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
            let mut sums = [0.0; VECTOR];
            for (panel, code) in padded.iter().enumerate() {
                let vector = &weights[panel * shape.rows + *choice as usize];
                add_products::<LANES, VECTOR>(&mut sums, vector, code);
            }
            *score = total(sums);
        }
    }
}
