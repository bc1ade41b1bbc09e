//! A soup of triangles in a bounding-volume tree.

use std::{fmt, sync::Arc};

use fearless_simd::{i32x4, prelude::*};
use glam::{DVec3, Vec3};

use crate::{
    Hit, Part, PartSettings, Surface,
    face::Face,
    query::{Best, rounding},
    simd::Baseline,
    store::Store,
    tree::{Bounds, Node, Quest, Ranks, Tree},
};

/// Fixed geometry to walk on, made by a [`LevelBuilder`](crate::LevelBuilder). Every point that goes
/// in or comes out is relative to [`origin`](Self::origin).
#[derive(Clone)]
pub struct Level {
    origin: DVec3,
    faces: Arc<Vec<Face>>,
    parts: Vec<PartSettings>,
    tree: Tree,
}

impl Level {
    pub(crate) fn new(origin: DVec3, faces: Vec<Face>, parts: Vec<PartSettings>) -> Self {
        let padded = |face: &Face| {
            let (min, max) = face.bounds();
            let padding = rounding(min.abs().max(max.abs()));
            Bounds(min - padding, max + padding)
        };
        Self { origin, tree: Tree::new(faces.iter().map(padded)), faces: Arc::new(faces), parts }
    }

    /// Where the level's zero is in the world: zero itself, unless the level lies far from it.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Every triangle that has an area, in the order added.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = ([Vec3; 3], Part)> + Clone {
        self.faces.iter().map(|face| (face.corners, face.part))
    }

    /// The least and greatest corners of the box around the triangles; `None` for an empty level.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        self.faces.iter().map(Face::bounds).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The settings a part was added with; the defaults for a part of some other level.
    pub fn settings(&self, part: Part) -> PartSettings {
        self.parts.get(part.0 as usize).copied().unwrap_or_default()
    }

    /// Offers faces to `best`, nearest box first. `rank` bounds from below the ranks of the faces in a node's
    /// boxes, and `limit` gives the highest that can still win. Both are given the distance to beat.
    #[inline]
    fn search(
        &self,
        best: Best,
        rank: impl Fn(&Node, f32) -> Ranks,
        limit: impl Fn(f32) -> f32,
        offer: impl FnMut(&mut Best, usize),
    ) -> Option<Hit> {
        let mut search = Search { best, rank, limit, offer };
        self.tree.search(&mut search);
        search.best.hit
    }

    /// Calls `visit` with the index of each face whose box is within `radius` of `centre`.
    /// Points a store at the faces within `radius` of `centre`.
    pub(crate) fn lend_faces(&self, centre: Vec3, radius: f32, store: &mut Store) {
        store.borrow(&self.faces);
        self.faces_near(centre, radius, |face| store.offer(face, centre, radius));
    }

    fn faces_near(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(usize)) {
        let gaps = |node: &Node, _| node.squared_gaps(centre, centre);
        if centre.is_finite() {
            self.search(Best::within(radius), gaps, |_| radius * radius, |_, face| visit(face));
        }
    }
}

struct Search<R, L, O> {
    best: Best,
    rank: R,
    limit: L,
    offer: O,
}

impl<R: Fn(&Node, f32) -> Ranks, L: Fn(f32) -> f32, O: FnMut(&mut Best, usize)> Quest for Search<R, L, O> {
    #[inline(always)]
    fn rank(&self, node: &Node) -> Ranks {
        (self.rank)(node, self.best.limit)
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        (self.limit)(self.best.limit)
    }

    #[inline(always)]
    fn visit(&mut self, face: usize) {
        (self.offer)(&mut self.best, face);
    }
}

/// One over a segment's span. Being finite keeps zero times infinity out of the tests against boxes.
fn inverse_span(from: Vec3, to: Vec3) -> Vec3 {
    (to - from).recip().clamp(Vec3::splat(-1e20), Vec3::splat(1e20))
}

/// Makes the ranks of the boxes that a segment misses no numbers, which are within no limit.
#[inline(always)]
fn unless_missed(ranks: Ranks, (enter, leave): (Ranks, Ranks)) -> Ranks {
    (leave.simd_lt(enter).to_vector() | ranks.bitcast::<i32x4<Baseline>>()).bitcast()
}

impl Surface for Level {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let length = Some(from.distance(to)).filter(|length| length.is_finite())?;
        let (inverse, margin) = (inverse_span(from, to), rounding(from));
        self.search(
            Best::within(length),
            |node, _| {
                let (enter, leave) = node.passage(from, inverse, margin);
                unless_missed(enter * length, (enter, leave))
            },
            |limit| limit,
            |best, face| best.cast(&self.faces[face], from, to, length),
        )
    }

    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
        if !point.is_finite() || within.is_nan() {
            return None;
        }
        let margin = rounding(point);
        self.search(
            Best::within(within),
            |node, _| node.squared_gaps(point, point),
            |limit| (limit + margin) * (limit + margin),
            |best, face| best.nearest(&self.faces[face], point),
        )
    }

    fn nearest_to_segment(&self, a: Vec3, b: Vec3, within: f32) -> Option<Hit> {
        if !(a.is_finite() && b.is_finite()) || within.is_nan() {
            return None;
        }
        let (inverse, min, max, margin) = (inverse_span(a, b), a.min(b), a.max(b), rounding(a));
        let reach = |limit: f32| if limit > 0.0 { limit + margin } else { margin };
        let rank = |node: &Node, limit: f32| {
            unless_missed(node.squared_gaps(min, max), node.passage(a, inverse, reach(limit)))
        };
        self.search(
            Best::within(within),
            rank,
            |limit| reach(limit) * reach(limit),
            |best, face| best.nearest_to_segment(&self.faces[face], a, b),
        )
    }

    fn grips(&self, part: Part) -> bool {
        self.settings(part).grip
    }

    fn triangles_near(&self, centre: Vec3, radius: f32, visit: &mut dyn FnMut([Vec3; 3], Part)) -> bool {
        self.faces_near(centre, radius, |face| visit(self.faces[face].corners, self.faces[face].part));
        true
    }

    fn as_level(&self) -> Option<&Level> {
        Some(self)
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Level")
            .field("origin", &self.origin)
            .field("triangles", &self.faces.len())
            .field("parts", &self.parts.len())
            .finish()
    }
}
