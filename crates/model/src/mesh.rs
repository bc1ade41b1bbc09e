//! Triangles and their vertex data.

use glam::{Vec2, Vec3};

/// Four of the joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influences {
    /// Indices into the skin's joints.
    pub joints: [u16; 4],
    /// All of a vertex's weights sum to 1.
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
    /// A direction of unit length, and the sign of the bitangent.
    pub tangents: Vec<[f32; 4]>,
    /// Set 0 of texture coordinates, with v downwards.
    pub uvs: Vec<Vec2>,
    /// Sets 1 and up.
    pub more_uvs: Vec<Vec<Vec2>>,
    /// Linear red, green, blue and alpha, which multiply the material's.
    pub colours: Vec<[f32; 4]>,
    /// Each vertex's four strongest joints. Empty for a rigid mesh.
    pub influences: Vec<Influences>,
    /// A list like `influences` for every four further joints.
    pub more_influences: Vec<Vec<Influences>>,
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

    /// The joints that move a vertex, as indices into the skin's joints, with their weights.
    pub fn weights(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let sets = std::iter::once(&self.influences).chain(&self.more_influences);
        let fours = sets.filter_map(move |set| set.get(vertex));
        let pairs = fours.flat_map(|four| four.joints.map(usize::from).into_iter().zip(four.weights));
        pairs.filter(|&(_, weight)| weight > 0.0)
    }

    /// Gives the next vertex any number of joints and weights, strongest first.
    pub fn push_weights(&mut self, pairs: &[(u16, f32)]) {
        while 4 * (1 + self.more_influences.len()) < pairs.len() {
            self.more_influences.push(vec![Influences::default(); self.influences.len()]);
        }
        let mut pairs = pairs.iter();
        for set in std::iter::once(&mut self.influences).chain(&mut self.more_influences) {
            let four: [_; 4] = std::array::from_fn(|_| pairs.next().copied().unwrap_or_default());
            set.push(Influences { joints: four.map(|pair| pair.0), weights: four.map(|pair| pair.1) });
        }
    }

    /// The number of joints that it needs its skin to have; 0 if it is rigid.
    pub fn least_skin_size(&self) -> usize {
        let fours = self.influences.iter().chain(self.more_influences.iter().flatten());
        fours.flat_map(|four| four.joints).max().map_or(0, |slot| usize::from(slot) + 1)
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
