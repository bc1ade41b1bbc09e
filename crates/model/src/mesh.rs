//! Triangles and their vertex data.

use glam::{Vec2, Vec3};

/// The four joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influences {
    /// Indices into the skin's joints.
    pub joints: [u16; 4],
    /// They sum to 1.
    pub weights: [f32; 4],
}

/// How one blend shape moves each vertex of a primitive.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ShapeOffsets {
    /// One per vertex.
    pub positions: Vec<Vec3>,
    /// One per vertex, or none.
    pub normals: Vec<Vec3>,
}

impl ShapeOffsets {
    /// Offsets from their parts.
    pub fn new(positions: Vec<Vec3>, normals: Vec<Vec3>) -> Self {
        Self { positions, normals }
    }
}

/// Triangles of one material. Each list of vertex data is empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Primitive {
    /// In the space of the mesh's joint, or in bind space if it is skinned.
    pub positions: Vec<Vec3>,
    /// Indices of vertices, anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Of unit length.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with v downwards.
    pub uvs: Vec<Vec2>,
    /// Linear red, green, blue and alpha, which multiply the material's.
    pub colours: Vec<[f32; 4]>,
    /// Empty for a rigid mesh.
    pub influences: Vec<Influences>,
    /// One per blend shape of the mesh.
    pub shapes: Vec<ShapeOffsets>,
    /// Its index among the model's materials.
    pub material: Option<usize>,
}

impl Primitive {
    /// Bare triangles.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, ..Self::default() }
    }
}

/// Primitives that move together and share their blend shapes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// May be empty.
    pub name: String,
    /// One per material.
    pub primitives: Vec<Primitive>,
    /// The name of each blend shape.
    pub shape_names: Vec<String>,
    /// The weight of each blend shape at rest.
    pub shape_weights: Vec<f32>,
}

impl Mesh {
    /// A mesh with no blend shapes.
    pub fn new(name: impl Into<String>, primitives: Vec<Primitive>) -> Self {
        Self { name: name.into(), primitives, ..Self::default() }
    }
}
