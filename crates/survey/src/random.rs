//! Seeded random numbers. Training, splits and simulations draw from no other source.

use rand::SeedableRng;

/// The generator, which gives the same numbers on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for turn `index` of one `purpose` under a seed.
///
/// Each use has a stream of its own, so measuring a run does not change it, and a run resumes
/// without storing a generator.
pub fn stream(seed: u64, purpose: &str, index: u64) -> Random {
    let purpose = purpose.bytes().fold(mix(seed), |hash, byte| mix(hash ^ u64::from(byte)));
    Random::seed_from_u64(mix(purpose ^ mix(index)))
}

/// SplitMix64's finaliser: each bit of the result depends on every bit of `value`.
pub fn mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}

/// A draw from the standard normal distribution.
pub fn normal(random: &mut Random) -> f32 {
    rand::Rng::sample(random, rand_distr::StandardNormal)
}
