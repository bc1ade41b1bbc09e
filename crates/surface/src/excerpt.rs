//! The faces of a level in one box, laid out for thousands of short queries.

use fearless_simd::{i32x4, prelude::*};
use glam::Vec3;

use crate::{
    Hit, Level, Part, Surface,
    face::{Face, Ray},
    query::{Best, rounding},
    simd::{Baseline, F32x4, floats, splat},
};

/// The slices that the box is cut into along each axis. In a tile of a bake, each is about half a query wide.
const SLICES: usize = 64;
/// Among more faces than this, the level's tree is as quick.
const MOST_FACES: usize = 2048;
/// So it is for a query that comes near this many.
const MOST_MET: usize = 32;
/// The pieces of a segment that are tried against a face's planes, before the exact test that costs many times as much.
const PIECES: u8 = 6;

/// A cache of the faces in a box, for one who asks about all of it, as a bake does. It gives the level's own answers,
/// and leaves to the level the queries that are not inside the box.
///
/// Sets of bits tell which faces' boxes a query meets, and four planes for each face rule out most of those.
#[doc(hidden)]
pub struct Excerpt<'a> {
    level: &'a Level,
    min: Vec3,
    max: Vec3,
    slices_per_metre: F32x4,
    /// In metres: how far the nearest face mostly is, at the most.
    usual: f32,
    /// In metres: more than rounding moves any distance here.
    slack: f32,
    faces: Vec<Face>,
    planes: Vec<Planes>,
    /// For each 64 faces.
    slices: Vec<Slices>,
}

/// By axis and slice, a bit for each face whose box has begun by its end, and for each that lasts to its start.
struct Slices {
    begun: [[u64; SLICES]; 3],
    lasting: [[u64; SLICES]; 3],
}

/// A face's own plane, then one through each edge that faces outwards: the axes of their normals, and their offsets.
#[repr(align(64))]
struct Planes([F32x4; 4]);

impl Planes {
    fn new(face: &Face, origin: Vec3) -> Self {
        let [a, b, c] = face.edges().map(|(from, to)| {
            let outward = (to - from).cross(face.normal).normalize_or_zero();
            outward.extend(outward.dot(origin - from))
        });
        let own = face.normal.extend(face.height(origin));
        Self(std::array::from_fn(|part| floats([own[part], a[part], b[part], c[part]])))
    }

    /// How far in front of each a point is, given from the origin.
    #[inline(always)]
    fn heights(&self, point: Vec3) -> F32x4 {
        let [x, y, z, offset] = self.0;
        (x * point.x + y * point.y) + (z * point.z + offset)
    }
}

/// No more than the squared distance from a face of a segment whose ends are at these heights over its planes.
#[inline(always)]
fn least_square(start: F32x4, end: F32x4, slack: f32) -> f32 {
    // Only the face's own plane has two sides.
    let behind = floats([-1.0, 0.0, 0.0, 0.0]) * start.max(end);
    let gaps = (start.min(end).max(behind) - slack).max(splat(0.0));
    let squares = gaps * gaps;
    squares.as_array()[0] + squares.shift_elements_left::<1>(0.0).reduce_max()
}

impl Level {
    /// The faces in the box from `min` to `max`. The nearest face is looked for within the `usual` distance first.
    #[doc(hidden)]
    pub fn excerpt(&self, min: Vec3, max: Vec3, usual: f32) -> Excerpt<'_> {
        let size = min.abs().max(max.abs());
        let triangles = self.triangles_in(min - rounding(size), max + rounding(size));
        // With too many faces, the box is made one that holds no query.
        let (triangles, max) =
            if triangles.len() > MOST_FACES { (Vec::new(), Vec3::NAN) } else { (triangles, max) };
        let size =
            triangles.iter().flat_map(|(corners, _)| corners).fold(size, |size, it| size.max(it.abs()));
        let faces: Vec<Face> =
            triangles.into_iter().filter_map(|(corners, part)| Face::new(corners, part)).collect();
        let mut excerpt = Excerpt {
            level: self,
            min,
            max,
            slices_per_metre: lanes(SLICES as f32 / (max - min)),
            usual,
            slack: 2.0 * rounding(size),
            planes: faces.iter().map(|face| Planes::new(face, min)).collect(),
            faces,
            slices: Vec::new(),
        };
        excerpt.slices = excerpt.faces.chunks(u64::BITS as usize).map(|faces| excerpt.slice(faces)).collect();
        excerpt
    }
}

#[inline(always)]
fn lanes(vector: Vec3) -> F32x4 {
    floats(vector.extend(0.0).to_array())
}

#[inline(always)]
fn is_between(point: F32x4, min: F32x4, max: F32x4) -> bool {
    // Not by joining the masks, which in a dev build is a call.
    min.simd_le(point).all_true() && point.simd_le(max).all_true()
}

