//! What a caller asks of a ragdoll.

use glam::Vec3;
use legwork_skeleton::{Frame, Pose};

/// An actor on one frame of its animation.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    /// From the pose's space to the level's.
    pub root: Frame,
    /// Of the ragdoll's skeleton.
    pub pose: &'a Pose,
}

impl<'a> Placed<'a> {
    /// A pose and its place.
    pub fn new(root: Frame, pose: &'a Pose) -> Self {
        Self { root, pose }
    }

    /// Every joint in the level's space.
    pub(crate) fn frames(self) -> impl Iterator<Item = Frame> + 'a {
        self.pose.frames.iter().map(move |&frame| normalized(self.root * frame))
    }
}

pub(crate) fn normalized(frame: Frame) -> Frame {
    Frame::new(frame.position, frame.rotation.normalize())
}

/// How an actor becomes a ragdoll. By default all of it goes limp.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Physicalize {
    /// The rig nodes that physics takes over, each with all that hangs from it. Empty for the whole body.
    pub nodes: Vec<usize>,
    /// A blow, as the velocity that it adds, in metres per second.
    pub impulse: Vec3,
    /// The rig node that takes the blow. Other parts take less, the further they are from it. With `None`
    /// all take it alike.
    pub struck: Option<usize>,
    /// How hard its joints pull towards the animation, from 0, limp, to 1.
    pub strength: f32,
    /// How hard an unseen hand pulls the pelvis towards the animation, from 0 to 1. From about 0.5 it
    /// carries the body's weight. A ragdoll has no balance of its own.
    pub hold: f32,
}

impl Physicalize {
    /// Whether the ragdoll pays any heed to its animation.
    pub fn is_driven(&self) -> bool {
        self.strength > 0.0 || self.hold > 0.0
    }
}
