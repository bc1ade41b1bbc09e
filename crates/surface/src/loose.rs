//! The parts of a level that come, go and move. Each has a tree of its own, under one tree of them all, so that a
//! change costs nothing for the fixed parts.

use std::{collections::VecDeque, fmt, sync::Arc};

use glam::{Affine3A, Mat3A, Vec3};

use crate::{
    Hit, Level, LevelError, Part, PartSettings, Shape,
    face::{Face, Ray},
    query::Best,
    soup::{Soup, padded},
    tree::{Bounds, Slots, Tree},
};

/// The most loose parts in a level at once.
pub(crate) const MOST_LOOSE: usize = 10_000;
/// So many parts may have come or gone before the tree of them all is made again: a few boxes are quickly tested.
const UNLISTED: usize = 16;
/// So many moves for each part, a second of frames, before that tree is made again to suit where they now are.
const MOVES: usize = 64;
/// The latest changes whose places are kept. Whoever is further behind must take everything to have changed.
const REMEMBERED: usize = 256;
/// How far a placement's axes may be from unit length and square to each other.
const RIGID: f32 = 1e-3;

/// A part that was [added](Level::add) to a level, as it is now.
#[derive(Clone)]
pub struct LoosePart {
    part: Part,
    shape: Shape,
    placement: Affine3A,
    /// The same before its last move.
    before: Affine3A,
    /// The revisions that its coming and its last change made.
    revisions: [u64; 2],
    settings: PartSettings,
    pub(crate) soup: Arc<Soup>,
}

impl LoosePart {
    /// Its id.
    pub fn part(&self) -> Part {
        self.part
    }

    /// Its triangles in its own space.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// What it was added with.
    pub fn settings(&self) -> PartSettings {
        self.settings
    }

    /// From its own space to the level's.
    pub fn placement(&self) -> Affine3A {
        self.placement
    }

    /// Its triangles in the level's space.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> + Clone {
        self.soup.faces.iter().map(|face| face.corners())
    }

    /// The least and greatest corners of the box around them; `None` if none has an area.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        self.soup.bounds
    }

    /// How far its last move took what is now at `point`.
    pub fn last_shift(&self, point: Vec3) -> Vec3 {
        if self.before == self.placement {
            return Vec3::ZERO;
        }
        point - (self.before * self.placement.inverse()).transform_point3(point)
    }

    /// Whether it was added after that [revision](crate::Surface::revision) of its level.
    pub fn has_come_since(&self, revision: u64) -> bool {
        self.revisions[0] > revision
    }

    /// As [`Surface::nearest_to_segment`](crate::Surface::nearest_to_segment), of this part alone.
    pub fn nearest_to_segment(&self, a: Vec3, b: Vec3, within: f32) -> Option<Hit> {
        let mut best = Best::within(within);
        self.soup
            .tree
            .near(a.min(b), a.max(b), within, |face| best.nearest_to_segment(&self.soup.faces[face], a, b));
        best.hit
    }

    /// Whether a point is in its solid: the first face along each axis, both ways, is seen from behind. So a room
    /// whose faces are wound inwards encloses nothing.
    pub fn encloses(&self, point: Vec3) -> bool {
        let Some((min, max)) = self.bounds().filter(|&(min, max)| point.clamp(min, max) == point) else {
            return false;
        };
        let is_walled = |way: Vec3| {
            let (far, mut first) = (point + way * (2.0 * min.distance(max)), (f32::MAX, false));
            self.soup.tree.near(point.min(far), point.max(far), 0.0, |face| {
                let face = &self.soup.faces[face];
                if let Some(share) = Face::crossing(face.height(point), face.height(far))
                    && share < first.0
                    && face.is_in_line(&Ray::new(point, far))
                {
                    first = (share, face.normal.dot(way) > 0.0);
                }
            });
            first.1
        };
        Vec3::AXES.into_iter().all(|axis| is_walled(axis) && is_walled(-axis))
    }

    fn padded_bounds(&self) -> Bounds {
        padded(self.soup.bounds.unwrap_or_default())
    }
}

impl fmt::Debug for LoosePart {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("LoosePart").field(&self.part).field(&self.placement).finish()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Loose {
    /// In the order of their ids. One that has gone leaves a gap until the tree is made again.
    pub parts: Vec<(Part, Option<LoosePart>)>,
    /// Over the first so many of the parts.
    pub listed: Option<(Tree, Slots)>,
    gaps: usize,
    moves: usize,
    /// How many were ever added.
    added: u32,
    pub revision: u64,
    /// The box of each of the latest changes.
    changes: VecDeque<Bounds>,
}

impl Loose {
    pub fn iter(&self) -> impl Iterator<Item = &LoosePart> + Clone {
        self.parts.iter().filter_map(|(_, loose)| loose.as_ref())
    }

    pub fn get(&self, part: Part) -> Option<&LoosePart> {
        self.parts[self.index_of(part).ok()?].1.as_ref()
    }

    /// Those that the tree does not hold.
    pub fn unlisted(&self) -> &[(Part, Option<LoosePart>)] {
        &self.parts[self.listed.as_ref().map_or(0, |(_, slots)| slots.len())..]
    }

    pub fn has_changed(&self, since: u64, centre: Vec3, radius: f32) -> bool {
        let is_near = |&Bounds(min, max): &Bounds| centre.clamp(min, max).distance(centre) <= radius;
        let missed = self.revision.checked_sub(since).filter(|&missed| missed <= self.changes.len() as u64);
        missed.is_none_or(|missed| self.changes.iter().rev().take(missed as usize).any(is_near))
    }

