//! A mesh in the bind pose, with its primitives joined.

use std::collections::HashSet;
use std::ops::Range;

use glam::{Mat3A, Vec2, Vec3};
use legwork_model::{Instance, Model, Primitive};
use legwork_skeleton::{Pose, ShapeGroup};

use super::Bone;
use super::bind::Binding;
use super::look::Wardrobe;
use crate::error::Result;
use crate::repair;

#[derive(Debug, Default)]
pub(crate) struct Surface {
    pub name: String,
    pub points: Vec<Vec3>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// One per point; zero where its triangles are shaded flat.
    pub normals: Vec<Vec3>,
    /// Each has one per point, with v upwards.
    pub uv_sets: Vec<Vec<Vec2>>,
    /// One per point, or none.
    pub colours: Vec<[f32; 4]>,
    /// The bones and weights of each point in turn, which end at its entry of `weight_ends`.
    weights: Vec<(u32, f32)>,
    weight_ends: Vec<usize>,
    pub patches: Vec<Patch>,
    pub shapes: Vec<Shape>,
}

/// The part of a surface that has one look.
#[derive(Debug)]
pub(crate) struct Patch {
    pub look: usize,
    pub points: Range<usize>,
    pub triangles: Range<usize>,
}

/// A blend shape, on the points that it changes. There is at least one, since readers skip an empty shape.
#[derive(Debug, Default)]
pub(crate) struct Shape {
    pub name: String,
    pub points: Vec<u32>,
    pub offsets: Vec<Vec3>,
    pub normal_offsets: Vec<Vec3>,
    pub rest: f32,
    /// Its place among a pose's weights.
    driver: Option<usize>,
}

impl Shape {
    pub fn weight(&self, pose: &Pose) -> f32 {
        self.rest + self.driver.and_then(|index| pose.shape_weights.get(index)).unwrap_or(&0.0)
    }
}

impl Surface {
    pub(super) fn new(
        model: &Model,
        instance: &Instance,
        binding: &Binding,
        wardrobe: &mut Wardrobe,
        groups: &[ShapeGroup],
    ) -> Result<Self> {
        let (mesh, mut surface) = (&model.meshes[instance.mesh], Self::default());
        let count = mesh.primitives.iter().map(|primitive| primitive.shapes.len()).max().unwrap_or(0);
        let place = groups.iter().position(|group| group.joint == instance.joint);
        let first: usize = groups[..place.unwrap_or(0)].iter().map(|group| group.shapes.len()).sum();
        for (index, rest) in repair::rest_weights(&mesh.shape_weights, count).into_iter().enumerate() {
            let driven = place.and_then(|place| groups[place].shapes.get(index));
            surface.shapes.push(Shape {
                name: mesh.shape_names.get(index).cloned().unwrap_or_else(|| format!("shape_{index}")),
                rest: driven.map_or(rest, |shape| shape.rest),
                driver: driven.map(|_| first + index),
                ..Shape::default()
            });
        }
        for primitive in &mesh.primitives {
            repair::check(primitive)?;
            let (point, triangle) = (surface.points.len(), surface.triangles.len());
            let (vertices, triangles) = distinct_triangles(primitive);
            if triangles.is_empty() {
                continue;
            }
            surface.add_geometry(primitive, &vertices, &triangles, binding);
            surface.add_paint(primitive, &vertices, point);
            surface.patches.push(Patch {
                look: wardrobe.look_of(primitive)?,
                points: point..surface.points.len(),
                triangles: triangle..surface.triangles.len(),
            });
        }
        let count = surface.points.len();
        let needed = surface.patches.iter().map(|patch| wardrobe.uv_sets(patch.look)).max().unwrap_or(0);
        surface.uv_sets.resize(needed.max(surface.uv_sets.len()), Vec::new());
        surface.uv_sets.iter_mut().for_each(|set| set.resize(count, Vec2::ZERO));
        if !surface.colours.is_empty() {
            surface.colours.resize(count, [1.0; 4]);
        }
        for shape in surface.shapes.iter_mut().filter(|shape| shape.points.is_empty()) {
            (shape.points, shape.offsets, shape.normal_offsets) =
                (vec![0], vec![Vec3::ZERO], vec![Vec3::ZERO]);
        }
        Ok(surface)
    }

