//! One actor in one frame.

use glam::{Quat, Vec3, Vec4};
use legwork_skeleton::{Frame, Pose};

use crate::{JOINT_BYTES, take_floats};

/// Whether it is there, and its root.
const ROOT_BYTES: usize = 1 + 4 * 7;

/// An actor's part of a frame, as it is stored.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub(crate) body: &'a [u8],
    pub(crate) extra: &'a [u8],
}

impl<'a> Record<'a> {
    /// `None` if the actor is not there.
    pub fn root(&self) -> Option<Frame> {
        let bytes = &mut self.body.strip_prefix(&[1])?;
        Some(Frame::new(Vec3::from(take_floats(bytes)?), Quat::from_array(take_floats(bytes)?)))
    }

    /// Writes its joints to `pose`, and returns the root whose space they are in. `None` if it is not there.
    pub fn read(&self, pose: &mut Pose) -> Option<Frame> {
        let (root, mut bytes) = (self.root()?, self.pose_bytes());
        let [unit] = take_floats(&mut bytes)?;
        pose.frames.clear();
        pose.frames.extend(bytes.as_chunks::<JOINT_BYTES>().0.iter().map(|joint| {
            let steps: [f32; 7] =
                std::array::from_fn(|at| i16::from_le_bytes([joint[2 * at], joint[2 * at + 1]]).into());
            let rotation = Quat::from_vec4(Vec4::from_slice(&steps[3..]).normalize_or(Vec4::W));
            Frame::new(Vec3::from_slice(&steps) * unit, rotation)
        }));
        Some(root)
    }

    /// Its unit of length and its joints, to compare or to hash.
    pub fn pose_bytes(&self) -> &'a [u8] {
        &self.body[ROOT_BYTES..]
    }

    /// The bytes of its writer's own.
    pub fn extra(&self) -> &'a [u8] {
        self.extra
    }
}
