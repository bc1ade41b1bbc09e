//! Exact tests against one triangle.

use glam::{Vec2, Vec3};

use crate::Part;

/// A two-sided triangle with some area.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub corners: [Vec3; 3],
    /// Of unit length, by the winding.
    pub normal: Vec3,
    pub part: Part,
}

impl Face {
    /// `None` for a triangle with no area.
    pub fn new(corners: [Vec3; 3], part: Part) -> Option<Self> {
        // In f32 a sliver's normal would be mostly rounding error.
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a).try_normalize()?.as_vec3();
        Some(Self { corners, normal, part })
    }

    pub fn bounds(&self) -> (Vec3, Vec3) {
        let [a, b, c] = self.corners;
        (a.min(b).min(c), a.max(b).max(c))
    }

    /// The signed distance of a point from the face's plane.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.corners[0])
    }

    #[inline]
    fn edges(&self) -> [(Vec3, Vec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }

    /// The share of the way from `from` to `to` at which the segment crosses the face.
    #[inline]
    pub fn crossing(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let (start, end) = (self.height(from), self.height(to));
        let straddles = (start >= 0.0 && end <= 0.0) || (start <= 0.0 && end >= 0.0);
        if !straddles || start == end {
            return None;
        }
        // Each corner is flattened along the segment by itself, so faces that share a corner agree on
        // where it lands, and rounding leaves no crack between them.
        let along = to - from;
        let size = along.abs();
        let across = if size.x > size.z {
            Vec3::new(-along.y, along.x, 0.0)
        } else {
            Vec3::new(0.0, -along.z, along.y)
        } / size.max_element();
        let other = (along / size.max_element()).cross(across);
        let flatten = |corner: Vec3| Vec2::new(across.dot(corner - from), other.dot(corner - from));
        let (a, b, c) = (flatten(self.corners[0]), flatten(self.corners[1]), flatten(self.corners[2]));
        let sides = Vec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        let inside = (sides.min_element() >= 0.0) != (sides.max_element() <= 0.0);
        inside.then(|| start / (start - end))
    }

    /// The point of the face nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let mut best = (f32::INFINITY, point - self.normal * self.height(point));
        for (start, end) in self.edges() {
            let edge = end - start;
            if edge.cross(self.normal).dot(point - start) >= 0.0 {
                let on_edge = start + edge * share(edge.dot(point - start), edge.length_squared());
                let squared = on_edge.distance_squared(point);
                if squared < best.0 {
                    best = (squared, on_edge);
                }
            }
        }
        best.1
    }

    /// Whether the whole segment lies further than `margin` outside one of the edges.
    #[inline]
    pub fn is_beside(&self, a: Vec3, b: Vec3, margin: f32) -> bool {
        self.edges().into_iter().any(|(start, end)| {
            let outward = (end - start).cross(self.normal);
            let beyond = outward.dot(a - start).min(outward.dot(b - start));
            beyond > 0.0 && beyond * beyond > margin * margin * outward.length_squared()
        })
    }

    /// The nearest pair of points, on the face and on a segment that does not cross it.
    pub fn nearest_pair(&self, a: Vec3, b: Vec3) -> (Vec3, Vec3) {
        let mut best = (self.nearest(a), a);
        let mut offer = |pair: (Vec3, Vec3)| {
            if pair.0.distance_squared(pair.1) < best.0.distance_squared(best.1) {
                best = pair;
            }
        };
        offer((self.nearest(b), b));
        for edge in self.edges() {
            offer(between_segments(edge, (a, b)));
        }
        best
    }
}

/// `part / whole` held to 0..=1; zero when there is no whole.
#[inline]
fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 }
}

/// The nearest pair of points on two segments.
#[inline]
fn between_segments(first: (Vec3, Vec3), second: (Vec3, Vec3)) -> (Vec3, Vec3) {
    let (u, v, apart) = (first.1 - first.0, second.1 - second.0, second.0 - first.0);
    let square = u.cross(v);
    let guess = first.0 + u * share(apart.cross(v).dot(square), square.length_squared());
    let on_second = second.0 + v * share(v.dot(guess - second.0), v.length_squared());
    (first.0 + u * share(u.dot(on_second - first.0), u.length_squared()), on_second)
}
