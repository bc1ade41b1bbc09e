//! The number and mask traits, and their one-lane forms.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::sealed::Sealed;

/// One truth value per lane.
pub trait Mask: Sealed + Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// The number of lanes.
    const WIDTH: usize;

    /// Whether it holds in some lane.
    fn any(self) -> bool;

    /// A bit for each lane in which it holds, the first lane's lowest.
    fn bits(self) -> u32;

    /// Whether it holds in every lane.
    #[cfg_attr(optimised, inline(always))]
    fn all(self) -> bool {
        !(!self).any()
    }
}

/// One `f32` per lane. Every operation rounds as it does on a lone `f32`.
pub trait Lane:
    Sealed
    + Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
{
    /// The number of lanes. For those that a kernel is given, it divides [`WIDEST`](super::WIDEST).
    const WIDTH: usize;

    /// What comparisons give. A comparison with NaN is false.
    type Mask: Mask;

    /// `value` in every lane.
    fn splat(self, value: f32) -> Self;

    /// The first `WIDTH` of `values`.
    fn load(self, values: &[f32]) -> Self;

    /// Overwrites the first `WIDTH` of `values`.
    fn store(self, values: &mut [f32]);

    /// Asks `value` for each lane's number.
    fn gather(self, value: impl Fn(usize) -> f32) -> Self;

    /// Asks `row` for each lane's four numbers, and returns them as four columns.
    fn gather4(self, row: impl Fn(usize) -> [f32; 4]) -> [Self; 4];

    /// Hands `row` each lane's index and its four numbers.
    fn scatter4(columns: [Self; 4], row: impl FnMut(usize, [f32; 4]));

    /// The number in one lane.
    fn lane(self, index: usize) -> f32;

    /// Runs `work`, marked `#[inline(always)]`, with this level's instructions. Wrapped round its body, it lets
    /// a large function be `#[inline(never)]`, and so be compiled once.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;

    /// The square root.
    fn sqrt(self) -> Self;

    /// The size without the sign.
    fn abs(self) -> Self;

    /// Where `self < other`.
    fn less(self, other: Self) -> Self::Mask;

    /// Where `self <= other`.
    fn at_most(self, other: Self) -> Self::Mask;

    /// `yes` where `mask` holds, and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// Where `self > other`.
    #[cfg_attr(optimised, inline(always))]
    fn greater(self, other: Self) -> Self::Mask {
        other.less(self)
    }

    /// Where `self >= other`.
    #[cfg_attr(optimised, inline(always))]
    fn at_least(self, other: Self) -> Self::Mask {
        other.at_most(self)
    }

    /// Where `self > bound`.
    #[cfg_attr(optimised, inline(always))]
    fn above(self, bound: f32) -> Self::Mask {
        self.splat(bound).less(self)
    }

    /// Where `self < bound`.
    #[cfg_attr(optimised, inline(always))]
    fn below(self, bound: f32) -> Self::Mask {
        self.less(self.splat(bound))
    }

    /// Where it is neither NaN nor infinite.
    #[cfg_attr(optimised, inline(always))]
    fn finite(self) -> Self::Mask {
        self.abs().below(f32::INFINITY)
    }

    /// The lesser of the two; `other` if either is NaN.
    #[cfg_attr(optimised, inline(always))]
    fn min(self, other: Self) -> Self {
        Self::select(self.less(other), self, other)
    }

    /// The greater of the two; `other` if either is NaN.
    #[cfg_attr(optimised, inline(always))]
    fn max(self, other: Self) -> Self {
        Self::select(other.less(self), self, other)
    }

    /// No less than `least`, which NaN becomes too.
    #[cfg_attr(optimised, inline(always))]
    fn floored(self, least: f32) -> Self {
        self.max(self.splat(least))
    }

    /// Held within a range. NaN becomes `least`.
    #[cfg_attr(optimised, inline(always))]
    fn within(self, least: f32, greatest: f32) -> Self {
        self.floored(least).min(self.splat(greatest))
    }

    /// Smoothstep: from 0 to 1 as it goes from 0 to 1.
    #[cfg_attr(optimised, inline(always))]
    fn eased(self) -> Self {
        let share = self.within(0.0, 1.0);
        share * share * (share * -2.0 + 3.0)
    }

    /// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lesser.
    #[cfg_attr(optimised, inline(always))]
    fn ramp(self, from: f32, to: f32) -> Self {
        ((self - from) / (to - from)).eased()
    }

    /// One over it, exactly rounded.
    #[cfg_attr(optimised, inline(always))]
    fn recip(self) -> Self {
        self.splat(1.0) / self
    }
}

impl Sealed for bool {}
impl Sealed for f32 {}

impl Mask for bool {
    const WIDTH: usize = 1;

    #[cfg_attr(optimised, inline(always))]
    fn bits(self) -> u32 {
        self.into()
    }

    #[cfg_attr(optimised, inline(always))]
    fn any(self) -> bool {
        self
    }
}

impl Lane for f32 {
    const WIDTH: usize = 1;
    type Mask = bool;

    #[cfg_attr(optimised, inline(always))]
    fn splat(self, value: f32) -> Self {
        value
    }

    #[cfg_attr(optimised, inline(always))]
    fn load(self, values: &[f32]) -> Self {
        values[0]
    }

    #[cfg_attr(optimised, inline(always))]
    fn store(self, values: &mut [f32]) {
        values[0] = self;
    }

    #[cfg_attr(optimised, inline(always))]
    fn gather(self, value: impl Fn(usize) -> f32) -> Self {
        value(0)
    }

    #[cfg_attr(optimised, inline(always))]
    fn gather4(self, row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        row(0)
    }

    #[cfg_attr(optimised, inline(always))]
    fn scatter4(columns: [Self; 4], mut row: impl FnMut(usize, [f32; 4])) {
        row(0, columns);
    }

    #[cfg_attr(optimised, inline(always))]
    fn lane(self, _: usize) -> f32 {
        self
    }

    #[cfg_attr(optimised, inline(always))]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[cfg_attr(optimised, inline(always))]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[cfg_attr(optimised, inline(always))]
    fn abs(self) -> Self {
        f32::abs(self)
    }

    #[cfg_attr(optimised, inline(always))]
    fn less(self, other: Self) -> bool {
        self < other
    }

    #[cfg_attr(optimised, inline(always))]
    fn at_most(self, other: Self) -> bool {
        self <= other
    }

    #[cfg_attr(optimised, inline(always))]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }
}

/// The places of the bits that are set, as in [`Mask::bits`], lowest first.
#[doc(hidden)]
#[cfg_attr(optimised, inline(always))]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
