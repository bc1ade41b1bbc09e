//! Turns rows of four numbers into lanes, and back.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

/// Transposes the low halves of four vectors as one square, and their high halves as another.
#[cfg_attr(optimised, inline(always))]
pub(super) fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (ac_low, ac_high) = interleave_halves(a, c);
    let (bd_low, bd_high) = interleave_halves(b, d);
    let (x, y) = interleave_halves(ac_low, bd_low);
    let (z, w) = interleave_halves(ac_high, bd_high);
    [x, y, z, w]
}

#[cfg_attr(optimised, inline(always))]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    // AVX does both halves with one instruction, which the compiler does not find in the portable form.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        let (first, second) = unpack(avx2, (*a).simd_into(avx2), (*b).simd_into(avx2));
        return ((*first).simd_into(a.simd), (*second).simd_into(a.simd));
    }
    let (a, b) = (a.split(), b.split());
    let (low, high) = (a.0.interleave(b.0), a.1.interleave(b.1));
    (low.0.combine(high.0), low.1.combine(high.1))
}

#[cfg(target_arch = "x86_64")]
type Avx = f32x8<fearless_simd::Avx2>;

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[cfg_attr(optimised, inline(always))]
    fn unpack(avx2: Avx2, a: Avx, b: Avx) -> (Avx, Avx) {
        let (a, b): (__m256, __m256) = (a.into(), b.into());
        (_mm256_unpacklo_ps(a, b).simd_into(avx2), _mm256_unpackhi_ps(a, b).simd_into(avx2))
    }
);
