//! A file's whole contents, and the changes of size and place that keep them consistent.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use legwork_skeleton::{Clip, Frame, Interpolation, Skeleton, SkeletonError};

use crate::{Document, Image, Material, Mesh};

/// The joints that a skinned mesh is bound to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// Indices into the skeleton.
    pub joints: Vec<usize>,
    /// One per joint: from bind space into that joint's space. The bind pose need not be the rest pose.
    pub inverse_binds: Vec<Affine3A>,
}

impl Skin {
    /// A skin from its parts.
    pub fn new(joints: Vec<usize>, inverse_binds: Vec<Affine3A>) -> Self {
        Self { joints, inverse_binds }
    }
}

/// A mesh placed on a joint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The joint that holds it. A rigid mesh moves with that joint; a skinned one ignores it.
    pub joint: usize,
    /// Its index among the model's meshes.
    pub mesh: usize,
    /// Its index among the model's skins.
    pub skin: Option<usize>,
}

impl Instance {
    /// An instance from its parts.
    pub fn new(joint: usize, mesh: usize, skin: Option<usize>) -> Self {
        Self { joint, mesh, skin }
    }
}

/// A skeleton with its meshes and clips. Clones share the meshes and images.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// Every node of the file, whether or not a skin uses it.
    pub skeleton: Skeleton,
    /// For each joint, whether the file calls it a bone. False for the holders of meshes, for groups
    /// and for the end sites of a BVH file.
    pub is_bone: Vec<bool>,
    /// The geometry.
    pub meshes: Vec<Arc<Mesh>>,
    /// Where the geometry is placed; at most one per joint.
    pub instances: Vec<Instance>,
    /// What skinned instances are bound to.
    pub skins: Vec<Skin>,
    /// What primitives look like.
    pub materials: Vec<Material>,
    /// What textures show.
    pub images: Vec<Image>,
    /// The file's own animations.
    pub clips: Vec<Clip>,
    /// The joints of a humanoid, if the file lists them, by the names of VRM: `hips`, `leftUpperLeg` and so on.
    pub humanoid: BTreeMap<String, usize>,
    /// The way that is up by the rules of the file's format, if it has such a rule. Not every file keeps it.
    pub up: Option<Vec3>,
    /// The file's notice. May be empty.
    pub copyright: String,
    /// The whole of the file, if it was glTF.
    pub document: Option<Arc<Document>>,
}

impl Model {
    /// A model of bare bones.
    pub fn new(skeleton: Skeleton) -> Self {
        Self { is_bone: vec![true; skeleton.len()], skeleton, ..Self::default() }
    }

    /// Multiplies every distance, in meshes and clips too, by `factor`. No joint's scale changes.
    pub fn scale(&mut self, factor: f32) -> Result<(), SkeletonError> {
        self.skeleton = self.skeleton.scaled(factor)?;
        for primitive in self.meshes.iter_mut().flat_map(|mesh| &mut Arc::make_mut(mesh).primitives) {
            let offsets = primitive.shapes.iter_mut().flat_map(|shape| &mut shape.positions);
            primitive.positions.iter_mut().chain(offsets).for_each(|point| *point *= factor);
        }
        for bind in self.skins.iter_mut().flat_map(|skin| &mut skin.inverse_binds) {
            bind.translation *= factor;
        }
        for track in self.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            track.translation.iter_mut().flat_map(|curve| curve.values_mut()).for_each(|key| *key *= factor);
        }
        Ok(())
    }

    /// Moves the whole model, clips included, by changing its root joints.
    pub fn place(&mut self, frame: Frame) -> Result<(), SkeletonError> {
        let mut joints = self.skeleton.joints().to_vec();
        for root in joints.iter_mut().filter(|joint| joint.parent.is_none()) {
            root.rest.translation = frame.transform_point(root.rest.translation);
            root.rest.rotation = frame.rotation * root.rest.rotation;
        }
        let is_root = |joint: usize| joints.get(joint).is_some_and(|joint| joint.parent.is_none());
        for track in
            self.clips.iter_mut().flat_map(|clip| &mut clip.tracks).filter(|track| is_root(track.joint))
        {
            if let Some(curve) = &mut track.translation {
                let cubic = curve.interpolation() == Interpolation::Cubic;
                for (index, key) in curve.values_mut().iter_mut().enumerate() {
                    let is_tangent = cubic && index % 3 != 1;
                    *key = if is_tangent { frame.rotation * *key } else { frame.transform_point(*key) };
                }
            }
            for key in track.rotation.iter_mut().flat_map(|curve| curve.values_mut()) {
                *key = frame.rotation * *key;
            }
        }
        self.skeleton = Skeleton::new(joints)?;
        self.up = self.up.map(|up| frame.rotation * up);
        Ok(())
    }
}
