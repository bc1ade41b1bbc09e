//! The frame that a chain's reach and bend normal make.

use glam::Vec3;

use crate::lanes::{Lane, Mask, Rotation, Vector};

/// The squared sine of the least angle between a normal and a reach that still gives a plane.
const LEAST_SQUARE_SINE: f32 = 1e-8;

/// Chain space, as seen from outside.
#[derive(Clone, Copy, Debug)]
pub struct Axes<L> {
    /// X: from the chain's first point towards its last.
    pub along: Vector<L>,
    /// Y.
    pub across: Vector<L>,
    /// Z: the bend normal.
    pub normal: Vector<L>,
}

impl<L: Lane> Axes<L> {
    /// The axes of a shape. Where `reach` or `normal` gives no direction, one is made up.
    #[inline(always)]
    pub fn new(reach: Vector<L>, normal: Vector<L>) -> Self {
        let fallback = normal.normalize_or(Vector::splat(reach.x, Vec3::Z));
        let mut along = reach.normalize_or(fallback);
        let is_closed = !reach.length_squared().above(1e-30);
        if is_closed.any() {
            along = Vector::select(is_closed, fallback.any_square(), along);
        }
        let (mut across, is_plane) = across(along, normal);
        if !is_plane.all() {
            across = Vector::select(is_plane, across, along.any_square());
        }
        Self::completed(along, across)
    }

    /// The axes of a goal. What `reach` and `normal` leave open is taken from `own`, by the least turn.
    #[inline(always)]
    pub fn aimed(own: Self, reach: Vector<L>, normal: Vector<L>) -> Self {
        let along = reach.normalize_or(own.along);
        let (mut across, is_plane) = across(along, normal);
        if !is_plane.all() {
            let carried = Rotation::from_arc(own.along, along, own.normal).rotate(own.across);
            across = Vector::select(is_plane, across, carried);
        }
        Self::completed(along, across)
    }

    /// `own` in every lane.
    #[inline(always)]
    pub fn splat(like: L, own: Axes<f32>) -> Self {
        Self {
            along: Vector::splat(like, own.along.into()),
            across: Vector::splat(like, own.across.into()),
            normal: Vector::splat(like, own.normal.into()),
        }
    }

    #[inline(always)]
    fn completed(along: Vector<L>, across: Vector<L>) -> Self {
        // Crossed twice: a short `across` is not quite square to `along`.
        let normal = along.cross(across);
        let normal = normal * normal.length().recip();
        Self { along, across: normal.cross(along), normal }
    }

    /// Takes a vector into chain space.
    #[inline(always)]
    pub fn inward(self, vector: Vector<L>) -> Vector<L> {
        Vector::new(vector.dot(self.along), vector.dot(self.across), vector.dot(self.normal))
    }

    /// Takes a vector out of chain space.
    #[inline(always)]
    pub fn outward(self, vector: Vector<L>) -> Vector<L> {
        self.along * vector.x + self.across * vector.y + self.normal * vector.z
    }

    /// The least turn between two directions in chain space, as seen from outside.
    #[inline(always)]
    pub fn arc(self, from: Vector<L>, to: Vector<L>) -> Rotation<L> {
        let arc = Rotation::from_arc(from, to, Vector::splat(from.x, Vec3::Z));
        Rotation { xyz: self.outward(arc.xyz), w: arc.w }
    }

    /// The turn that takes these axes onto `other`.
    #[inline(always)]
    pub fn turn_to(self, other: Self) -> Rotation<L> {
        let swing = Rotation::from_arc(self.along, other.along, self.normal);
        let carried = swing.rotate(self.normal);
        let (cos, sin) = (carried.dot(other.normal), carried.dot(other.across));
        // Two forms of the half angle, each exact on its own half of the circle.
        let is_near = cos.above(0.0);
        let half_sin = L::select(is_near, sin, -cos + 1.0);
        let half_cos = L::select(is_near, cos + 1.0, sin);
        Rotation { xyz: other.along * half_sin, w: half_cos }.normalize() * swing
    }
}

/// Chain space's Y, of any length, and whether `normal` is fit to give it.
#[inline(always)]
fn across<L: Lane>(along: Vector<L>, normal: Vector<L>) -> (Vector<L>, L::Mask) {
    let across = normal.cross(along);
    let square = across.length_squared();
    (across, square.greater((normal.length_squared() * LEAST_SQUARE_SINE).floored(1e-30)) & square.finite())
}
