//! A solved pose, and its conversion from and to a file's transforms.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

use crate::{Frame, Skeleton, Transform};

/// A rigid model-space frame for every joint.
///
/// Each rotation is the turn *from the rest pose*, so a resting joint has none, whatever axes, scale
/// or mirroring its file gave it. Those stay in the skeleton as a constant offset.
#[derive(Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// One per joint of the skeleton.
    pub frames: Vec<Frame>,
    /// Empty, or one per [`Rig::shapes`](crate::Rig::shapes): how far its weight is from its rest.
    pub shape_weights: Vec<f32>,
}

/// `clone_from` reuses the memory that a pose already has.
impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { frames: self.frames.clone(), shape_weights: self.shape_weights.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { frames, shape_weights } = source;
        self.frames.clone_from(frames);
        self.shape_weights.clone_from(shape_weights);
    }
}

impl Pose {
    /// The rest pose.
    pub fn rest(skeleton: &Skeleton) -> Self {
        let resting = |joint| Frame::new(skeleton.rest_position(joint), Quat::IDENTITY);
        Self { frames: (0..skeleton.len()).map(resting).collect(), shape_weights: Vec::new() }
    }

    /// The pose that model-space `matrices` hold. Any change of scale from rest is left out.
    pub fn from_matrices(skeleton: &Skeleton, matrices: &[Affine3A]) -> Self {
        let frame = |(posed, rest): (&Affine3A, &Affine3A)| {
            Frame::new(posed.translation.into(), nearest_rotation(posed.matrix3 * rest.matrix3.inverse()))
        };
        Self {
            frames: matrices.iter().zip(skeleton.rest_matrices()).map(frame).collect(),
            shape_weights: Vec::new(),
        }
    }

    /// One joint's model-space matrix, as skinning needs it.
    ///
    /// # Panics
    /// If the pose or the skeleton has no such joint.
    pub fn matrix(&self, skeleton: &Skeleton, joint: usize) -> Affine3A {
        let frame = self.frames[joint];
        Affine3A {
            matrix3: Mat3A::from_quat(frame.rotation) * skeleton.rest_matrices()[joint].matrix3,
            translation: frame.position.into(),
        }
    }

    /// Each joint's transform in its parent's space, as a file stores it. Scales stay at rest.
    ///
    /// # Panics
    /// If the pose has fewer joints than the skeleton.
    pub fn to_locals(&self, skeleton: &Skeleton) -> Vec<Transform> {
        let mut locals = Vec::with_capacity(skeleton.len());
        // Built from the locals already written, so that a parent with an uneven scale, which no
        // rigid frame can match exactly, does not displace its children.
        let mut written: Vec<Affine3A> = Vec::with_capacity(skeleton.len());
        for (index, joint) in skeleton.joints().iter().enumerate() {
            let parent = joint.parent.map_or(Affine3A::IDENTITY, |parent| written[parent]);
            let local = parent.inverse() * self.matrix(skeleton, index);
            let rotation = nearest_rotation(local.matrix3 * Mat3A::from_diagonal(joint.rest.scale.recip()));
            let posed =
                Transform { translation: local.translation.into(), rotation, scale: joint.rest.scale };
            // A joint at or below a zero scale has no frame of its own.
            let posed = if local.is_finite() && !joint.rest.scale.cmpeq(Vec3::ZERO).any() {
                posed
            } else {
                joint.rest
            };
            written.push(parent * posed.to_affine());
            locals.push(posed);
        }
        locals
    }
}

/// The rotation in a matrix that may also scale and shear; none if the matrix is flat.
fn nearest_rotation(matrix: Mat3A) -> Quat {
    // Y first: most files run their bones along it.
    let Some(y) = Vec3::from(matrix.y_axis).try_normalize() else { return Quat::IDENTITY };
    let Some(z) = Vec3::from(matrix.x_axis).cross(y).try_normalize() else { return Quat::IDENTITY };
    Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z)).normalize()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Joint;

    #[test]
    fn locals_survive_a_scaled_and_mirrored_hierarchy() {
        let placed =
            |translation, rotation, scale| Transform { translation, rotation, scale: Vec3::splat(scale) };
        let skeleton = Skeleton::new(vec![
            Joint::new("armature", None, placed(Vec3::ZERO, Quat::from_rotation_x(1.5), 100.0)),
            Joint::new("mirrored", Some(0), placed(Vec3::X * 0.01, Quat::from_rotation_z(0.4), -1.0)),
            Joint::new("end", Some(1), placed(Vec3::Y * 0.02, Quat::IDENTITY, 1.0)),
        ])
        .unwrap();
        let mut locals = skeleton.rest_locals();
        locals[1].rotation = Quat::from_rotation_y(0.9);
        let mut matrices = Vec::new();
        skeleton.model_matrices(&locals, &mut matrices);

        let back = Pose::from_matrices(&skeleton, &matrices).to_locals(&skeleton);
        for (back, local) in back.iter().zip(&locals) {
            assert!(back.to_affine().abs_diff_eq(local.to_affine(), 1e-4), "{back:?} against {local:?}");
        }
    }
}