    fn add_geometry(
        &mut self,
        primitive: &Primitive,
        vertices: &[usize],
        triangles: &[[u32; 3]],
        binding: &Binding,
    ) {
        let (first, mut weights, mut is_mirrored) = (self.points.len() as u32, Vec::new(), Vec::new());
        for &vertex in vertices {
            let matrix = binding.vertex(primitive, vertex, &mut weights);
            let across =
                Some(matrix.matrix3.inverse().transpose()).filter(Mat3A::is_finite).unwrap_or_default();
            let normal = primitive.normals.get(vertex).map_or(Vec3::ZERO, |&normal| across * normal);
            let stretch = Some(normal.length_recip()).filter(|it| it.is_finite()).unwrap_or(0.0);
            for (shape, given) in self.shapes.iter_mut().zip(&primitive.shapes) {
                let [offset, turn] = [&given.positions, &given.normals].map(|it| it.get(vertex).copied());
                let (offset, turn) = (offset.unwrap_or_default(), turn.unwrap_or_default());
                if offset != Vec3::ZERO || turn != Vec3::ZERO {
                    shape.points.push(self.points.len() as u32);
                    shape.offsets.push(matrix.transform_vector3(offset));
                    shape.normal_offsets.push(across * turn * stretch);
                }
            }
            is_mirrored.push(matrix.matrix3.determinant() < 0.0);
            self.points.push(matrix.transform_point3(primitive.positions[vertex]));
            self.normals.push(normal * stretch);
            self.weights.extend(&weights);
            self.weight_ends.push(self.weights.len());
        }
        let outward = |&[a, b, c]: &[u32; 3]| if is_mirrored[a as usize] { [a, c, b] } else { [a, b, c] };
        self.triangles.extend(triangles.iter().map(|it| outward(it).map(|corner| first + corner)));
    }

    fn add_paint(&mut self, primitive: &Primitive, vertices: &[usize], first: usize) {
        let sets = std::iter::once(&primitive.uvs).chain(&primitive.more_uvs).enumerate();
        for (index, uvs) in sets.filter(|(_, uvs)| !uvs.is_empty()) {
            self.uv_sets.resize(self.uv_sets.len().max(index + 1), Vec::new());
            self.uv_sets[index].resize(first, Vec2::ZERO);
            self.uv_sets[index].extend(vertices.iter().map(|&it| Vec2::new(uvs[it].x, 1.0 - uvs[it].y)));
        }
        if !primitive.colours.is_empty() {
            self.colours.resize(first, [1.0; 4]);
            self.colours
                .extend(vertices.iter().map(|&it| primitive.colours[it].map(|part| part.clamp(0.0, 1.0))));
        }
    }

    /// The bones and weights of each point.
    pub fn weights(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        let starts = std::iter::once(&0).chain(&self.weight_ends);
        starts.zip(&self.weight_ends).map(|(&start, &end)| &self.weights[start..end])
    }

    /// Three for each triangle.
    pub fn corner_normals(&self) -> impl Iterator<Item = Vec3> {
        self.triangles.iter().flat_map(|corners| {
            let [a, b, c] = corners.map(|corner| self.points[corner as usize]);
            let flat = (b - a).cross(c - a).normalize_or(Vec3::Y);
            corners
                .map(|corner| self.normals[corner as usize])
                .map(|it| if it == Vec3::ZERO { flat } else { it })
        })
    }

    /// Widens the reach of each bone to the points that it moves, with every blend shape fully on.
    pub(super) fn measure_reach(&self, bones: &mut [Bone]) {
        let mut swell = vec![0.0; self.points.len() + 1];
        for shape in &self.shapes {
            shape.points.iter().zip(&shape.offsets).for_each(|(&at, by)| swell[at as usize] += by.length());
        }
        for ((point, weights), swell) in self.points.iter().zip(self.weights()).zip(swell) {
            for &(bone, _) in weights {
                let bone = &mut bones[bone as usize];
                bone.reach = bone.reach.max(point.distance(bone.bind.position) + swell);
            }
        }
    }
}

/// The vertex for each point, and triangles of points. Blender strips a mesh of its normals and materials if a face has a
/// point twice, or two have the same points. So the first kind goes, and the second gets points of its own.
fn distinct_triangles(primitive: &Primitive) -> (Vec<usize>, Vec<[u32; 3]>) {
    let (mut vertices, mut seen): (Vec<_>, _) = ((0..primitive.positions.len()).collect(), HashSet::new());
    let whole = primitive.triangles.iter().filter(|[a, b, c]| a != b && b != c && c != a);
    let triangles = whole.map(|&corners| {
        let mut sorted = corners;
        sorted.sort_unstable();
        if seen.insert(sorted) {
            return corners;
        }
        vertices.extend(corners.map(|corner| corner as usize));
        [3, 2, 1].map(|back| (vertices.len() - back) as u32)
    });
    let triangles = triangles.collect();
    (vertices, triangles)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_triangle_goes_and_the_back_of_a_face_gets_its_own_points() {
        let primitive = Primitive::new(vec![Vec3::ZERO; 3], vec![[0, 1, 2], [0, 1, 1], [2, 1, 0]]);
        assert_eq!(distinct_triangles(&primitive), (vec![0, 1, 2, 2, 1, 0], vec![[0, 1, 2], [3, 4, 5]]));
    }
}
