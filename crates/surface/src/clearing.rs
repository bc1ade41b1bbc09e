//! Ground that is one face, with nothing over it.

use glam::Vec3;

use crate::face::Face;
use crate::query::rounding;
use crate::{Hit, Part, Surface};

/// A ball in which every cast down through one face hits that first. It answers those with the surface's own bits, for
/// one who casts too few to repay a [`Patch`](crate::Patch). The default answers nothing.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Clearing {
    /// On the face.
    centre: Vec3,
    radius: f32,
    /// The face's first corner, and its normal on the open side.
    corner: Vec3,
    normal: Vec3,
    part: Part,
}

impl Clearing {
    /// The largest of up to this `radius` about the place where a cast from `from` to `to` hits a part that never moves.
    pub fn find(surface: &dyn Surface, (from, to): (Vec3, Vec3), mut radius: f32) -> Option<Self> {
        let hit = surface.cast(from, to).filter(|hit| surface.placement(hit.part).is_none())?;
        let (centre, margin) = (hit.point, 4.0 * rounding(hit.point.abs() + radius));
        let mut floor = None;
        let is_listed = surface.triangles_near(centre, radius, &mut |corners, part| {
            let is_under = corners.iter().all(|&corner| (corner - centre).dot(hit.normal) < -margin);
            let Some(face) = Face::new(corners, part).filter(|_| !is_under) else { return };
            let gap = face.nearest(centre).distance(centre);
            let is_hit =
                gap <= margin && part == hit.part && [face.normal, -face.normal].contains(&hit.normal);
            if is_hit && floor.is_none() {
                (floor, radius) = (Some(corners[0]), radius.min(face.inset(centre)));
            } else {
                radius = radius.min(gap);
            }
        });
        let corner = floor.filter(|_| is_listed && radius > margin)?;
        Some(Self { centre, radius: radius - margin, corner, normal: hit.normal, part: hit.part })
    }

    /// What the surface that it was found on would give, if that is plain.
    #[inline]
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let [start, end] = [from, to].map(|point| self.normal.dot(point - self.corner));
        let holds = |point: Vec3| point.distance_squared(self.centre) < self.radius * self.radius;
        let share = start / (start - end);
        let point = from + (to - from) * share;
        (start > 0.0 && end < 0.0 && holds(from) && holds(point))
            .then(|| Hit::new(point, self.normal, share * from.distance(to), self.part))
    }
}
