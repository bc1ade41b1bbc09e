//! Two sets of lanes as one. A kernel that mostly waits for its own last result does twice the work in little more time.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::sealed::Sealed;
use super::{Lane, Mask};

/// The lanes of the first, then those of the second. It may be wider than [`WIDEST`](super::WIDEST).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Twice<L>(pub L, pub L);

impl<L> Sealed for Twice<L> {}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<L: $operator<Output = L>> $operator for Twice<L> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
    (number: $($operator:ident $method:ident),*) => {$(
        impl<L: Lane> $operator<f32> for Twice<L> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self, other: f32) -> Self {
                self.$method(self.splat(other))
            }
        }
    )*};
    (unary: $($operator:ident $method:ident),*) => {$(
        impl<L: $operator<Output = L>> $operator for Twice<L> {
            type Output = Self;

            #[cfg_attr(optimised, inline(always))]
            fn $method(self) -> Self {
                Self(self.0.$method(), self.1.$method())
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, BitAnd bitand, BitOr bitor);
operators!(number: Add add, Sub sub, Mul mul, Div div);
operators!(unary: Neg neg, Not not);

impl<M: Mask> Mask for Twice<M> {
    const WIDTH: usize = 2 * M::WIDTH;

    #[cfg_attr(optimised, inline(always))]
    fn bits(self) -> u32 {
        self.0.bits() | self.1.bits() << M::WIDTH
    }

    #[cfg_attr(optimised, inline(always))]
    fn any(self) -> bool {
        (self.0 | self.1).any()
    }
}

impl<L: Lane> Lane for Twice<L> {
    const WIDTH: usize = 2 * L::WIDTH;
    type Mask = Twice<L::Mask>;

    #[cfg_attr(optimised, inline(always))]
    fn splat(self, value: f32) -> Self {
        Self(self.0.splat(value), self.0.splat(value))
    }

    #[cfg_attr(optimised, inline(always))]
    fn load(self, values: &[f32]) -> Self {
        Self(self.0.load(values), self.0.load(&values[L::WIDTH..]))
    }

    #[cfg_attr(optimised, inline(always))]
    fn store(self, values: &mut [f32]) {
        self.0.store(values);
        self.1.store(&mut values[L::WIDTH..]);
    }

    #[cfg_attr(optimised, inline(always))]
    fn gather(self, value: impl Fn(usize) -> f32) -> Self {
        Self(self.0.gather(&value), self.0.gather(|lane| value(L::WIDTH + lane)))
    }

    #[cfg_attr(optimised, inline(always))]
    fn gather4(self, row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let (low, high) = (self.0.gather4(&row), self.0.gather4(|lane| row(L::WIDTH + lane)));
        [Self(low[0], high[0]), Self(low[1], high[1]), Self(low[2], high[2]), Self(low[3], high[3])]
    }

    #[cfg_attr(optimised, inline(always))]
    fn scatter4([x, y, z, w]: [Self; 4], mut row: impl FnMut(usize, [f32; 4])) {
        L::scatter4([x.0, y.0, z.0, w.0], &mut row);
        L::scatter4([x.1, y.1, z.1, w.1], |lane, values| row(L::WIDTH + lane, values));
    }

    #[cfg_attr(optimised, inline(always))]
    fn lane(self, index: usize) -> f32 {
        if index < L::WIDTH { self.0.lane(index) } else { self.1.lane(index - L::WIDTH) }
    }

    #[cfg_attr(optimised, inline(always))]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.enable(work)
    }

    #[cfg_attr(optimised, inline(always))]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt(), self.1.sqrt())
    }

    #[cfg_attr(optimised, inline(always))]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }

    #[cfg_attr(optimised, inline(always))]
    fn less(self, other: Self) -> Self::Mask {
        Twice(self.0.less(other.0), self.1.less(other.1))
    }

    #[cfg_attr(optimised, inline(always))]
    fn at_most(self, other: Self) -> Self::Mask {
        Twice(self.0.at_most(other.0), self.1.at_most(other.1))
    }

    #[cfg_attr(optimised, inline(always))]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(L::select(mask.0, yes.0, no.0), L::select(mask.1, yes.1, no.1))
    }
}
