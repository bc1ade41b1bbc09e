//! The flat, validated list of joints.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::Transform;

/// One node of a file's hierarchy: a bone, a helper or the holder of a mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// Need not be unique.
    pub name: String,
    /// An earlier joint, or `None` for a root.
    pub parent: Option<usize>,
    /// Where it rests in its parent's space.
    pub rest: Transform,
}

impl Joint {
    /// A joint from its parts.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest }
    }
}

/// Why a list of joints is no skeleton.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SkeletonError {
    /// Holds the joint's name.
    #[error("joint `{0}` is listed before its parent")]
    ParentNotFirst(String),
    /// Holds the joint's name.
    #[error("the rest pose of joint `{0}` is not finite")]
    NotFinite(String),
}

/// Joints in a flat list, parents first. It may have several roots, and is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skeleton {
    joints: Arc<[Joint]>,
    rest_matrices: Arc<[Affine3A]>,
}

impl Skeleton {
    /// Checks that parents come first and that the rest pose is finite.
    pub fn new(joints: Vec<Joint>) -> Result<Self, SkeletonError> {
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(joints.len());
        for joint in &joints {
            let local = joint.rest.to_affine();
            let matrix = match joint.parent.map(|parent| matrices.get(parent)) {
                None => local,
                Some(Some(parent)) => *parent * local,
                Some(None) => return Err(SkeletonError::ParentNotFirst(joint.name.clone())),
            };
            if !matrix.is_finite() {
                return Err(SkeletonError::NotFinite(joint.name.clone()));
            }
            matrices.push(matrix);
        }
        Ok(Self { joints: joints.into(), rest_matrices: matrices.into() })
    }

    /// Every joint, parents first.
    #[inline]
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The number of joints.
    #[inline]
    pub fn len(&self) -> usize {
        self.joints.len()
    }

    /// Whether there are no joints.
    pub fn is_empty(&self) -> bool {
        self.joints.is_empty()
    }

    /// The joints of that name, in order.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = usize> + 'a {
        (0..self.len()).filter(move |&joint| self.joints[joint].name == name)
    }

    /// A joint's parent, grandparent and so on.
    ///
    /// # Panics
    /// If there is no such joint.
    pub fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.joints[joint].parent, |&above| self.joints[above].parent)
    }

    /// Each joint's model-space matrix at rest.
    #[inline]
    pub fn rest_matrices(&self) -> &[Affine3A] {
        &self.rest_matrices
    }

    /// Where a joint rests in model space.
    ///
    /// # Panics
    /// If there is no such joint.
    #[inline]
    pub fn rest_position(&self, joint: usize) -> Vec3 {
        self.rest_matrices[joint].translation.into()
    }

    /// Each joint's transform at rest.
    pub fn rest_locals(&self) -> Vec<Transform> {
        self.joints.iter().map(|joint| joint.rest).collect()
    }

    /// Replaces `matrices` with the model-space matrix of each joint, given one transform per joint.
    pub fn model_matrices(&self, locals: &[Transform], matrices: &mut Vec<Affine3A>) {
        matrices.clear();
        for (joint, local) in self.joints.iter().zip(locals) {
            let local = local.to_affine();
            matrices.push(joint.parent.map_or(local, |parent| matrices[parent] * local));
        }
    }

    /// The same skeleton with every distance multiplied by `factor`. No joint's scale changes.
    pub fn scaled(&self, factor: f32) -> Result<Self, SkeletonError> {
        let mut joints = self.joints.to_vec();
        joints.iter_mut().for_each(|joint| joint.rest.translation *= factor);
        Self::new(joints)
    }
}
