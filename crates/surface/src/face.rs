//! Exact tests against one triangle.

use fearless_simd::prelude::*;
use glam::Vec3;

use crate::Part;
use crate::simd::{F32x4, floats, splat};

/// A segment, made ready to be tested against faces.
pub(crate) struct Ray {
    pub from: Vec3,
    pub to: Vec3,
    start: Lanes,
    /// Two directions across it. Each corner is flattened onto those by itself, so faces that share a corner agree on
    /// where it lands, and rounding leaves no crack between them. `None` if they are Z and X, as for any probe of the ground.
    plane: Option<[Lanes; 2]>,
}

impl Ray {
    #[inline]
    pub fn new(from: Vec3, to: Vec3) -> Self {
        let size = (to - from).abs();
        if size.x == 0.0 && size.z == 0.0 && size.y > 0.0 {
            return Self { from, to, start: Lanes::splat(from), plane: None };
        }
        let along = (to - from) / size.max_element();
        let across = if size.x > size.z {
            Vec3::new(-along.y, along.x, 0.0)
        } else {
            Vec3::new(0.0, -along.z, along.y)
        };
        let plane = Some([Lanes::splat(across), Lanes::splat(along.cross(across))]);
        Self { from, to, start: Lanes::splat(from), plane }
    }
}

/// A two-sided triangle with some area. It fills one line of a processor's cache.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Face {
    /// The last lane repeats the first.
    corners: Lanes,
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
        let [a, b, c] = corners;
        Some(Self { corners: Lanes::new([a, b, c, a]), normal, part })
    }

    #[inline]
    pub fn corners(&self) -> [Vec3; 3] {
        [self.corners.lane(0), self.corners.lane(1), self.corners.lane(2)]
    }

    #[inline]
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let [a, b, c] = self.corners();
        (a.min(b).min(c), a.max(b).max(c))
    }

    /// The signed distance of a point from the face's plane.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.corners.lane(0))
    }

    #[inline]
    pub fn edges(&self) -> [(Vec3, Vec3); 3] {
        let [a, b, c] = self.corners();
        [(a, b), (b, c), (c, a)]
    }

    /// Whether the line of a ray goes through the face.
    #[inline(always)]
    pub fn is_in_line(&self, ray: &Ray) -> bool {
        let apart = self.corners.minus(ray.start);
        let (x, y) = match ray.plane {
            Some([one, other]) => (one.dot(apart), other.dot(apart)),
            None => (apart.0[2], apart.0[0]),
        };
        let sides = x * following(y) - y * following(x);
        sides.simd_ge(splat(0.0)).all_true() != sides.simd_le(splat(0.0)).all_true()
    }

    /// The share of its way at which a segment crosses the face's plane, from the heights of its ends.
    #[inline]
    pub fn crossing(start: f32, end: f32) -> Option<f32> {
        let straddles = (start >= 0.0 && end <= 0.0) || (start <= 0.0 && end >= 0.0);
        (straddles && start != end).then(|| start / (start - end))
    }

    /// The point of the face nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let (start, edge) = self.edge_lanes();
        let offset = Lanes::splat(point).minus(start);
        let outside = edge.cross(self.normal).dot(offset).simd_ge(splat(0.0));
        if outside.all_false() {
            return point - self.normal * self.height(point);
        }
        let squared = edge.dot(edge).max(splat(f32::MIN_POSITIVE));
        let share = (edge.dot(offset) / squared).max(splat(0.0)).min(splat(1.0));
        let along = |axis: usize| start.0[axis] + edge.0[axis] * share;
        let on_edge = Lanes([along(0), along(1), along(2)]);
        let apart = on_edge.minus(Lanes::splat(point));
        let [a, b, c, _] = outside.select(apart.dot(apart), splat(f32::INFINITY)).to_array();
        on_edge.lane(if c < a.min(b) { 2 } else { usize::from(b < a) })
    }

    /// How far a point of the face is from its nearest edge.
    pub fn inset(&self, point: Vec3) -> f32 {
        let inwards =
            |(from, to): (Vec3, Vec3)| self.normal.cross(to - from).normalize_or_zero().dot(point - from);
        self.edges().map(inwards).into_iter().fold(f32::MAX, f32::min)
    }

    /// The start and the span of each edge. The last lane repeats the first.
    #[inline(always)]
    fn edge_lanes(&self) -> (Lanes, Lanes) {
        let [x, y, z] = self.corners.0;
        (self.corners, Lanes([following(x), following(y), following(z)]).minus(self.corners))
    }

    /// Whether the whole segment lies further than `margin` outside one of the edges.
    #[inline]
    pub fn is_beside(&self, a: Vec3, b: Vec3, margin: f32) -> bool {
        let (start, edge) = self.edge_lanes();
        let outward = edge.cross(self.normal);
        let beyond = outward.dot(Lanes::splat(a).minus(start)).min(outward.dot(Lanes::splat(b).minus(start)));
        (beyond.simd_gt(splat(0.0)) & (beyond * beyond).simd_gt(margin * margin * outward.dot(outward)))
            .any_true()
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

/// From a number for each corner, that for the next corner round.
#[inline(always)]
fn following(numbers: F32x4) -> F32x4 {
    let [a, b, c, _] = numbers.to_array();
    floats([b, c, a, b])
}

/// Four vectors, axis by axis, so that all the edges of a face are tested at once and without branches.
#[derive(Clone, Copy, Debug)]
struct Lanes([F32x4; 3]);

impl Lanes {
    #[inline(always)]
    fn new([a, b, c, d]: [Vec3; 4]) -> Self {
        Self([floats([a.x, b.x, c.x, d.x]), floats([a.y, b.y, c.y, d.y]), floats([a.z, b.z, c.z, d.z])])
    }

    #[inline(always)]
    fn splat(vector: Vec3) -> Self {
        Self::new([vector; 4])
    }

    #[inline(always)]
    fn minus(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }

    #[inline(always)]
    fn dot(self, Self([x, y, z]): Self) -> F32x4 {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    fn cross(self, other: Vec3) -> Self {
        let Self([x, y, z]) = self;
        Self([y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x])
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0].as_array()[lane], self.0[1].as_array()[lane], self.0[2].as_array()[lane])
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
