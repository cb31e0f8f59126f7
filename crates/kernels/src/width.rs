//! The kernels are loops over fixed-size arrays, compiled once for each vector width.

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

    pub(crate) fn runs_here(self) -> bool {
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
        pub fn $name(width: crate::Width, shape: crate::Shape, $($arg: $type),*) {
            #[inline(always)]
            fn run<const VECTOR: usize>(shape: crate::Shape, $($arg: $type),*) {
                use crate::panels::{MEDIUM, NARROW, WIDE};
                match shape.lanes() {
                    NARROW => $kernel::<NARROW, VECTOR>(shape, $($arg),*),
                    MEDIUM => $kernel::<MEDIUM, VECTOR>(shape, $($arg),*),
                    _ => $kernel::<WIDE, VECTOR>(shape, $($arg),*),
                }
            }
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx2,fma")]
            fn avx2(shape: crate::Shape, $($arg: $type),*) {
                run::<8>(shape, $($arg),*);
            }
            #[cfg(target_arch = "x86_64")]
            #[target_feature(enable = "avx512f,avx2,fma")]
            fn avx512(shape: crate::Shape, $($arg: $type),*) {
                run::<16>(shape, $($arg),*);
            }
            match width {
                // SAFETY: the guard has checked that the processor has these instructions.
                #[cfg(target_arch = "x86_64")]
                crate::Width::Avx2 if width.runs_here() => unsafe { avx2(shape, $($arg),*) },
                // SAFETY: as above.
                #[cfg(target_arch = "x86_64")]
                crate::Width::Avx512 if width.runs_here() => unsafe { avx512(shape, $($arg),*) },
                _ => run::<4>(shape, $($arg),*),
            }
        }
    };
}
pub(crate) use at_each_width;
