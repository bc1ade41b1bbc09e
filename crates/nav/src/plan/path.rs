//! What a plan gives back.

use glam::Vec3;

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

    /// Empties the path, and keeps its memory.
    pub fn clear(&mut self) {
        self.points.clear();
    }
}