impl Excerpt<'_> {
    fn slice(&self, faces: &[Face]) -> Slices {
        let (mut begun, mut lasting) = ([[0; SLICES]; 3], [[0; SLICES]; 3]);
        for (bit, (min, max)) in faces.iter().map(Face::bounds).enumerate() {
            let [first, last] =
                [min - self.slack, max + self.slack].map(|corner| self.slices_of(lanes(corner)));
            for axis in 0..3 {
                begun[axis][first[axis]] |= 1 << bit;
                lasting[axis][last[axis]] |= 1 << bit;
            }
        }
        for (begun, lasting) in begun.iter_mut().zip(&mut lasting) {
            for slice in 1..SLICES {
                begun[slice] |= begun[slice - 1];
                lasting[SLICES - 1 - slice] |= lasting[SLICES - slice];
            }
        }
        Slices { begun, lasting }
    }

    /// Rounding keeps the order of points, so boxes that meet share a slice.
    #[inline(always)]
    fn slices_of(&self, point: F32x4) -> [usize; 3] {
        let slices = ((point - lanes(self.min)) * self.slices_per_metre).max(splat(0.0));
        let [x, y, z, _] = slices.min(splat((SLICES - 1) as f32)).to_int::<i32x4<Baseline>>().to_array();
        [x as usize % SLICES, y as usize % SLICES, z as usize % SLICES]
    }

    /// Visits the faces whose boxes may be within `margin` of that from `a` to `b`, each with its number and its
    /// planes. `None` if some of those faces may not be here.
    #[inline(always)]
    fn each_near(&self, a: Vec3, b: Vec3, margin: f32, mut visit: impl FnMut(usize, &Planes)) -> Option<()> {
        let (a, b, margin) = (lanes(a), lanes(b), lanes(Vec3::splat(margin)));
        // End by end, so that one which is no number is outside.
        let (min, max) = (lanes(self.min) + margin, lanes(self.max) - margin);
        (is_between(a, min, max) && is_between(b, min, max)).then_some(())?;
        let (first, last) = (self.slices_of(a.min(b) - margin), self.slices_of(a.max(b) + margin));
        for (word, Slices { begun, lasting }) in self.slices.iter().enumerate() {
            let along = |axis: usize| begun[axis][last[axis]] & lasting[axis][first[axis]];
            let mut met = along(0) & along(1) & along(2);
            while met != 0 {
                let face = word * u64::BITS as usize + met.trailing_zeros() as usize;
                visit(face, &self.planes[face]);
                met &= met - 1;
            }
        }
        Some(())
    }

    /// The faces that may be within `margin` of a segment. `None` also if an end is in the plane of a face nearby:
    /// rounding may then show a crossing where there is none, and whether that counts is up to the level's boxes.
    #[inline(always)]
    fn along(&self, a: Vec3, b: Vec3, margin: f32, near: &mut Shortlist) -> Option<()> {
        let mut lowest = splat(f32::INFINITY);
        self.each_near(a, b, margin, |face, planes| {
            let (start, end) = (planes.heights(a - self.min), planes.heights(b - self.min));
            lowest = lowest.min(start.abs().min(end.abs()));
            near.offer(face, least_square(start, end, self.slack), margin);
        })?;
        (lowest.as_array()[0] > self.slack && near.is_whole()).then_some(())
    }

    /// The best of the faces that are within `radius` of `point`, and maybe of some others.
    #[inline(always)]
    fn best_near(&self, point: Vec3, radius: f32, within: f32) -> Option<Best> {
        let mut near = Shortlist::new();
        self.each_near(point, point, radius, |face, planes| {
            let heights = planes.heights(point - self.min);
            near.offer(face, least_square(heights, heights, self.slack), radius);
        })?;
        near.is_whole().then_some(())?;
        let (best, winner) = near.best(within, |best, face| best.nearest(&self.faces[face], point))?;
        // Rounding can put a point beyond the tip of a needle on it, and whether that counts is up to the level's boxes.
        let is_on_face = |hit: &Hit| {
            let (min, max) = self.faces[winner].bounds();
            is_between(lanes(hit.point), lanes(min - self.slack), lanes(max + self.slack))
        };
        best.hit.as_ref().is_none_or(is_on_face).then_some(best)
    }
}

/// The faces that a query must look at. Each is the bits of its least squared distance above its number, so that they
/// order by distance.
struct Shortlist {
    faces: [u32; MOST_MET],
    count: usize,
}

impl Shortlist {
    /// The low bits, which hold the number. Losing them only lessens the distance.
    const NUMBER: u32 = MOST_FACES as u32 - 1;

