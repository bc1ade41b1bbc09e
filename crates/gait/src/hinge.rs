//! The plane that a leg bends in.

use std::ops::Range;

use legwork_ik::lanes::{Lane, Vector};

use crate::body::LegShape;
use crate::context::Context;
use crate::limb::MARGIN;

/// What decides that for the leg of each lane, in its segment's space.
pub(crate) struct Hinge<L> {
    pub rest: Vector<L>,
    pub outward: Vector<L>,
    pub sprawl: L,
    pub chain_length: L,
}

impl Hinge<f32> {
    #[inline(always)]
    pub fn of(&LegShape { bend_normal, outward, sprawl, chain_length, .. }: &LegShape) -> Self {
        Self { rest: bend_normal.into(), outward: outward.into(), sprawl, chain_length }
    }
}

impl<L: Lane> Hinge<L> {
    /// The bend normal for a `line` from the hip along the unit `axis`. It is of unit length.
    #[inline(always)]
    pub fn normal(&self, line: Vector<L>, axis: Vector<L>, swivel: L) -> Vector<L> {
        // The rest plane swings about the body's up to follow a sprawled foot. The swing fades out as the foot passes
        // under the hip, where it would otherwise spin.
        let (out, soft, rest) = (line.dot(self.outward), self.chain_length * 0.25, self.rest);
        let ahead = (out + (out * out + soft * soft).sqrt()) * 0.5 + soft * 0.3;
        let aside = (line.x * self.outward.z - line.z * self.outward.x) * self.sprawl;
        let upwards = rest.y * (ahead * ahead + aside * aside).sqrt();
        let swung = Vector::new(ahead * rest.x + aside * rest.z, upwards, ahead * rest.z - aside * rest.x);
        let flat = swung.reject(axis).normalize_or(Vector::new(-axis.y, axis.x, axis.x.splat(0.0)));
        // The turn of `small_turn`, from the tangent of its half angle.
        let tangent = swivel * (swivel * swivel / 24.0 + 0.5);
        let twice = (tangent * tangent + 1.0).recip() * 2.0;
        flat * (twice - 1.0) + axis.cross(flat) * (twice * tangent)
    }
}

/// The slab that the bones of a posed leg lie in, with their margin. Most neighbours keep to one side of it.
pub(crate) struct LegPlane<L> {
    hip: Vector<L>,
    across: Vector<L>,
    range: [L; 2],
}

impl<L: Lane> LegPlane<L> {
    /// For a leg with so many points. Mark `point` `#[inline(always)]`.
    #[inline(always)]
    pub fn of(context: Context, count: usize, point: impl Fn(usize) -> Vector<L>) -> Self {
        let hip = point(0);
        let across = (point(1) - hip).cross(point(count - 1) - hip);
        let (zero, room) = (hip.x.splat(0.0), across.length() * context.length(MARGIN));
        let plane = Self { hip, across, range: [zero; 2] };
        let [least, most] = plane.widened([zero; 2], 2..count - 1, point);
        Self { range: [least - room, most + room], ..plane }
    }

    /// Whether all of another leg but its hip is to one side.
    #[inline(always)]
    pub fn is_apart(&self, count: usize, point: impl Fn(usize) -> Vector<L>) -> L::Mask {
        let none = [self.hip.x.splat(f32::MAX), self.hip.x.splat(f32::MIN)];
        let [least, most] = self.widened(none, 1..count, point);
        least.greater(self.range[1]) | most.less(self.range[0])
    }

    #[inline(always)]
    fn widened(&self, mut range: [L; 2], points: Range<usize>, point: impl Fn(usize) -> Vector<L>) -> [L; 2] {
        for index in points {
            let side = self.across.dot(point(index) - self.hip);
            range = [side.min(range[0]), side.max(range[1])];
        }
        range
    }
}
