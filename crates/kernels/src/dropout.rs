use survey::mix;

/// Which units of a batch are dropped. A hash decides, so every backend drops the same ones and
/// the kernels need ask only about the live ones.
#[derive(Clone, Copy, Debug)]
pub struct Dropout {
    /// The chance that a unit is dropped.
    pub chance: f32,
    /// Differs from batch to batch.
    pub seed: u64,
}

impl Dropout {
    /// Drops nothing.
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
pub struct Lottery {
    pub(crate) key: u32,
    pub(crate) threshold: u32,
}

impl Lottery {
    /// The multipliers of MurmurHash3's finaliser. 32 bits, so that a vector holds 16 hashes.
    pub(crate) const MULTIPLIERS: [u32; 2] = [0x85EB_CA6B, 0xC2B2_AE35];

    /// Whether `unit` stays.
    pub fn keeps(self, unit: u32) -> bool {
        let round = |hash: u32, multiplier: u32| (hash ^ (hash >> 15)).wrapping_mul(multiplier);
        Self::MULTIPLIERS.into_iter().fold(self.key.wrapping_add(unit), round) >= self.threshold
    }
}
