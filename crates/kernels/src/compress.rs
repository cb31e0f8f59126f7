//! Gathering live units on x86-64, with no branch that depends on the values.
//!
//! Each function writes the live units of a `row` to the front of `live`, and counts them.

use std::arch::x86_64::*;

use crate::{Entry, Lottery, Panels};

const _: () = assert!(size_of::<Entry>() == 8 && std::mem::offset_of!(Entry, 1) == 4);

/// AVX-512 has an instruction for it.
#[target_feature(enable = "avx512f,popcnt")]
pub(crate) fn avx512(
    sums: &Panels,
    row: usize,
    dropout: Option<(Lottery, f32)>,
    live: &mut [Entry],
) -> usize {
    let all = |value: u32| _mm512_set1_epi32(value as i32);
    // These pair each of the first eight units with its value, and each of the last eight.
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let halves = [low, _mm512_add_epi32(low, all(8))];
    let mut units = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let mut count = 0;
    for values in sums.row(row) {
        for values in values.as_chunks::<16>().0 {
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

/// For each mask of eight lanes, those that are set. They stand in the order in which unpacking takes them.
static SET_LANES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut mask = 0_usize;
    while mask < 256 {
        let mut rest = mask;
        let mut count = 0;
        while rest != 0 {
            table[mask][[0, 1, 4, 5, 2, 3, 6, 7][count]] = rest.trailing_zeros() as u8;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        mask += 1;
    }
    table
};

/// AVX2 looks its shuffle up.
#[target_feature(enable = "avx2,popcnt")]
pub(crate) fn avx2(
    sums: &Panels,
    row: usize,
    dropout: Option<(Lottery, f32)>,
    live: &mut [Entry],
) -> usize {
    let all = |value: u32| _mm256_set1_epi32(value as i32);
    let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    let mut first = all(0);
    let mut count = 0;
    for values in sums.row(row) {
        for values in values.as_chunks::<8>().0 {
            // SAFETY: `values` holds the eight floats that are read.
            let mut values = unsafe { _mm256_loadu_ps(values.as_ptr()) };
            let mut stay = _mm256_cmp_ps::<_CMP_GT_OQ>(values, _mm256_setzero_ps());
            if let Some((Lottery { key, threshold }, gain)) = dropout {
                let mut hash = _mm256_add_epi32(_mm256_add_epi32(all(key), lanes), first);
                for multiplier in Lottery::MULTIPLIERS {
                    hash = _mm256_xor_si256(hash, _mm256_srli_epi32::<15>(hash));
                    hash = _mm256_mullo_epi32(hash, all(multiplier));
                }
                let reaches = _mm256_cmpeq_epi32(hash, _mm256_max_epu32(hash, all(threshold)));
                stay = _mm256_and_ps(stay, _mm256_castsi256_ps(reaches));
                values = _mm256_mul_ps(values, _mm256_set1_ps(gain));
            }
            let mask = _mm256_movemask_ps(stay) as u8;
            let set = i64::from_le_bytes(SET_LANES[usize::from(mask)]);
            let set = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(set));
            let units = _mm256_castsi256_ps(_mm256_add_epi32(first, set));
            let values = _mm256_permutevar8x32_ps(values, set);
            let halves = [_mm256_unpacklo_ps(units, values), _mm256_unpackhi_ps(units, values)];
            for (four, half) in live[count..count + 8].chunks_exact_mut(4).zip(halves) {
                // SAFETY: four entries are 32 bytes, laid out as asserted above, and any bits are valid.
                unsafe { _mm256_storeu_ps(four.as_mut_ptr().cast(), half) };
            }
            count += mask.count_ones() as usize;
            first = _mm256_add_epi32(first, all(8));
        }
    }
    count
}
