//! Examples as tensors. A scan with few candidates is padded with blanks, which a mask keeps out of every softmax.

use nn::candle_core::{Device, Result, Tensor};
use runtime::zoom::candidates::{CANDIDATES, FEATURES, LEADS, LINKS};

use crate::examples::Example;

/// Added to a blank's scores.
const EXCLUDED: f32 = -1e4;

/// The first dimension of each tensor is the example, and the second its candidate.
pub struct Batch {
    /// Each candidate's features.
    pub features: Tensor,
    /// 0 for a candidate, and far below that for a blank.
    pub mask: Tensor,
    /// For each candidate and link, its strength to each other candidate.
    pub links: Tensor,
    /// For each candidate and axis, its pull to each other candidate.
    pub pulls: Tensor,
    /// For each candidate and axis, its leads.
    pub leads: Tensor,
    /// Where each candidate lies from the truth.
    pub offsets: Tensor,
    /// 1 for a candidate in the true cell.
    pub hits: Tensor,
    /// What each example's error is measured against.
    pub baselines: Tensor,
}

impl Batch {
    /// Lays out some `examples`, each with a shift for the features of all its candidates.
    pub fn of(examples: &[(&Example, [f32; FEATURES])]) -> Result<Self> {
        let count = examples.len();
        let rows = count * CANDIDATES;
        let mut features = vec![0.0; rows * FEATURES];
        let mut mask = vec![EXCLUDED; rows];
        let mut links = vec![0.0; rows * LINKS * CANDIDATES];
        let mut pulls = vec![0.0; rows * 2 * CANDIDATES];
        let mut leads = vec![0.0; rows * 2 * LEADS];
        let mut offsets = vec![0.0; rows * 2];
        let mut hits = vec![0.0; rows];
        for (number, (example, shifts)) in examples.iter().enumerate() {
            for (row, candidate) in (number * CANDIDATES..).zip(&example.candidates) {
                let shifted: [f32; FEATURES] =
                    std::array::from_fn(|i| candidate.features[i] + shifts[i]);
                features[row * FEATURES..][..FEATURES].copy_from_slice(&shifted);
                mask[row] = 0.0;
                hits[row] = f32::from(candidate.cell == example.cell);
                for axis in 0..2 {
                    offsets[2 * row + axis] = candidate.position[axis] - example.position[axis];
                    leads[(2 * row + axis) * LEADS..][..LEADS]
                        .copy_from_slice(&candidate.leads.map(|lead| lead[axis]));
                }
                for (column, other) in example.candidates.iter().enumerate() {
                    for (link, strength) in candidate.links(other, column).into_iter().enumerate() {
                        links[(row * LINKS + link) * CANDIDATES + column] = strength;
                    }
                    for (axis, pull) in candidate.pull(other.position).into_iter().enumerate() {
                        pulls[(2 * row + axis) * CANDIDATES + column] = pull;
                    }
                }
            }
        }
        let tensor = |values: Vec<f32>, shape: &[usize]| {
            Tensor::from_vec(values, [&[count], shape].concat(), &Device::Cpu)
        };
        Ok(Self {
            features: tensor(features, &[CANDIDATES, FEATURES])?,
            mask: tensor(mask, &[CANDIDATES])?,
            links: tensor(links, &[CANDIDATES * LINKS, CANDIDATES])?,
            pulls: tensor(pulls, &[CANDIDATES * 2, CANDIDATES])?,
            leads: tensor(leads, &[CANDIDATES * 2, LEADS])?,
            offsets: tensor(offsets, &[CANDIDATES, 2])?,
            hits: tensor(hits, &[CANDIDATES])?,
            baselines: tensor(examples.iter().map(|(e, _)| e.baseline).collect(), &[])?,
        })
    }
}
