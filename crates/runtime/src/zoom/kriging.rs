//! Simple kriging between the candidates, with Sørensen's similarity for the covariance. Unlike weights of one over
//! the distance, it discounts places that are alike, and can reach beyond them. The matcher is told its weights.

use super::Fingerprint;
use super::profile::{Query, Weight, least};

/// How much an access point counts that the scan does not hear. It may have gone.
const ABSENT: f32 = 0.7;
/// Sums run in this many lanes, which the compiler makes vector instructions of.
const LANES: usize = 16;

/// How alike some fingerprints are, from 0 to 1.
pub(super) struct Similarities {
    /// To each other, row after row.
    pub mutual: Vec<f32>,
    to_scan: Vec<f32>,
}

impl Similarities {
    pub fn new(query: &Query, fingerprints: &[&Fingerprint], weights: &[Weight]) -> Self {
        let heard = query.aps.len() as u32;
        let mut columns = query.columns.clone();
        let mut width = heard + 1;
        for other in fingerprints.iter().flat_map(|fingerprint| &fingerprint.0) {
            let is_new = columns[other.ap as usize] == heard;
            columns[other.ap as usize] += u32::from(is_new) * (width - heard);
            width += u32::from(is_new);
        }
        let width = (width as usize).next_multiple_of(LANES);
        let mut values = vec![0.0; (fingerprints.len() + 1) * width];
        for (row, fingerprint) in values.chunks_mut(width).zip(fingerprints) {
            for other in &fingerprint.0 {
                let column = columns[other.ap as usize];
                let powers = weights[other.ap as usize].powers(other.strength(), other.share());
                row[column as usize] = powers[2] * if column < heard { 1.0 } else { ABSENT };
            }
        }
        let count = fingerprints.len();
        for (value, powers) in values[count * width..].iter_mut().zip(&query.values) {
            *value = powers[2];
        }

        let rows: Vec<&[f32]> = values.chunks(width).collect();
        let sums: Vec<f32> = rows.iter().map(|row| shared(row, row).max(1e-9)).collect();
        let similarity = |a: usize, b: usize| 2.0 * shared(rows[a], rows[b]) / (sums[a] + sums[b]);
        let mut mutual = vec![1.0; count * count];
        for a in 0..count {
            for b in 0..a {
                mutual[a * count + b] = similarity(a, b);
                mutual[b * count + a] = mutual[a * count + b];
            }
        }
        Self { mutual, to_scan: (0..count).map(|row| similarity(row, count)).collect() }
    }

    /// The weight of each fingerprint in the scan. Weights may be negative, and add up to less than 1 where the
    /// fingerprints have little to say. `nugget` is the variance of a scan that no other shares.
    pub fn weights(&self, nugget: f32) -> Vec<f32> {
        // Cholesky's method: the similarity is positive definite, and the nugget keeps it well so.
        let count = self.to_scan.len();
        let mut lower = vec![0.0; count * count];
        let mut weights = vec![0.0; count];
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        for i in 0..count {
            for j in 0..=i {
                let known = dot(&lower[i * count..][..j], &lower[j * count..][..j]);
                let rest = self.mutual[i * count + j] - known;
                lower[i * count + j] = match i == j {
                    true => (rest.max(0.0) + nugget).sqrt(),
                    false => rest / lower[j * count + j],
                };
            }
            let known = dot(&lower[i * count..][..i], &weights[..i]);
            weights[i] = (self.to_scan[i] - known) / lower[i * count + i];
        }
        for i in (0..count).rev() {
            let later: f32 = (i + 1..count).map(|j| lower[j * count + i] * weights[j]).sum();
            weights[i] = (weights[i] - later) / lower[i * count + i];
        }
        weights
    }
}

/// What two rows have in common: the numerator of Sørensen's similarity.
fn shared(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + least(a[lane], b[lane]));
    }
    sums.iter().sum()
}
