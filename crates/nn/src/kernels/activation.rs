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
    pub(super) key: u32,
    pub(super) threshold: u32,
}

impl Lottery {
    /// The multipliers of MurmurHash3's finaliser. 32 bits, so that a vector holds 16 hashes.
    pub(super) const MULTIPLIERS: [u32; 2] = [0x85EB_CA6B, 0xC2B2_AE35];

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
                super::compress::avx512(sums, row, lottery, &mut buffer)
            },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 if width.runs_here() => unsafe {
                super::compress::avx2(sums, row, lottery, &mut buffer)
            },
            _ => gather(sums, row, lottery, &mut buffer),
        };
        live.entries.extend_from_slice(&buffer[..count]);
        live.push([(shape.columns as u32, 1.0)]);
    }
}

/// Writes the live units of a `row` to the front of `live`, and counts them.
fn gather(sums: &Panels, row: usize, dropout: Option<(Lottery, f32)>, live: &mut [Entry]) -> usize {
    let mut count = 0;
    for (panel, values) in sums.row(row).enumerate() {
        let mut mask =
            values.iter().rev().fold(0, |mask, &value| mask << 1 | u64::from(value > 0.0));
        while mask != 0 {
            let lane = mask.trailing_zeros() as usize;
            live[count] = ((panel * values.len() + lane) as u32, values[lane]);
            count += 1;
            mask &= mask - 1;
        }
    }
    dropout.map_or(count, |(lottery, gain)| thin(&mut live[..count], lottery, gain))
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