    fn index_of(&self, part: Part) -> Result<usize, LevelError> {
        let index = self.parts.binary_search_by_key(&part, |entry| entry.0).ok();
        index.filter(|&index| self.parts[index].1.is_some()).ok_or(LevelError::NotLoose { part: part.0 })
    }

    fn note(&mut self, change: Bounds) {
        if self.changes.len() == REMEMBERED {
            self.changes.pop_front();
        }
        self.changes.push_back(change);
        self.revision += 1;
        let count = self.parts.len();
        if self.unlisted().len() + self.gaps > UNLISTED + count.isqrt()
            || self.moves > MOVES * count
            || self.gaps == count
        {
            self.parts.retain(|(_, loose)| loose.is_some());
            let tree =
                (self.parts.len() > UNLISTED).then(|| Tree::new(self.iter().map(LoosePart::padded_bounds)));
            self.listed = tree.map(|tree| {
                let slots = tree.slots();
                (tree, slots)
            });
            (self.gaps, self.moves) = (0, 0);
        }
    }
}

fn check_rigid(placement: Affine3A, part: Part) -> Result<(), LevelError> {
    let axes = placement.matrix3;
    let is_turn = (axes.transpose() * axes).abs_diff_eq(Mat3A::IDENTITY, RIGID) && axes.determinant() > 0.0;
    (placement.is_finite() && is_turn).then_some(()).ok_or(LevelError::NotRigid { part: part.0 })
}

impl Level {
    /// Adds a loose part: one that can be [moved](Self::place) and [removed](Self::remove). No other part is ever
    /// given its id. Time follows the size of the shape, not that of the level.
    ///
    /// # Errors
    /// A placement that is not rigid, a bad cost, or more than 10,000 loose parts. The level is then unchanged.
    pub fn add(
        &mut self,
        shape: &Shape,
        placement: Affine3A,
        settings: PartSettings,
    ) -> Result<Part, LevelError> {
        let id = (self.fixed_parts().len() as u32).checked_add(self.loose.added).filter(|&id| id < u32::MAX);
        let has_room = self.loose.parts.len() - self.loose.gaps < MOST_LOOSE;
        let part = id.filter(|_| has_room).map(Part).ok_or(LevelError::TooManyParts)?;
        check_rigid(placement, part)?;
        settings.check(part)?;
        let soup = Arc::new(Soup::new(shape.faces(placement, part)?));
        let (before, revisions) = (placement, [self.loose.revision + 1; 2]);
        let loose = LoosePart { part, shape: shape.clone(), placement, before, revisions, settings, soup };
        let change = loose.padded_bounds();
        self.loose.parts.push((part, Some(loose)));
        self.loose.added += 1;
        self.loose.note(change);
        Ok(part)
    }

    /// Takes a loose part away.
    ///
    /// # Errors
    /// If the level has no such loose part.
    pub fn remove(&mut self, part: Part) -> Result<(), LevelError> {
        let index = self.loose.index_of(part)?;
        if let Some(gone) = self.loose.parts[index].1.take() {
            self.loose.gaps += 1;
            self.loose.note(gone.padded_bounds());
        }
        Ok(())
    }

    /// Moves a loose part. Feet that are planted on it go with it.
    ///
    /// # Errors
    /// If the level has no such loose part, or the placement is not rigid. The level is then unchanged.
    pub fn place(&mut self, part: Part, placement: Affine3A) -> Result<(), LevelError> {
        let index = self.loose.index_of(part)?;
        check_rigid(placement, part)?;
        let Some(loose) = self.loose.parts[index].1.as_mut().filter(|loose| loose.placement != placement)
        else {
            return Ok(());
        };
        let before = loose.padded_bounds();
        loose.soup = Arc::new(loose.soup.moved(loose.shape.faces(placement, part)?));
        (loose.before, loose.placement, loose.revisions[1]) =
            (loose.placement, placement, self.loose.revision + 1);
        let after = loose.padded_bounds();
        if let Some((tree, slots)) = self.loose.listed.as_mut().filter(|(_, slots)| index < slots.len()) {
            tree.move_item(slots, index, after);
            self.loose.moves += 1;
        }
        self.loose.note(before.with(after));
        Ok(())
    }

    /// The loose parts that it has now, in the order added.
    pub fn loose_parts(&self) -> impl Iterator<Item = &LoosePart> + Clone {
        self.loose.iter()
    }

    /// Those that have come or moved after the [revision](crate::Surface::revision) `since`, and whose boxes are within
    /// `radius` of `centre`, in the order added.
    pub fn loose_parts_changed(&self, since: u64, centre: Vec3, radius: f32) -> Vec<&LoosePart> {
        let mut near: Vec<&LoosePart> =
            self.loose.unlisted().iter().filter_map(|(_, loose)| loose.as_ref()).collect();
        if let Some((tree, _)) = &self.loose.listed {
            tree.near(centre, centre, radius, |index| near.extend(&self.loose.parts[index].1));
        }
        let is_near = |(min, max): (Vec3, Vec3)| centre.clamp(min, max).distance(centre) <= radius;
        near.retain(|loose| loose.revisions[1] > since && loose.bounds().is_some_and(is_near));
        near.sort_unstable_by_key(|loose| loose.part);
        near
    }

    /// `None` for a part that is fixed or has been removed.
    pub fn loose_part(&self, part: Part) -> Option<&LoosePart> {
        self.loose.get(part)
    }
}
