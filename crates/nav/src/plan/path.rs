//! What a plan gives back.

use std::ops::Range;

use glam::{Affine3A, Vec3};
use legwork_surface::{Part, Surface};

/// One point of a path. Everything in it may be interpolated towards the next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// The centre of the body: at the preferred distance, a little more in an inside corner, and
    /// midway in a slot.
    pub position: Vec3,
    /// The fuzzy normal, blended over the surface that the path runs on. Of unit length.
    pub up: Vec3,
    /// The point of the level that it stands over.
    pub surface: Vec3,
    /// The free height over `surface`, in metres; where there is more than about four times the
    /// bake's height, that.
    pub headroom: f32,
}

/// A way over a level. The straight lines between its positions touch nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    pub(crate) points: Vec<Waypoint>,
    /// Boxed, since each of a crowd keeps a path, and few have any.
    #[expect(clippy::box_collection)]
    pub(crate) riding: Option<Box<Vec<Riding>>>,
}

/// The points of a path that lie over a loose part, and where that was when they were last moved.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Riding {
    pub points: Range<usize>,
    pub part: Part,
    pub placement: Affine3A,
}

impl Path {
    /// From start to end. A path that goes nowhere has one point; one that could not be planned, none.
    pub fn points(&self) -> &[Waypoint] {
        &self.points
    }

    /// The distance the body travels, in metres.
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|pair| pair[0].position.distance(pair[1].position)).sum()
    }

    /// Moves the points that lie over a moving part along with it. Call it in each frame in which the path is followed.
    pub fn carry(&mut self, level: &dyn Surface) {
        for Riding { points, part, placement } in self.riding.iter_mut().flat_map(|all| all.iter_mut()) {
            let Some(now) = level.placement(*part).filter(|now| now != placement) else { continue };
            let motion = now * std::mem::replace(placement, now).inverse();
            for point in &mut self.points[points.clone()] {
                point.position = motion.transform_point3(point.position);
                point.surface = motion.transform_point3(point.surface);
                point.up = motion.transform_vector3(point.up).normalize_or(point.up);
            }
        }
    }

    /// Empties the path, and keeps its memory.
    pub fn clear(&mut self) {
        self.points.clear();
        self.riding = None;
    }
}
