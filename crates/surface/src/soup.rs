//! Triangles in a bounding-volume tree: all the fixed parts of a level, or one loose part.

use std::sync::Arc;

use glam::Vec3;

use crate::{
    face::Face,
    query::rounding,
    tree::{Bounds, Tree},
};

#[derive(Clone)]
pub(crate) struct Soup {
    /// Patches point at them.
    pub faces: Arc<Vec<Face>>,
    pub tree: Tree,
    /// Around the faces, with no padding.
    pub bounds: Option<(Vec3, Vec3)>,
}

/// A box with room for the rounding of any query.
pub(crate) fn padded((min, max): (Vec3, Vec3)) -> Bounds {
    let padding = rounding(min.abs().max(max.abs()));
    Bounds(min - padding, max + padding)
}

pub(crate) fn around(boxes: impl Iterator<Item = (Vec3, Vec3)>) -> Option<(Vec3, Vec3)> {
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Soup {
    pub fn new(faces: Vec<Face>) -> Self {
        let tree = Tree::new(faces.iter().map(|face| padded(face.bounds())));
        Self { tree, bounds: around(faces.iter().map(Face::bounds)), faces: Arc::new(faces) }
    }

    /// The same faces in other places. A rigid motion leaves the tree's branches as good as they were.
    pub fn moved(&self, faces: Vec<Face>) -> Self {
        if faces.len() != self.faces.len() {
            // Rounding has given a sliver an area, or taken it away.
            return Self::new(faces);
        }
        let mut tree = self.tree.clone();
        tree.refit(|face| padded(faces[face].bounds()));
        Self { tree, bounds: around(faces.iter().map(Face::bounds)), faces: Arc::new(faces) }
    }
}
