//! A level's parts, and the queries over them.

use std::{fmt, sync::Arc};

use fearless_simd::{i32x4, prelude::*};
use glam::{Affine3A, DVec3, Vec3};

use crate::{
    Hit, LoosePart, Part, PartSettings, Surface,
    face::{Face, Ray},
    loose::Loose,
    query::{Best, rounding},
    simd::Baseline,
    soup::{Soup, around},
    store::Store,
    tree::{Node, Quest, Ranks},
};

/// Geometry to walk on: the fixed parts that a [`LevelBuilder`](crate::LevelBuilder) gave it, and the loose parts
/// that were [added](Self::add) since. Every point that goes in or comes out is relative to [`origin`](Self::origin).
///
/// Clones share their triangles, and change apart.
#[derive(Clone)]
pub struct Level {
    origin: DVec3,
    fixed: Arc<Soup>,
    parts: Arc<[PartSettings]>,
    fingerprint: u64,
    pub(crate) loose: Loose,
}

impl Level {
    pub(crate) fn new(origin: DVec3, faces: Vec<Face>, parts: Vec<PartSettings>) -> Self {
        /// Odd, so that multiplying by it loses nothing.
        const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
        let numbers = faces.iter().flat_map(|face| {
            let PartSettings { grip, cost } = parts[face.part.0 as usize];
            face.corners().into_iter().flat_map(|corner| corner.to_array()).chain([cost, f32::from(grip)])
        });
        let mix = |hash: u64, number: f32| {
            (hash ^ u64::from(number.to_bits())).wrapping_mul(SPREAD).rotate_left(29)
        };
        let fingerprint = numbers.fold(SPREAD, mix);
        Self {
            origin,
            fixed: Arc::new(Soup::new(faces)),
            parts: parts.into(),
            fingerprint,
            loose: Loose::default(),
        }
    }

    /// Where the level's zero is in the world: zero itself, unless the level lies far from it.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Every triangle that has an area, in the order added.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = ([Vec3; 3], Part)> + Clone {
        let loose: Vec<&Face> = self.loose.iter().flat_map(|loose| loose.soup.faces.iter()).collect();
        let fixed = &self.fixed.faces[..];
        (0..fixed.len() + loose.len()).map(move |index| {
            let face = fixed.get(index).unwrap_or_else(|| loose[index - fixed.len()]);
            (face.corners(), face.part)
        })
    }

    /// The triangles of the fixed parts alone, which come first.
    pub fn fixed_triangles(&self) -> impl ExactSizeIterator<Item = ([Vec3; 3], Part)> + Clone {
        self.fixed.faces.iter().map(|face| (face.corners(), face.part))
    }

    /// The settings of the fixed parts, by their ids.
    pub fn fixed_parts(&self) -> &[PartSettings] {
        &self.parts
    }

    /// A hash of the fixed triangles and their settings, which tells one level from another.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The triangles whose boxes meet the one from `min` to `max`, in the order added.
    pub fn triangles_in(&self, min: Vec3, max: Vec3) -> Vec<([Vec3; 3], Part)> {
        let mut found = Vec::new();
        let gaps = |node: &Node, _| node.squared_gaps(min, max);
        self.search(
            Best::within(0.0),
            gaps,
            |_| 0.0,
            |_, face, index| found.push((face.part, index, face.corners())),
        );
        found.sort_unstable_by_key(|&(part, index, _)| (part, index));
        found.into_iter().map(|(part, _, corners)| (corners, part)).collect()
    }

    /// The least and greatest corners of the box around the triangles; `None` for an empty level.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        around(self.fixed.bounds.into_iter().chain(self.loose.iter().filter_map(LoosePart::bounds)))
    }

    /// The same of the fixed parts alone.
    pub fn fixed_bounds(&self) -> Option<(Vec3, Vec3)> {
        self.fixed.bounds
    }

    /// The settings a part was added with; the defaults for a part that the level does not have.
    pub fn settings(&self, part: Part) -> PartSettings {
        let fixed = self.parts.get(part.0 as usize).copied();
        fixed.or_else(|| Some(self.loose.get(part)?.settings())).unwrap_or_default()
    }

    /// Offers faces to `best`, nearest box first, each with its index in its soup. `rank` bounds from below the ranks
    /// of the faces in a node's boxes, and `limit` gives the highest that can still win. Both are given the distance
    /// to beat.
    #[inline]
    fn search(
        &self,
        best: Best,
        rank: impl Fn(&Node, f32) -> Ranks,
        limit: impl Fn(f32) -> f32,
        offer: impl FnMut(&mut Best, &Face, usize),
    ) -> Option<Hit> {
        let mut search = Search { faces: &self.fixed.faces, best, rank, limit, offer };
        self.fixed.tree.search(&mut search);
        if !self.loose.parts.is_empty() {
            search.go_on_to(&self.loose);
        }
        search.best.hit
    }

    /// Points a store at the faces within `radius` of `centre`. False if some are loose, and must be copied.
    pub(crate) fn lend_faces(&self, centre: Vec3, radius: f32, store: &mut Store) -> bool {
        let mut are_fixed = true;
        store.borrow(&self.fixed.faces);
        self.faces_near(centre, radius, |face, index| match (face.part.0 as usize) < self.parts.len() {
            true => store.offer(index, centre, radius),
            false => are_fixed = false,
        });
        are_fixed
    }

    /// Calls `visit` with each face whose box is within `radius` of `centre`.
    fn faces_near(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(&Face, usize)) {
        let gaps = |node: &Node, _| node.squared_gaps(centre, centre);
        if centre.is_finite() {
            self.search(Best::within(radius), gaps, |_| radius * radius, |_, face, index| visit(face, index));
        }
    }
}

