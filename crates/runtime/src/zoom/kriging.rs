//! Simple kriging between surveyed places, with Sørensen similarity for the covariance. Unlike weights
//! of one over the distance, it discounts places that are alike, and can reach beyond them.

use super::map::{Dense, Row};

/// The weight of each of the `rows` in the scan `query`. Weights may be negative, and add up to less
/// than 1 where the rows have little to say. `nugget` is the variance of a scan that no other shares.
/// Access points that the scan does not hear count `absent` times, since they may have gone.
pub(crate) fn weights(rows: &[&Row], query: &Row, nugget: f64, absent: f64) -> Vec<f64> {
    let query = Dense::of(query);
    let weighed =
        |&(ap, value): &(u32, f64)| (ap, value * [absent, 1.0][usize::from(query.at(ap) > 0.0)]);
    let rows: Vec<Row> = rows.iter().map(|row| row.iter().map(weighed).collect()).collect();
    let sums: Vec<f64> = rows.iter().map(|row| row.iter().map(|entry| entry.1).sum()).collect();
    let similarity =
        |dense: &Dense, i: usize| 2.0 * dense.shared(1.0, &rows[i]) / (dense.sum + sums[i]);

    // Cholesky's method: the similarity is positive definite, and the nugget keeps it well so.
    let count = rows.len();
    let mut lower = vec![0.0; count * count];
    let mut weights = vec![0.0; count];
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for (i, row) in rows.iter().enumerate() {
        let row = Dense::of(row);
        for j in 0..=i {
            let covariance = if i == j { 1.0 + nugget } else { similarity(&row, j) };
            let rest = covariance - dot(&lower[i * count..][..j], &lower[j * count..][..j]);
            lower[i * count + j] =
                if i == j { rest.max(nugget).sqrt() } else { rest / lower[j * count + j] };
        }
        let known = dot(&lower[i * count..][..i], &weights[..i]);
        weights[i] = (similarity(&query, i) - known) / lower[i * count + i];
    }
    for i in (0..count).rev() {
        let later: f64 = (i + 1..count).map(|j| lower[j * count + i] * weights[j]).sum();
        weights[i] = (weights[i] - later) / lower[i * count + i];
    }
    weights
}
