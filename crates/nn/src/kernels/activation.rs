use survey::random::mix;

use super::{Panels, Width};
use crate::{Entry, Rows};

/// Which units of a batch are dropped. A hash decides, so every backend drops the same ones and
/// the kernels need ask only about the live ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dropout {
    pub chance: f32,
    pub seed: u64,
}

impl Dropout {
    pub const NONE: Self = Self { chance: 0.0, seed: 0 };

    /// What the units that stay are multiplied by, so that their expected sum is unchanged.
    pub fn gain(self) -> f32 {
        1.0 / (1.0 - self.chance)
    }

    /// Decides for the units of one row of one layer.
    pub fn lottery(self, layer: usize, row: usize) -> Lottery {
        Lottery {
            key: mix(self.seed ^ mix((layer as u64) << 32 | row as u64)) as u32,
            threshold: (f64::from(self.chance) * 2.0_f64.powi(32)) as u32,
        }
    }
}

/// A unit stays if the hash of its number and the `key` reaches the `threshold`.
#[derive(Clone, Copy)]
pub(crate) struct Lottery {
    key: u32,
    threshold: u32,
}

impl Lottery {
    /// The multipliers of MurmurHash3's finaliser. 32 bits, so that a vector holds 16 hashes.
    const MULTIPLIERS: [u32; 2] = [0x85EB_CA6B, 0xC2B2_AE35];

    pub fn keeps(self, unit: u32) -> bool {
        let round = |hash: u32, multiplier: u32| (hash ^ (hash >> 15)).wrapping_mul(multiplier);
        Self::MULTIPLIERS.into_iter().fold(self.key.wrapping_add(unit), round) >= self.threshold
    }
}

/// ReLU and dropout: gathers the live units of `sums` into `live`, and ends each row with the
/// constant input that carries the next layer's bias.
pub(crate) fn activate(
    width: Width,
    sums: &Panels,
    dropout: Dropout,
    layer: usize,
    live: &mut Rows,
) {
    let shape = sums.shape();
    let mut buffer = vec![(0, 0.0); shape.panels() * shape.lanes()];
    live.clear();
    for row in 0..shape.rows {
        let lottery = (dropout.chance > 0.0).then(|| (dropout.lottery(layer, row), dropout.gain()));
        let count = match width {
            // SAFETY: the guard has checked that the processor has these instructions.
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 if width.runs_here() => unsafe {
                compress(sums, row, lottery, &mut buffer)
            },
            _ => gather(width, sums, row, lottery, &mut buffer),
        };
        live.entries.extend_from_slice(&buffer[..count]);
        live.push([(shape.columns as u32, 1.0)]);
    }
}

/// Writes the live units of a `row` to the front of `live`, and counts them.
fn gather(
    width: Width,
    sums: &Panels,
    row: usize,
    dropout: Option<(Lottery, f32)>,
    live: &mut [Entry],
) -> usize {
    let (shape, mut count) = (sums.shape(), 0);
    for first in (0..shape.columns).step_by(shape.lanes()) {
        let values = &sums.values()[shape.at(row, first)..][..shape.lanes()];
        let mut mask = positive(width, values);
        while mask != 0 {
            let lane = mask.trailing_zeros() as usize;
            live[count] = ((first + lane) as u32, values[lane]);
            count += 1;
            mask &= mask - 1;
        }
    }
    dropout.map_or(count, |(lottery, gain)| thin(&mut live[..count], lottery, gain))
}

/// [`gather`] without a branch that depends on the values, by AVX-512's instruction for it.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,popcnt")]
fn compress(
    sums: &Panels,
    row: usize,
    dropout: Option<(Lottery, f32)>,
    live: &mut [Entry],
) -> usize {
    use std::arch::x86_64::*;
    const { assert!(size_of::<Entry>() == 8 && std::mem::offset_of!(Entry, 1) == 4) };
    let all = |value: u32| _mm512_set1_epi32(value as i32);
    // These pair each of the first eight units with its value, and each of the last eight.
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let halves = [low, _mm512_add_epi32(low, all(8))];
    let mut units = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let (shape, stored, mut count) = (sums.shape(), sums.values(), 0);
    for panel in 0..shape.panels() {
        let start = (panel * shape.rows + row) * shape.lanes();
        for values in stored[start..start + shape.lanes()].as_chunks::<16>().0 {
            // SAFETY: `values` holds the 16 floats that are read.
            let mut values = unsafe { _mm512_loadu_ps(values.as_ptr()) };
            let mut mask = _mm512_cmp_ps_mask::<_CMP_GT_OQ>(values, _mm512_setzero_ps());
            if let Some((Lottery { key, threshold }, gain)) = dropout {
                let mut hash = _mm512_add_epi32(all(key), units);
                for multiplier in Lottery::MULTIPLIERS {
                    hash = _mm512_xor_si512(hash, _mm512_srli_epi32::<15>(hash));
                    hash = _mm512_mullo_epi32(hash, all(multiplier));
                }
                mask &= _mm512_cmpge_epu32_mask(hash, all(threshold));
                values = _mm512_mul_ps(values, _mm512_set1_ps(gain));
            }
            let kept = [units, _mm512_castps_si512(values)];
            let [indices, values] = kept.map(|all| _mm512_maskz_compress_epi32(mask, all));
            for (eight, half) in live[count..count + 16].chunks_exact_mut(8).zip(halves) {
                let entries = _mm512_permutex2var_epi32(indices, half, values);
                // SAFETY: eight entries are 64 bytes, laid out as asserted above, and any bits are valid.
                unsafe { _mm512_storeu_si512(eight.as_mut_ptr().cast(), entries) };
            }
            count += mask.count_ones() as usize;
            units = _mm512_add_epi32(units, all(16));
        }
    }
    count
}

/// Moves the entries that stay to the front, without a branch, and counts them.
fn thin(entries: &mut [Entry], lottery: Lottery, gain: f32) -> usize {
    let mut count = 0;
    for i in 0..entries.len() {
        let (unit, value) = entries[i];
        entries[count] = (unit, value * gain);
        count += usize::from(lottery.keeps(unit));
    }
    count
}

/// A bit for each of up to 64 values, set where it is above zero.
fn positive(width: Width, values: &[f32]) -> u64 {
    match width {
        #[cfg(target_arch = "x86_64")]
        Width::Avx2 | Width::Avx512 => {
            use std::arch::x86_64::{_mm_cmpgt_ps, _mm_loadu_ps, _mm_movemask_ps, _mm_setzero_ps};
            values.as_chunks::<4>().0.iter().rev().fold(0, |mask, four| {
                // SAFETY: every x86-64 processor has SSE, and `four` holds the four floats read.
                let bits = unsafe {
                    _mm_movemask_ps(_mm_cmpgt_ps(_mm_loadu_ps(four.as_ptr()), _mm_setzero_ps()))
                };
                mask << 4 | bits as u64
            })
        }
        _ => values.iter().rev().fold(0, |mask, &value| mask << 1 | u64::from(value > 0.0)),
    }
}
