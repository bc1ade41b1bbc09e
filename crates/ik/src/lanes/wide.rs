//! The SIMD form of a lane, and the choice of instruction set at run time.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8};

use super::sealed::Sealed;
use super::transpose::transpose;
use super::{Lane, Mask};

/// The most lanes any level has. Pad arrays to a multiple of it.
pub const WIDEST: usize = 8;

/// Work written once for every width.
pub trait Kernel {
    /// What it yields.
    type Output;

    /// Does the work. `zero` is there to make other values from. Mark it `#[inline(always)]`.
    fn run<L: Lane>(self, zero: L) -> Self::Output;
}

/// Which instructions run a kernel. All give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdLevel {
    /// Plain `f32`.
    Scalar,
    /// What every processor of the architecture has: SSE2 or NEON.
    Baseline,
    /// AVX2 where the processor has it, and otherwise the baseline.
    #[default]
    Best,
}

impl SimdLevel {
    /// Runs `kernel` at this level.
    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        // Two instruction sets and no more: each one is another copy of every kernel to compile.
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            let found = fearless_simd::Level::new();
            if let (Self::Best, Some(simd)) = (self, found.as_avx2()) {
                return run_wide(simd, kernel);
            }
            if let (Self::Best | Self::Baseline, Some(simd)) = (self, found.as_sse2()) {
                return run_wide(simd, kernel);
            }
        }
        #[cfg(target_arch = "aarch64")]
        if let (Self::Best | Self::Baseline, Some(simd)) = (self, fearless_simd::Level::new().as_neon()) {
            return run_wide(simd, kernel);
        }
        kernel.run(0.0)
    }
}

/// Runs `kernel` at [`SimdLevel::Best`].
#[inline]
pub fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    SimdLevel::Best.run(kernel)
}

#[inline]
fn run_wide<S: Simd, K: Kernel>(simd: S, kernel: K) -> K::Output {
    simd.vectorize(
        #[cfg_attr(optimised, inline(always))]
        || kernel.run(Wide(f32x8::splat(simd, 0.0))),
    )
}

#[derive(Clone, Copy)]
struct Wide<S: Simd>(f32x8<S>);

#[derive(Clone, Copy)]
struct WideMask<S: Simd>(mask32x8<S>);

impl<S: Simd> Sealed for Wide<S> {}
impl<S: Simd> Sealed for WideMask<S> {}

macro_rules! forward {
    ($type:ident, $operator:ident, $method:ident) => {
        impl<S: Simd> $operator for $type<S> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    };
    ($operator:ident, $method:ident) => {
        forward!(Wide, $operator, $method);

        impl<S: Simd> $operator<f32> for Wide<S> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: f32) -> Self {
                self.$method(self.splat(other))
            }
        }
    };
}

forward!(Add, add);
forward!(Sub, sub);
forward!(Mul, mul);
forward!(Div, div);
forward!(WideMask, BitAnd, bitand);
forward!(WideMask, BitOr, bitor);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Not for WideMask<S> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl<S: Simd> Mask for WideMask<S> {
    const WIDTH: usize = WIDEST;

    #[cfg_attr(optimised, inline(always))]
    fn bits(self) -> u32 {
        self.0.to_bitmask() as u32
    }

    #[cfg_attr(optimised, inline(always))]
    fn any(self) -> bool {
        self.0.any_true()
    }
}

impl<S: Simd> Lane for Wide<S> {
    const WIDTH: usize = WIDEST;
    type Mask = WideMask<S>;

    #[cfg_attr(optimised, inline(always))]
    fn splat(self, value: f32) -> Self {
        Self(f32x8::splat(self.0.simd, value))
    }

    #[cfg_attr(optimised, inline(always))]
    fn load(self, values: &[f32]) -> Self {
        Self(f32x8::from_slice(self.0.simd, &values[..WIDEST]))
    }

    #[cfg_attr(optimised, inline(always))]
    fn store(self, values: &mut [f32]) {
        self.0.store_slice(&mut values[..WIDEST]);
    }

    #[cfg_attr(optimised, inline(always))]
    fn gather(self, value: impl Fn(usize) -> f32) -> Self {
        // By halves, which stay in registers. A load of eight numbers that were stored one by one would stall.
        let low = f32x4::load_array(self.0.simd, [value(0), value(1), value(2), value(3)]);
        Self(low.combine(f32x4::load_array(self.0.simd, [value(4), value(5), value(6), value(7)])))
    }

    #[cfg_attr(optimised, inline(always))]
    fn gather4(self, row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let simd = self.0.simd;
        macro_rules! rows {
            ($($lane:literal)*) => {
                [$(f32x4::load_array(simd, row($lane)).combine(f32x4::load_array(simd, row($lane + 4)))),*]
            };
        }
        let [x, y, z, w] = transpose(rows!(0 1 2 3));
        [Self(x), Self(y), Self(z), Self(w)]
    }

    #[cfg_attr(optimised, inline(always))]
    fn scatter4([x, y, z, w]: [Self; 4], mut row: impl FnMut(usize, [f32; 4])) {
        let [ae, bf, cg, dh] = transpose([x.0, y.0, z.0, w.0]);
        let ((a, e), (b, f), (c, g), (d, h)) = (ae.split(), bf.split(), cg.split(), dh.split());
        let rows: [[f32; 4]; WIDEST] = [*a, *b, *c, *d, *e, *f, *g, *h];
        for (lane, values) in rows.into_iter().enumerate() {
            row(lane, values);
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn lane(self, index: usize) -> f32 {
        self.0[index]
    }

    #[cfg_attr(optimised, inline(always))]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.simd.vectorize(work)
    }

    #[cfg_attr(optimised, inline(always))]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[cfg_attr(optimised, inline(always))]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// On x86 one instruction does just this, with NaN and zeros too.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[cfg_attr(optimised, inline(always))]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[cfg_attr(optimised, inline(always))]
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[cfg_attr(optimised, inline(always))]
    fn less(self, other: Self) -> WideMask<S> {
        WideMask(self.0.simd_lt(other.0))
    }

    #[cfg_attr(optimised, inline(always))]
    fn at_most(self, other: Self) -> WideMask<S> {
        WideMask(self.0.simd_le(other.0))
    }

    #[cfg_attr(optimised, inline(always))]
    fn select(mask: WideMask<S>, yes: Self, no: Self) -> Self {
        Self(mask.0.select(yes.0, no.0))
    }
}
