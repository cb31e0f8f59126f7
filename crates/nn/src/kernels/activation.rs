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

    /// Tells which units of one row of one layer stay.
    pub fn keeps(self, layer: usize, row: usize) -> impl Fn(u32) -> bool {
        let key = mix(self.seed ^ mix((layer as u64) << 32 | row as u64));
        let threshold = (f64::from(self.chance) * 2.0_f64.powi(32)) as u64;
        move |unit| {
            let hash = key.wrapping_add(unit.into()).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            (hash ^ (hash >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32 >= threshold
        }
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
    let mut row_buffer = vec![(0, 0.0); shape.panels() * shape.lanes()];
    live.clear();
    for row in 0..shape.rows {
        let mut count = 0;
        for first in (0..shape.columns).step_by(shape.lanes()) {
            let values = &sums.values()[shape.at(row, first)..][..shape.lanes()];
            let mut mask = positive(width, values);
            while mask != 0 {
                let lane = mask.trailing_zeros() as usize;
                row_buffer[count] = ((first + lane) as u32, values[lane]);
                count += 1;
                mask &= mask - 1;
            }
        }
        if dropout.chance > 0.0 {
            count = thin(&mut row_buffer[..count], dropout.keeps(layer, row), dropout.gain());
        }
        live.entries.extend_from_slice(&row_buffer[..count]);
        live.push([(shape.columns as u32, 1.0)]);
    }
}

/// Moves the entries that stay to the front, without a branch, and counts them.
fn thin(entries: &mut [Entry], keeps: impl Fn(u32) -> bool, gain: f32) -> usize {
    let mut count = 0;
    for i in 0..entries.len() {
        let (unit, value) = entries[i];
        entries[count] = (unit, value * gain);
        count += usize::from(keeps(unit));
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
