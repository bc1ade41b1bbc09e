//! What is plain at a glance, from the planes of a patch's faces. It spares a walker most of its queries.

use glam::Vec3;

use super::{Patch, ones};
use crate::face::Face;
use crate::{Hit, Part};

/// One face of a patch.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    pub corners: [Vec3; 3],
    /// By the winding.
    pub normal: Vec3,
    pub part: Part,
    /// Whether any of it is above the patch's ground.
    pub is_risen: bool,
}

impl Facet {
    /// The start and the span of each.
    #[inline(always)]
    pub fn edges(&self) -> [(Vec3, Vec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b - a), (b, c - b), (c, a - c)]
    }
}

#[doc(hidden)]
impl Patch {
    /// The centre and the radius of the ball in which it knows every face, if there is one.
    #[inline]
    pub fn ball(&self) -> Option<(Vec3, f32)> {
        self.faces.is_complete.then_some((self.centre, self.radius))
    }

    /// A point and the normal of its ground, and how far under that a point must be to count as under it.
    #[inline]
    pub fn ground(&self) -> ([Vec3; 2], f32) {
        ([self.ground.point, self.ground.normal], 2.0 * self.flatness())
    }

    /// At least the faces that meet a box, but for those that do not rise above the ground if it `is_above` that.
    #[inline]
    pub fn facets(&self, (min, max): (Vec3, Vec3), is_above: bool) -> impl Iterator<Item = Facet> {
        let faces = if is_above { self.risen } else { u64::MAX };
        ones(self.boxes.meeting(faces, min - self.centre, max - self.centre)).map(|index| {
            let face = self.faces.get(index);
            Facet {
                corners: face.corners(),
                normal: face.normal,
                part: face.part,
                is_risen: self.risen >> index & 1 == 1,
            }
        })
    }

    /// Measures how far the ground goes on, for [`plain_under`](Self::plain_under). Call it after a refresh.
    pub fn survey(&mut self) {
        let (mut flat, mut part, under) = (0_u64, None::<Part>, self.ground.point);
        for (index, face) in self.faces.iter().enumerate().filter(|_| self.faces.is_complete) {
            if face.corners().iter().all(|&corner| self.ground.height(corner).abs() <= self.flatness()) {
                flat |= 1 << index;
                if *part.get_or_insert(face.part) != face.part {
                    return;
                }
            }
        }
        let (mut is_solid, mut rim) = (false, self.radius - self.ground.height(self.centre));
        self.each(flat, |face| {
            is_solid = is_solid || face.nearest(under).distance(under) <= 2.0 * self.flatness();
            for (from, to) in face.edges() {
                let share = ((under - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
                let gap = from.lerp(to, share).distance(under);
                if gap < rim && !self.goes_on(flat, face, (from, to)) {
                    rim = gap;
                }
            }
        });
        self.plain = part.filter(|_| is_solid).map_or(self.plain, |part| (part, rim));
    }

    /// Whether one of `faces` has that edge of `face`, and lies on its other side.
    fn goes_on(&self, faces: u64, face: &Face, (from, to): (Vec3, Vec3)) -> bool {
        let (outwards, mut goes_on) = ((to - from).cross(face.normal), false);
        self.each(faces, |other| {
            let corners = other.corners();
            goes_on = goes_on
                || (corners.contains(&from)
                    && corners.contains(&to)
                    && corners.iter().any(|&it| it != from && it != to && outwards.dot(it - from) > 0.0));
        });
        goes_on
    }

    /// The ground straight under `point`, and the metres for which it is one flat face all round that, at the least.
    #[inline]
    pub fn plain_under(&self, point: Vec3) -> Option<(Hit, f32)> {
        let (height, (part, rim)) = (self.ground.height(point), self.plain);
        let under = point - self.ground.normal * height;
        let room = rim - under.distance(self.ground.point);
        (self.faces.is_complete && height > 0.0 && room > 0.0)
            .then(|| (Hit::new(under, self.ground.normal, height, part), room))
    }

    /// Whether it is plain that nothing rises above the ground within `radius` of `point`.
    #[inline]
    pub fn is_open(&self, point: Vec3, radius: f32) -> bool {
        let mut is_open = self.holds(point, radius);
        if is_open {
            self.each(self.near(self.risen, point, point, radius), |face| {
                is_open =
                    is_open && (face.height(point).abs() > radius || face.is_beside(point, point, radius));
            });
        }
        is_open
    }
}
