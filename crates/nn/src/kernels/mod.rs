//! The tuned CPU path: products of a sparse batch with a dense matrix, and Adam fused into them.
//!
//! A matrix is cut into panels of 32 or 64 columns (16 if it is that narrow), and each panel is
//! stored whole. A row of a panel then fits the vector registers, and a panel of the batch the first-level
//! cache. Plain row-major weights would have a stride of 2 KB, and use a small part of each cache.
//!
//! The kernels are loops over fixed-size arrays, compiled once for each vector width.

#![allow(unsafe_code)]

mod activation;
mod backward;
#[cfg(target_arch = "x86_64")]
mod compress;
mod forward;
mod panels;
mod scores;

pub(crate) use activation::{Dropout, activate};
pub(crate) use backward::{AdamConstants, AdamStep, Below, backward};
pub(crate) use forward::multiply;
pub(crate) use panels::{Panels, Shape};
pub(crate) use scores::scores;
use serde::{Deserialize, Serialize};

/// The vector instructions that the kernels use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Width {
    /// Whatever every processor of the target has.
    Portable,
    /// 256 bits, with fused multiply-add.
    Avx2,
    /// 512 bits.
    Avx512,
}

impl Width {
    /// The widths that this processor can run, narrowest first.
    pub fn available() -> Vec<Self> {
        [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter(|w| w.runs_here()).collect()
    }

    /// The widest that this processor can run.
    pub fn widest() -> Self {
        [Self::Avx512, Self::Avx2].into_iter().find(|w| w.runs_here()).unwrap_or(Self::Portable)
    }

    fn runs_here(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => {
                is_x86_feature_detected!("avx2")
                    && is_x86_feature_detected!("fma")
                    && is_x86_feature_detected!("popcnt")
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Self::Avx2.runs_here() && is_x86_feature_detected!("avx512f"),
            #[cfg(not(target_arch = "x86_64"))]
            _ => false,
        }
    }
}

/// Defines `$name(width, shape, …)`, which runs `$kernel::<LANES, VECTOR>(shape, …)` as compiled for
/// that vector width. `LANES` is the floats in a row of the shape's panels, and `VECTOR` in a register.
macro_rules! at_each_width {
    ($(#[$doc:meta])* $name:ident => $kernel:ident($($arg:ident: $type:ty),*)) => {
        $(#[$doc])*
        pub(crate) fn $name(width: super::Width, shape: super::Shape, $($arg: $type),*) {
            #[inline(always)]
            fn run<const VECTOR: usize>(shape: super::Shape, $($arg: $type),*) {
                use super::panels::{MEDIUM, NARROW, WIDE};
                match shape.lanes() {
                    NARROW => $kernel::<NARROW, VECTOR>(shape, $($arg),*),
                    MEDIUM => $kernel::<MEDIUM, VECTOR>(shape, $($arg),*),
                    _ => $kernel::<WIDE, VECTOR>(shape, $($arg),*),
                }
            }
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,fma")]
            fn avx2(shape: super::Shape, $($arg: $type),*) {
                run::<8>(shape, $($arg),*);
            }
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx512f,avx2,fma")]
            fn avx512(shape: super::Shape, $($arg: $type),*) {
                run::<16>(shape, $($arg),*);
            }
            match width {
                // SAFETY: the guard has checked that the processor has these instructions.
                #[cfg(target_arch = "x86_64")]
                super::Width::Avx2 if width.runs_here() => unsafe { avx2(shape, $($arg),*) },
                // SAFETY: as above.
                #[cfg(target_arch = "x86_64")]
                super::Width::Avx512 if width.runs_here() => unsafe { avx512(shape, $($arg),*) },
                _ => run::<4>(shape, $($arg),*),
            }
        }
    };
}
use at_each_width;

/// `a * b + c`. Without the instruction, `mul_add` would be a slow library call.
#[inline(always)]
fn multiply_add<const VECTOR: usize>(a: f32, b: f32, c: f32) -> f32 {
    if VECTOR > 4 || cfg!(target_arch = "aarch64") { a.mul_add(b, c) } else { a * b + c }
}

/// `sum += factor * row`.
#[inline(always)]
fn add_scaled<const LANES: usize, const VECTOR: usize>(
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
fn add_products<const LANES: usize, const VECTOR: usize>(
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
fn total<const VECTOR: usize>(mut sums: [f32; VECTOR]) -> f32 {
    for half in [8, 4, 2, 1] {
        if half < VECTOR {
            for lane in 0..half {
                sums[lane] += sums[lane + half];
            }
        }
    }
    sums[0]
}
