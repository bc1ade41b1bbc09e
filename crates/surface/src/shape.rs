//! The mesh of a loose part, in its own space.

use std::{fmt, sync::Arc};

use glam::{Affine3A, Vec3};

use crate::{
    LevelError, Part,
    builder::{CUBE_SIDES, FURTHEST, cube_corner},
    face::Face,
};

/// Triangles that can be [added](crate::Level::add) to a level, any number of times. Clones share them.
#[derive(Clone)]
pub struct Shape(Arc<[[Vec3; 3]]>);

impl Shape {
    /// A mesh. Winding is free.
    ///
    /// # Errors
    /// A vertex that is missing, not finite or absurdly far out. The error names it as part 0.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, LevelError> {
        let corners = |(triangle, &[a, b, c]): (usize, &[u32; 3])| {
            let corner = |vertex: u32| match vertices.get(vertex as usize) {
                Some(corner) if !corner.is_finite() => Err(LevelError::NotFinite { part: 0, vertex }),
                Some(corner) if corner.abs().max_element() > FURTHEST as f32 => {
                    Err(LevelError::TooFar { part: 0 })
                }
                Some(corner) => Ok(*corner),
                None => {
                    Err(LevelError::MissingVertex { part: 0, triangle, vertex, vertices: vertices.len() })
                }
            };
            Ok([corner(a)?, corner(b)?, corner(c)?])
        };
        triangles.iter().enumerate().map(corners).collect::<Result<_, _>>().map(Self)
    }

    /// A centred box of full `size`.
    ///
    /// # Errors
    /// A size that is not finite, or absurdly large.
    pub fn cuboid(size: Vec3) -> Result<Self, LevelError> {
        let corners: [Vec3; 8] = std::array::from_fn(|corner| cube_corner(corner).as_vec3() * size);
        Self::mesh(&corners, CUBE_SIDES.as_flattened())
    }

    /// In its own space.
    pub fn triangles(&self) -> &[[Vec3; 3]] {
        &self.0
    }

    pub(crate) fn faces(&self, placement: Affine3A, part: Part) -> Result<Vec<Face>, LevelError> {
        let mut faces = Vec::with_capacity(self.0.len());
        for corners in self.0.iter().map(|corners| corners.map(|corner| placement.transform_point3(corner))) {
            if corners.iter().any(|corner| corner.abs().max_element() > FURTHEST as f32) {
                return Err(LevelError::TooFar { part: part.0 });
            }
            faces.extend(Face::new(corners, part));
        }
        Ok(faces)
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Shape").field("triangles", &self.0.len()).finish()
    }
}