    #[inline(always)]
    fn new() -> Self {
        Self { faces: [0; MOST_MET], count: 0 }
    }

    /// Keeps a face if it may be `within` that distance. There is no branch, which would often be guessed wrongly.
    #[inline(always)]
    fn offer(&mut self, face: usize, least_square: f32, within: f32) {
        self.faces[self.count % MOST_MET] = least_square.to_bits() & !Self::NUMBER | face as u32;
        self.count += usize::from(least_square <= within * within);
    }

    #[inline(always)]
    fn is_whole(&self) -> bool {
        self.count < MOST_MET
    }

    #[inline(always)]
    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.faces[..self.count].iter().map(|face| (face & Self::NUMBER) as usize)
    }

    /// The best within a distance, and its face. `None` if the order of the faces could matter, which is up to the level.
    #[inline(always)]
    fn best(&mut self, within: f32, offer: impl Fn(&mut Best, usize)) -> Option<(Best, usize)> {
        let faces = &mut self.faces[..self.count];
        // With the likeliest first, most of the rest are too far.
        for place in 1..faces.len() {
            (faces[0], faces[place]) = (faces[0].min(faces[place]), faces[0].max(faces[place]));
        }
        let (mut best, mut winner, mut hits) = (Best::within(within), 0, 0);
        for &mut face in faces {
            let (mut own, reach) = (Best::within(within), best.limit.max(0.0));
            if f32::from_bits(face & !Self::NUMBER) > reach * reach {
                continue;
            }
            let face = (face & Self::NUMBER) as usize;
            offer(&mut own, face);
            hits += usize::from(own.hit.is_some());
            match (&own.hit, &best.hit) {
                // Even hits that differ only in the sign of a zero, of which a level keeps the first.
                (Some(a), Some(b)) if own.limit == best.limit && bits(a) != bits(b) => return None,
                (Some(_), _) if own.limit <= best.limit => (best, winner) = (own, face),
                _ => {}
            }
        }
        if hits > 1 {
            // Near the origin, rounding can make a face give up early against a rival that is all but as good.
            let mut again = Best::within(within);
            again.limit = best.limit;
            offer(&mut again, winner);
            again.hit?;
        }
        Some((best, winner))
    }
}

#[inline(always)]
fn bits(hit: &Hit) -> [u32; 8] {
    let (Vec3 { x, y, z }, normal) = (hit.point, hit.normal);
    let bits = f32::to_bits;
    [
        bits(x),
        bits(y),
        bits(z),
        bits(normal.x),
        bits(normal.y),
        bits(normal.z),
        bits(hit.distance),
        hit.part.0,
    ]
}

impl Surface for Excerpt<'_> {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let mut near = Shortlist::new();
        if self.along(from, to, 0.0, &mut near).is_some() {
            if near.count == 0 {
                return None;
            }
            let (ray, length) = (Ray::new(from, to), from.distance(to));
            let mut hits = near.numbers().filter_map(|face| {
                let mut best = Best::within(length);
                best.cast(&self.faces[face], &ray, length);
                best.hit
            });
            // Of two faces that a ray grazes at one place, the winner can depend on the order of the level's boxes.
            if let (only, None) = (hits.next(), hits.next()) {
                return only;
            }
        }
        self.level.cast(from, to)
    }

    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
        let mut radius = Best::within(within).limit.min(self.usual);
        while within >= 0.0
            && let Some(best) = self.best_near(point, radius, within)
        {
            if best.limit <= radius {
                return best.hit;
            }
            radius = best.limit;
        }
        self.level.nearest(point, within)
    }

    fn nearest_to_segment(&self, a: Vec3, b: Vec3, within: f32) -> Option<Hit> {
        let (limit, mut near) = (Best::within(within).limit, Shortlist::new());
        let offer = |best: &mut Best, face: usize| {
            // A segment that goes round an edge is near each plane at one end only, which its pieces show.
            let [start, end] = [a, b].map(|end| self.planes[face].heights(end - self.min));
            let heights = |piece: u8| start + (end - start) * (f32::from(piece) / f32::from(PIECES));
            let squares =
                (0..PIECES).map(|piece| least_square(heights(piece), heights(piece + 1), self.slack));
            let reach = best.limit.max(0.0);
            if squares.fold(false, |is_near, square| is_near | (square <= reach * reach)) {
                best.nearest_to_segment(&self.faces[face], a, b);
            }
        };
        if within >= 0.0
            && self.along(a, b, limit, &mut near).is_some()
            && let Some((best, _)) = near.best(within, offer)
        {
            return best.hit;
        }
        self.level.nearest_to_segment(a, b, within)
    }

    fn grips(&self, part: Part) -> bool {
        self.level.grips(part)
    }
}
