//! A quaternion per lane.

use std::ops::Mul;

use glam::Quat;

use super::{Lane, Mask, Vector, sin_cos};

/// The squared length of the sum of two unit vectors below which they count as opposite.
const OPPOSITE: f32 = 1e-10;

/// glam's `Quat` over lanes. `a * b` applies `b` first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation<L> {
    /// The axis times the sine of half the angle.
    pub xyz: Vector<L>,
    /// The cosine of half the angle.
    pub w: L,
}

impl<L: Lane> Rotation<L> {
    /// No turn.
    #[cfg_attr(optimised, inline(always))]
    pub fn identity(like: L) -> Self {
        Self::splat(like, Quat::IDENTITY)
    }

    /// `value` in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(like: L, value: Quat) -> Self {
        Self { xyz: Vector::splat(like, value.xyz()), w: like.splat(value.w) }
    }

    /// Asks `value` for each lane's rotation.
    #[cfg_attr(optimised, inline(always))]
    pub fn gather(like: L, value: impl Fn(usize) -> Quat) -> Self {
        let [x, y, z, w] = like.gather4(
            #[cfg_attr(optimised, inline(always))]
            |lane| bytemuck::cast(value(lane)),
        );
        Self { xyz: Vector::new(x, y, z), w }
    }

    /// Hands `value` each lane's index and rotation.
    #[cfg_attr(optimised, inline(always))]
    pub fn scatter(self, mut value: impl FnMut(usize, Quat)) {
        // Cast whole. Built field by field, the compiler undoes the transpose and picks out each number by itself.
        L::scatter4(
            [self.xyz.x, self.xyz.y, self.xyz.z, self.w],
            #[cfg_attr(optimised, inline(always))]
            |lane, parts| value(lane, bytemuck::cast(parts)),
        );
    }

    /// The rotation in one lane.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn lane(self, index: usize) -> Quat {
        Quat::from_vec4(self.xyz.lane(index).extend(self.w.lane(index)))
    }

    /// `yes` where `mask` holds, and `no` elsewhere.
    #[cfg_attr(optimised, inline(always))]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self { xyz: Vector::select(mask, yes.xyz, no.xyz), w: L::select(mask, yes.w, no.w) }
    }

    /// A turn of `angle` radians about the unit vector `axis`.
    #[cfg_attr(optimised, inline(always))]
    pub fn from_axis_angle(axis: Vector<L>, angle: L) -> Self {
        let (sin, cos) = sin_cos(angle * 0.5);
        Self { xyz: axis * sin, w: cos }
    }

    /// The least turn that takes the unit vector `from` to `to`. Where they are opposite it is half a
    /// turn about `axis`, or about any other line if `axis` lies along them.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn from_arc(from: Vector<L>, to: Vector<L>, axis: Vector<L>) -> Self {
        // Written in terms of the sum, which stays exact as the two come to face each other.
        let sum = from + to;
        let square = sum.length_squared();
        let arc = Self { xyz: from.cross(sum), w: square * 0.5 }.normalize();
        let opposite = square.below(OPPOSITE);
        if !opposite.any() {
            return arc;
        }
        let axis = axis.reject(from);
        let axis = Vector::select(axis.length_squared().above(1e-6), axis, from.any_square());
        Self::select(opposite, Self { xyz: axis, w: square.splat(0.0) }.normalize(), arc)
    }

    /// The turn that undoes this one.
    #[cfg_attr(optimised, inline(always))]
    pub fn conjugate(self) -> Self {
        Self { xyz: -self.xyz, w: self.w }
    }

    /// The dot product, which is negative where the two lie on opposite halves of the sphere.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn dot(self, other: Self) -> L {
        self.xyz.dot(other.xyz) + self.w * other.w
    }

    /// At unit length; no turn where it is zero or not finite.
    #[cfg_attr(optimised, inline(always))]
    pub fn normalize(self) -> Self {
        let square = self.dot(self);
        let factor = square.sqrt().recip();
        let unit = Self { xyz: self.xyz * factor, w: self.w * factor };
        Self::select(square.above(1e-30) & square.finite(), unit, Self::identity(square))
    }

    /// Part of the way to `other`, the short way round.
    #[cfg_attr(optimised, inline(always))]
    pub fn lerp(self, other: Self, share: L) -> Self {
        let (kept, taken) = (-share + 1.0, L::select(self.dot(other).below(0.0), -share, share));
        Self { xyz: self.xyz * kept + other.xyz * taken, w: self.w * kept + other.w * taken }.normalize()
    }

    /// Turns `vector`.
    #[cfg_attr(optimised, inline(always))]
    pub fn rotate(self, vector: Vector<L>) -> Vector<L> {
        let across = self.xyz.cross(vector);
        let across = across + across;
        vector + across * self.w + self.xyz.cross(across)
    }
}

impl From<Quat> for Rotation<f32> {
    #[cfg_attr(optimised, inline(always))]
    fn from(value: Quat) -> Self {
        Self::splat(0.0, value)
    }
}

impl From<Rotation<f32>> for Quat {
    #[cfg_attr(optimised, inline(always))]
    fn from(value: Rotation<f32>) -> Self {
        value.lane(0)
    }
}

impl<L: Lane> Mul for Rotation<L> {
    type Output = Self;

    #[cfg_attr(optimised, inline(always))]
    fn mul(self, inner: Self) -> Self {
        Self {
            xyz: inner.xyz * self.w + self.xyz * inner.w + self.xyz.cross(inner.xyz),
            w: self.w * inner.w - self.xyz.dot(inner.xyz),
        }
    }
}
