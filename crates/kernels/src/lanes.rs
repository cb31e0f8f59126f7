//! Arithmetic on rows of a fixed size, which the compiler turns into vector instructions.

/// `a * b + c`. Without the instruction, `mul_add` would be a slow library call.
#[inline(always)]
pub(crate) fn multiply_add<const VECTOR: usize>(a: f32, b: f32, c: f32) -> f32 {
    if VECTOR > 4 || cfg!(target_arch = "aarch64") { a.mul_add(b, c) } else { a * b + c }
}

/// `sum += factor * row`.
#[inline(always)]
pub(crate) fn add_scaled<const LANES: usize, const VECTOR: usize>(
    sum: &mut [f32; LANES],
    factor: f32,
    row: &[f32; LANES],
) {
    for lane in 0..LANES {
        sum[lane] = multiply_add::<VECTOR>(factor, row[lane], sum[lane]);
    }
}

/// The dot product of `a` and `b`, added to a register of running sums.
#[inline(always)]
pub(crate) fn add_products<const LANES: usize, const VECTOR: usize>(
    sums: &mut [f32; VECTOR],
    a: &[f32; LANES],
    b: &[f32; LANES],
) {
    for (a, b) in a.as_chunks::<VECTOR>().0.iter().zip(b.as_chunks::<VECTOR>().0) {
        for lane in 0..VECTOR {
            sums[lane] = multiply_add::<VECTOR>(a[lane], b[lane], sums[lane]);
        }
    }
}

/// Adds up running sums, half onto half as the vector instructions do.
#[inline(always)]
pub(crate) fn total<const VECTOR: usize>(mut sums: [f32; VECTOR]) -> f32 {
    for half in [8, 4, 2, 1] {
        if half < VECTOR {
            for lane in 0..half {
                sums[lane] += sums[lane + half];
            }
        }
    }
    sums[0]
}
