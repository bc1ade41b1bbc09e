//! The three queries, face by face. The best face does not depend on the order in which faces are
//! offered, which is why a patch and its level give the same answers. Only between faces that tie to within
//! rounding can the order decide, and then their hits are as near as that.

use glam::Vec3;

use crate::{
    Hit,
    face::{Face, Ray},
};

/// The share of its distance by which a face seen edge-on loses to one seen squarely, so that at a
/// shared edge the normal is that of the face the query looks at.
const EDGE_ON_HANDICAP: f32 = 1e-4;

/// The best hit so far.
pub(crate) struct Best {
    /// No face further away than this can win.
    pub limit: f32,
    pub hit: Option<Hit>,
    within: f32,
}

impl Best {
    pub fn within(within: f32) -> Self {
        Self { limit: within * (1.0 + 2.0 * EDGE_ON_HANDICAP), hit: None, within }
    }

    #[inline]
    fn offer(&mut self, rank: f32, hit: Hit) {
        let order = |hit: &Hit| (hit.part, hit.point.to_array(), hit.normal.to_array());
        let wins_tie = || self.hit.as_ref().is_none_or(|best| order(&hit) < order(best));
        if hit.distance <= self.within && (rank < self.limit || (rank == self.limit && wins_tie())) {
            (self.limit, self.hit) = (rank, Some(hit));
        }
    }

    #[inline]
    fn offer_pair(&mut self, face: &Face, on_face: Vec3, asked: Vec3) {
        let (distance, height) = (on_face.distance(asked), face.height(asked));
        let rank = distance + EDGE_ON_HANDICAP * (distance - height.abs()).max(0.0);
        self.offer(rank, Hit::new(on_face, facing(face, height), distance, face.part));
    }

    /// Offers a face to a cast whose segment is `length` long.
    #[inline(always)]
    pub fn cast(&mut self, face: &Face, ray: &Ray, length: f32) {
        if face.is_in_line(ray) {
            self.cast_in_line(face, ray, length);
        }
    }

    #[inline(always)]
    fn cast_in_line(&mut self, face: &Face, &Ray { from, to, .. }: &Ray, length: f32) {
        if let Some(share) = Face::crossing(face.height(from), face.height(to)) {
            let normal = facing(face, face.normal.dot(from - to));
            self.offer(
                share * length,
                Hit::new(from + (to - from) * share, normal, share * length, face.part),
            );
        }
    }

    #[inline]
    pub fn nearest(&mut self, face: &Face, point: Vec3) {
        let reach = self.limit + rounding(point);
        if face.height(point).abs() <= reach
            && let on_face = face.nearest(point)
            && on_face.distance_squared(point) <= reach * reach
        {
            self.offer_pair(face, on_face, point);
        }
    }

    #[inline]
    pub fn nearest_to_segment(&mut self, face: &Face, a: Vec3, b: Vec3) {
        let (start, end) = (face.height(a), face.height(b));
        let margin = self.limit.max(0.0) + rounding(a);
        let is_off_plane = (start > margin && end > margin) || (start < -margin && end < -margin);
        if is_off_plane || face.is_beside(a, b, margin) {
            return;
        }
        if let Some(share) = Face::crossing(start, end).filter(|_| face.is_in_line(&Ray::new(a, b))) {
            // Crossings rank below every distance, the first one lowest.
            self.offer(share - 2.0, Hit::new(a + (b - a) * share, facing(face, start - end), 0.0, face.part));
        } else {
            let (on_face, on_segment) = face.nearest_pair(a, b);
            self.offer_pair(face, on_face, on_segment);
        }
    }
}

/// A bound on the rounding error of distances near `point`, by which every early rejection is widened.
#[inline]
pub(crate) fn rounding(point: Vec3) -> f32 {
    point.abs().max_element() * (16.0 * f32::EPSILON)
}

#[inline]
fn facing(face: &Face, side: f32) -> Vec3 {
    if side < 0.0 { -face.normal } else { face.normal }
}
