//! A point or direction per lane.

use std::ops::{Add, Mul, Neg, Sub};

use glam::Vec3;

use super::{Lane, Mask};

/// The least squared length that still has a direction: below it, squares lose their precision.
const LEAST_SQUARE: f32 = 1e-30;

/// glam's `Vec3` over lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Vector<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lane> Vector<L> {
    /// A vector from its parts.
    #[cfg_attr(optimised, inline(always))]
    pub fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    /// `value` in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(like: L, value: Vec3) -> Self {
        Self::new(like.splat(value.x), like.splat(value.y), like.splat(value.z))
    }

    /// Asks `value` for each lane's vector.
    #[cfg_attr(optimised, inline(always))]
    pub fn gather(like: L, value: impl Fn(usize) -> Vec3) -> Self {
        let [x, y, z, _] = like.gather4(
            #[cfg_attr(optimised, inline(always))]
            |lane| value(lane).extend(0.0).to_array(),
        );
        Self::new(x, y, z)
    }

    /// Hands `value` each lane's index and vector.
    #[cfg_attr(optimised, inline(always))]
    pub fn scatter(self, mut value: impl FnMut(usize, Vec3)) {
        L::scatter4(
            [self.x, self.y, self.z, self.z],
            #[cfg_attr(optimised, inline(always))]
            |lane, parts| value(lane, *bytemuck::cast_ref(&parts.as_chunks::<3>().0[0])),
        );
    }

    /// The vector in one lane.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn lane(self, index: usize) -> Vec3 {
        Vec3::new(self.x.lane(index), self.y.lane(index), self.z.lane(index))
    }

    /// `yes` where `mask` holds, and `no` elsewhere.
    #[cfg_attr(optimised, inline(always))]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(L::select(mask, yes.x, no.x), L::select(mask, yes.y, no.y), L::select(mask, yes.z, no.z))
    }

    /// As [`select`](Self::select), for a `mask` that nearly always holds. One lane then takes a branch, which the
    /// processor guesses, so that what follows need not wait for the mask.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn select_usually(mask: L::Mask, yes: Self, no: Self) -> Self {
        if L::WIDTH == 1 {
            if mask.any() {
                return yes;
            }
            std::hint::cold_path();
        }
        Self::select(mask, yes, no)
    }

    /// The dot product.
    #[cfg_attr(optimised, inline(always))]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[cfg_attr(optimised, inline(always))]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The square of the length.
    #[cfg_attr(optimised, inline(always))]
    pub fn length_squared(self) -> L {
        self.dot(self)
    }

    /// The length.
    #[cfg_attr(optimised, inline(always))]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }

    /// At unit length; `fallback` where it is zero or not finite.
    #[cfg_attr(optimised, inline(always))]
    pub fn normalize_or(self, fallback: Self) -> Self {
        let square = self.dot(self);
        Self::select_usually(
            square.above(LEAST_SQUARE) & square.finite(),
            self * square.sqrt().recip(),
            fallback,
        )
    }

    /// No longer than `most`.
    #[cfg_attr(optimised, inline(always))]
    pub fn clamp_length_max(self, most: L) -> Self {
        let length = self.length();
        Self::select(length.greater(most), self * (most / length), self)
    }

    /// Without its part along the unit vector `axis`.
    #[cfg_attr(optimised, inline(always))]
    pub fn reject(self, axis: Self) -> Self {
        self - axis * self.dot(axis)
    }

    /// Some unit vector square to this unit vector.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn any_square(self) -> Self {
        let zero = self.x.splat(0.0);
        let (about_z, about_x) = (Self::new(-self.y, self.x, zero), Self::new(zero, -self.z, self.y));
        Self::select(self.x.abs().greater(self.z.abs()), about_z, about_x)
            .normalize_or(Self::splat(zero, Vec3::X))
    }
}

impl From<Vec3> for Vector<f32> {
    #[cfg_attr(optimised, inline(always))]
    fn from(value: Vec3) -> Self {
        Self::new(value.x, value.y, value.z)
    }
}

impl From<Vector<f32>> for Vec3 {
    #[cfg_attr(optimised, inline(always))]
    fn from(value: Vector<f32>) -> Self {
        value.lane(0)
    }
}

impl<L: Lane> Add for Vector<L> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<L: Lane> Sub for Vector<L> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<L: Lane> Mul<L> for Vector<L> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn mul(self, factor: L) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<L: Lane> Neg for Vector<L> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}
