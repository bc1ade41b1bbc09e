//! SIMD in the instructions that every processor of the target has. A query is too short to repay a choice at run time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4, i8x16};

/// Declares `Baseline`, and the way to get the proof that the processor has it.
macro_rules! baseline {
    ($token:ty, $found:expr) => {
        pub(crate) type Baseline = $token;

        #[inline(always)]
        fn baseline() -> Baseline {
            $found.expect("the target has these instructions, so this is settled when compiling")
        }
    };
}

cfg_select! {
    all(target_feature = "sse2", target_feature = "fxsr") => {
        baseline!(fearless_simd::Sse2, Level::baseline().as_sse2());
    }
    all(target_arch = "aarch64", target_feature = "neon") => {
        baseline!(fearless_simd::Neon, Level::baseline().as_neon());
    }
    all(target_arch = "wasm32", target_feature = "simd128") => {
        baseline!(fearless_simd::WasmSimd128, Level::baseline().as_wasm_simd128());
    }
    _ => {
        baseline!(fearless_simd::Fallback, Level::baseline().is_fallback().then(fearless_simd::Fallback::new));
    }
}

pub(crate) type F32x4 = f32x4<Baseline>;
pub(crate) type I8x16 = i8x16<Baseline>;

#[inline(always)]
pub(crate) fn floats(values: [f32; 4]) -> F32x4 {
    F32x4::load_array(baseline(), values)
}

#[inline(always)]
pub(crate) fn splat(value: f32) -> F32x4 {
    F32x4::splat(baseline(), value)
}

#[inline(always)]
pub(crate) fn splat_byte(value: i8) -> I8x16 {
    I8x16::splat(baseline(), value)
}
