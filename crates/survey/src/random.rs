//! Seeded random numbers. Training, splits and simulations draw from no other source.

use rand::SeedableRng;

use crate::mix;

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

/// A draw from the standard normal distribution.
pub fn normal(random: &mut Random) -> f32 {
    rand::Rng::sample(random, rand_distr::StandardNormal)
}
