//! A soup of triangles in a bounding-volume tree.

use std::{cell::RefCell, fmt};

use glam::{DVec3, Vec3};
use parry3d::{
    bounding_volume::Aabb,
    partitioning::{Bvh, BvhBuildStrategy, BvhNode, TraversalAction},
};

use crate::{
    Hit, Part, PartSettings, Surface,
    face::Face,
    query::{Best, rounding},
};

/// Fixed geometry to walk on, made by a [`LevelBuilder`](crate::LevelBuilder). Every point that goes
/// in or comes out is relative to [`origin`](Self::origin).
#[derive(Clone)]
pub struct Level {
    origin: DVec3,
    faces: Vec<Face>,
    parts: Vec<PartSettings>,
    tree: Bvh,
}

impl Level {
    pub(crate) fn new(origin: DVec3, faces: Vec<Face>, parts: Vec<PartSettings>) -> Self {
        let padded = |face: &Face| {
            let (min, max) = face.bounds();
            let padding = rounding(min.abs().max(max.abs()));
            Aabb::new(min - padding, max + padding)
        };
        let boxes: Vec<Aabb> = faces.iter().map(padded).collect();
        Self { origin, tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), faces, parts }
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

    /// Offers faces to `best`, nearest box first. `rank_box` bounds from below the rank of a box's faces.
    #[inline]
    fn search(
        &self,
        best: Best,
        rank_box: impl Fn(&BvhNode, f32) -> Option<f32>,
        offer: impl Fn(&mut Best, &Face),
    ) -> Option<Hit> {
        // The tree's own record of the best leaf would settle ties by visiting order, so it is not used.
        let best = RefCell::new(best);
        self.tree.find_best::<f32>(
            f32::MAX,
            |node, _| rank_box(node, best.borrow().limit).unwrap_or(f32::MAX),
            |face, _| {
                offer(&mut best.borrow_mut(), &self.faces[face as usize]);
                None
            },
        );
        best.into_inner().hit
    }
}

/// A segment prepared for tests against boxes.
struct Sweep {
    from: Vec3,
    inverse: Vec3,
}

impl Sweep {
    fn new(from: Vec3, to: Vec3) -> Self {
        // A finite inverse keeps zero times infinity out of the slab test.
        Self { from, inverse: (to - from).recip().clamp(Vec3::splat(-1e20), Vec3::splat(1e20)) }
    }

    /// The share of the way at which it enters a box grown by `margin`.
    #[inline]
    fn enters(&self, node: &BvhNode, margin: f32) -> Option<f32> {
        let low = (node.mins() - margin - self.from) * self.inverse;
        let high = (node.maxs() + margin - self.from) * self.inverse;
        let (enter, leave) = (low.min(high).max_element().max(0.0), low.max(high).min_element().min(1.0));
        (enter <= leave).then_some(enter)
    }
}

#[inline]
fn squared_gap(node: &BvhNode, min: Vec3, max: Vec3) -> f32 {
    (node.mins() - max).max(min - node.maxs()).max(Vec3::ZERO).length_squared()
}

impl Surface for Level {
    fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let length = Some(from.distance(to)).filter(|length| length.is_finite())?;
        let (sweep, margin) = (Sweep::new(from, to), rounding(from));
        self.search(
            Best::within(length),
            |node, limit| sweep.enters(node, margin).filter(|share| share * length <= limit),
            |best, face| best.cast(face, from, to, length),
        )
    }

    fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
        if !point.is_finite() {
            return None;
        }
        let margin = rounding(point);
        self.search(
            Best::within(within),
            |node, limit| {
                Some(squared_gap(node, point, point))
                    .filter(|&gap| gap <= (limit + margin) * (limit + margin))
            },
            |best, face| best.nearest(face, point),
        )
    }

    fn nearest_to_segment(&self, a: Vec3, b: Vec3, within: f32) -> Option<Hit> {
        if !(a.is_finite() && b.is_finite()) {
            return None;
        }
        let (sweep, min, max, margin) = (Sweep::new(a, b), a.min(b), a.max(b), rounding(a));
        self.search(
            Best::within(within),
            |node, limit| {
                let (gap, reach) = (squared_gap(node, min, max), limit.max(0.0) + margin);
                (gap <= reach * reach && sweep.enters(node, reach).is_some()).then_some(gap)
            },
            |best, face| best.nearest_to_segment(face, a, b),
        )
    }

    fn grips(&self, part: Part) -> bool {
        self.settings(part).grip
    }

    fn triangles_near(&self, centre: Vec3, radius: f32, visit: &mut dyn FnMut([Vec3; 3], Part)) -> bool {
        self.tree.traverse(|node| {
            if squared_gap(node, centre, centre) > radius * radius {
                return TraversalAction::Prune;
            }
            if let Some(face) = node.leaf_data().map(|face| &self.faces[face as usize]) {
                visit(face.corners, face.part);
            }
            TraversalAction::Continue
        });
        true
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
