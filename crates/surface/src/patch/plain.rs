//! What is plain at a glance, from the planes of a patch's faces. It spares a walker most of its queries.

use glam::Vec3;

use super::Patch;
use crate::face::Face;
use crate::{Hit, Part};

#[doc(hidden)]
impl Patch {
    /// Writes how far each of `points` is at least in front of the plane of every face that is within `margin` of
    /// their box. The front is the side of the first point. Along a line between two of them the faces are no nearer
    /// than a line between their heights. With nothing known, all are minus infinity.
    #[inline]
    pub fn heights(&self, points: &[Vec3], margin: f32, heights: &mut [f32]) {
        let (mut min, mut max, mut is_above) = (Vec3::MAX, Vec3::MIN, true);
        for (height, &point) in heights.iter_mut().zip(points) {
            (min, max, *height) = (min.min(point), max.max(point), self.ground.height(point));
            is_above &= *height > -2.0 * self.flatness();
        }
        let (min, max) = (min - margin, max + margin);
        if !self.holds_box(min, max) {
            return heights.fill(f32::NEG_INFINITY);
        }
        if !is_above {
            // Round an edge the ground's plane says nothing of the faces under it.
            heights.fill(self.radius);
        }
        let faces = if is_above { self.risen } else { u64::MAX };
        self.each(self.boxes.meeting(faces, min - self.centre, max - self.centre), |face| {
            let side = 1.0_f32.copysign(face.height(points[0]));
            for (height, &point) in heights.iter_mut().zip(points) {
                let own = side * face.height(point);
                *height = if own < *height { own } else { *height };
            }
        });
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
