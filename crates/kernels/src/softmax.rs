/// Turns scores into probabilities. Minus the wanted probabilities, they are the gradient of the
/// cross-entropy.
pub fn softmax(scores: &mut [f32]) {
    let top = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    // Cut off at e⁻³⁰, long before products of probabilities become denormal.
    scores.iter_mut().for_each(|score| *score = (*score - top).max(-30.0).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

/// The index of the largest value; the first, if several are.
pub fn best(values: &[f32]) -> usize {
    (0..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}
