//! Linear blend skinning on the processor.

use glam::{Affine3A, Vec3};

use crate::{Instance, Model, Primitive};

/// One primitive of a posed model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PosedPrimitive<'a> {
    /// Where the primitive is placed.
    pub instance: &'a Instance,
    /// Its triangles, material and unposed data.
    pub primitive: &'a Primitive,
    /// In the space of the matrices it was posed by.
    pub positions: Vec<Vec3>,
    /// Empty if the primitive has none.
    pub normals: Vec<Vec3>,
}

impl PosedPrimitive<'_> {
    /// The skeleton's joints that move a vertex, with their weights. A rigid mesh has one.
    ///
    /// # Panics
    /// If `model` is not the one that was posed.
    pub fn movers<'a>(&'a self, model: &'a Model, vertex: usize) -> impl Iterator<Item = (usize, f32)> + 'a {
        let skinned = self.instance.skin.filter(|_| vertex < self.primitive.influences.len());
        let bound = skinned.into_iter().flat_map(move |skin| {
            self.primitive.weights(vertex).map(move |(slot, weight)| (model.skins[skin].joints[slot], weight))
        });
        bound.chain(skinned.is_none().then_some((self.instance.joint, 1.0)))
    }
}

impl Model {
    /// Every primitive, given one matrix per joint, with blend shapes at their rest weights.
    ///
    /// # Panics
    /// If `matrices` is shorter than the skeleton, or the model fails [`Model::check`].
    pub fn posed(&self, matrices: &[Affine3A]) -> Vec<PosedPrimitive<'_>> {
        self.posed_with_shapes(matrices, |instance, shape| self.meshes[instance.mesh].shape_weights[shape])
    }

    /// As [`Model::posed`], with the weight of each instance's blend shapes given by `weight`.
    ///
    /// # Panics
    /// As [`Model::posed`].
    pub fn posed_with_shapes(
        &self,
        matrices: &[Affine3A],
        weight: impl Fn(&Instance, usize) -> f32,
    ) -> Vec<PosedPrimitive<'_>> {
        let mut parts = Vec::new();
        for instance in &self.instances {
            let bones: Vec<Affine3A> = instance.skin.map_or_else(Vec::new, |skin| {
                let skin = &self.skins[skin];
                skin.joints
                    .iter()
                    .zip(&skin.inverse_binds)
                    .map(|(&joint, &bind)| matrices[joint] * bind)
                    .collect()
            });
            for primitive in &self.meshes[instance.mesh].primitives {
                let (positions, normals) = (primitive.positions.clone(), primitive.normals.clone());
                let mut part = PosedPrimitive { instance, primitive, positions, normals };
                for (index, shape) in primitive.shapes.iter().enumerate() {
                    let weight = weight(instance, index);
                    let points = part.positions.iter_mut().zip(&shape.positions);
                    for (value, &offset) in points.chain(part.normals.iter_mut().zip(&shape.normals)) {
                        *value += offset * weight;
                    }
                }
                deform(&mut part, &bones, matrices[instance.joint]);
                parts.push(part);
            }
        }
        parts
    }
}

fn deform(part: &mut PosedPrimitive, bones: &[Affine3A], holder: Affine3A) {
    for (vertex, position) in part.positions.iter_mut().enumerate() {
        let mut matrix = holder;
        if !bones.is_empty() && vertex < part.primitive.influences.len() {
            matrix = Affine3A::ZERO;
            part.primitive.weights(vertex).for_each(|(slot, weight)| {
                matrix.matrix3 += bones[slot].matrix3 * weight;
                matrix.translation += bones[slot].translation * weight;
            });
        }
        *position = matrix.transform_point3(*position);
        if let Some(normal) = part.normals.get_mut(vertex) {
            *normal = matrix.transform_vector3(*normal).normalize_or(*normal);
        }
    }
}
