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
    #[inline]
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
    #[inline]
    pub fn pose_bytes(&self) -> &'a [u8] {
        &self.body[ROOT_BYTES..]
    }

    /// The bytes of its writer's own.
    #[inline]
    pub fn extra(&self) -> &'a [u8] {
        self.extra
    }
}

/// Records side by side: all the actors of a frame, or any that a reader wants to keep.
#[derive(Clone, Debug, Default)]
pub struct Records {
    pub(crate) bytes: Vec<u8>,
    /// Where each starts, where its extra bytes do, and where it ends.
    pub(crate) bounds: Vec<[usize; 3]>,
}

impl Records {
    /// `None` past the last.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Record<'_>> {
        let &[start, extra, end] = self.bounds.get(index)?;
        Some(Record { body: self.bytes.get(start..extra)?, extra: self.bytes.get(extra..end)? })
    }

    /// Keeps a copy after the others, and gives its index.
    pub fn push(&mut self, record: Record<'_>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(record.body);
        self.bytes.extend_from_slice(record.extra);
        self.bounds.push([start, start + record.body.len(), self.bytes.len()]);
        self.bounds.len() - 1
    }
}
