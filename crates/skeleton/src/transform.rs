//! The two kinds of placement: a file's scaled transform, and the rigid frame that solving uses.

use std::ops::Mul;

use glam::{Affine3A, Quat, Vec3};

/// A joint's place in its parent's space: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Transform {
    /// In the parent's units.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Negative components mirror.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Only moves.
    pub fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// The same change as a matrix.
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A rigid placement: rotated, then moved. `a * b` applies `b` first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Frame {
    /// Where the frame's origin lies.
    pub position: Vec3,
    /// Of unit length.
    pub rotation: Quat,
}

impl Frame {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A frame from its parts.
    #[inline]
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// Takes a point out of this frame.
    #[inline]
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// Takes a point into this frame.
    #[inline]
    pub fn inverse_transform_point(self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }

    /// Its +Y.
    #[inline]
    pub fn up(self) -> Vec3 {
        let [x, y, z, w] = self.rotation.to_array();
        Vec3::new(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x))
    }

    /// Its +Z, which is the way that a character faces.
    #[inline]
    pub fn forward(self) -> Vec3 {
        let [x, y, z, w] = self.rotation.to_array();
        Vec3::new(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y))
    }

    /// The same turn, with its origin at one of its own points.
    #[inline]
    pub fn moved_to(self, point: Vec3) -> Self {
        Self::new(self.transform_point(point), self.rotation)
    }

    /// The frame that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(rotation * -self.position, rotation)
    }

    /// Part of the way to `other`, turning the short way round.
    #[inline]
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self::new(self.position.lerp(other.position, share), self.rotation.lerp(other.rotation, share))
    }

    /// The same change as a matrix.
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Frame {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self::new(self.transform_point(inner.position), self.rotation * inner.rotation)
    }
}

impl From<Frame> for Transform {
    fn from(frame: Frame) -> Self {
        Self { translation: frame.position, rotation: frame.rotation, scale: Vec3::ONE }
    }
}
