/// The probability that a standard normal variable is below `z`, to within 2 × 10⁻⁷. It is formula
/// 26.2.19 of Abramowitz and Stegun, which needs no exponential; an answer takes thousands of these.
pub(crate) fn below(z: f64) -> f64 {
    const TERMS: [f64; 7] =
        [5.383e-6, 4.88906e-5, 3.80036e-5, 3.2776263e-3, 2.11410061e-2, 4.9867347e-2, 1.0];
    let x = z.abs().min(40.0);
    let tail = 0.5 / TERMS.iter().fold(0.0, |sum, term| sum * x + term).powi(16);
    if z < 0.0 { tail } else { 1.0 - tail }
}

/// The probability that a normal variable lies within `radius` of a point `offset` from its mean.
pub(crate) fn within(radius: f64, offset: f64, deviation: f64) -> f64 {
    let scale = deviation.max(f64::MIN_POSITIVE).recip();
    below((radius - offset.abs()) * scale) - below((-radius - offset.abs()) * scale)
}