struct Search<'a, R, L, O> {
    faces: &'a [Face],
    best: Best,
    rank: R,
    limit: L,
    offer: O,
}

impl<'a, R, L, O> Search<'a, R, L, O>
where
    Self: Quest,
{
    #[inline(never)]
    fn go_on_to(&mut self, loose: &'a Loose) {
        loose.unlisted().iter().for_each(|(_, part)| self.enter(part.as_ref()));
        if let Some((tree, _)) = &loose.listed {
            tree.search(&mut AmongParts { search: self, loose });
        }
    }

    fn enter(&mut self, part: Option<&'a LoosePart>) {
        if let Some(LoosePart { soup, .. }) = part {
            self.faces = &soup.faces;
            soup.tree.search(self);
        }
    }
}

impl<R, L, O> Quest for Search<'_, R, L, O>
where
    R: Fn(&Node, f32) -> Ranks,
    L: Fn(f32) -> f32,
    O: FnMut(&mut Best, &Face, usize),
{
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
        (self.offer)(&mut self.best, &self.faces[face], face);
    }
}

/// The same search, in the tree whose items are loose parts.
struct AmongParts<'s, 'a, R, L, O> {
    search: &'s mut Search<'a, R, L, O>,
    loose: &'a Loose,
}

impl<'a, R, L, O> Quest for AmongParts<'_, 'a, R, L, O>
where
    Search<'a, R, L, O>: Quest,
{
    fn rank(&self, node: &Node) -> Ranks {
        self.search.rank(node)
    }

    fn limit(&self) -> f32 {
        self.search.limit()
    }

    fn visit(&mut self, part: usize) {
        self.search.enter(self.loose.parts[part].1.as_ref());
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
        let (ray, inverse, margin) = (Ray::new(from, to), inverse_span(from, to), rounding(from));
        self.search(
            Best::within(length),
            |node, _| {
                let (enter, leave) = node.passage(from, inverse, margin);
                unless_missed(enter * length, (enter, leave))
            },
            |limit| limit,
            |best, face, _| best.cast(face, &ray, length),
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
            |best, face, _| best.nearest(face, point),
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
            |best, face, _| best.nearest_to_segment(face, a, b),
        )
    }

    fn grips(&self, part: Part) -> bool {
        self.settings(part).grip
    }

    fn triangles_near(&self, centre: Vec3, radius: f32, visit: &mut dyn FnMut([Vec3; 3], Part)) -> bool {
        self.faces_near(centre, radius, |face, _| visit(face.corners(), face.part));
        true
    }

    fn placement(&self, part: Part) -> Option<Affine3A> {
        self.loose.get(part).map(LoosePart::placement)
    }

    fn revision(&self) -> u64 {
        self.loose.revision
    }

    fn has_changed(&self, since: u64, centre: Vec3, radius: f32) -> bool {
        self.loose.has_changed(since, centre, radius)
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
            .field("triangles", &self.fixed.faces.len())
            .field("parts", &self.parts.len())
            .field("loose_parts", &self.loose.iter().count())
            .finish()
    }
}
