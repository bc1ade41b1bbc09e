//! What a caller asks of a ragdoll.

use glam::Vec3;
use legwork_skeleton::{Frame, Pose, Rig};

/// An actor on one frame of its animation.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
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

    pub(crate) fn is_finite(self) -> bool {
        self.frames().all(|frame| frame.position.is_finite() && frame.rotation.is_finite())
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
    /// Whether the ragdoll pays any heed to its animation: it has some `strength` or `hold`.
    pub fn is_driven(&self) -> bool {
        self.strength > 0.0 || self.hold > 0.0
    }

    pub(crate) fn check(&self, rig: &Rig, shown: [Placed; 2]) -> Result<(), RagdollError> {
        if shown.iter().any(|it| it.pose.frames.len() != rig.skeleton().len()) {
            return Err(RagdollError::OtherSkeleton);
        }
        if !shown.into_iter().all(Placed::is_finite) {
            return Err(RagdollError::NotFinite);
        }
        if let Some(&node) = self.nodes.iter().chain(&self.struck).find(|&&node| node >= rig.nodes().len()) {
            return Err(RagdollError::NoSuchNode(node));
        }
        let is_share = |value: f32| (0.0..=1.0).contains(&value);
        let settings = [
            ("impulse", self.impulse.length_squared().is_finite()),
            ("strength", is_share(self.strength)),
            ("hold", is_share(self.hold)),
        ];
        settings.iter().find(|(_, fits)| !fits).map_or(Ok(()), |(name, _)| Err(RagdollError::Setting(name)))
    }
}

/// Why an actor cannot become a ragdoll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RagdollError {
    /// A pose has too few joints, or too many.
    #[error("the pose is not of the body's skeleton")]
    OtherSkeleton,
    /// A pose or its root holds a NaN or an infinity, or a rotation of no length.
    #[error("the pose is not finite")]
    NotFinite,
    /// Holds an index from `nodes` or `struck`.
    #[error("the rig has no node {0}")]
    NoSuchNode(usize),
    /// Holds the name of the field of [`Physicalize`].
    #[error("`{0}` is out of range: an impulse must be finite, and strength and hold from 0 to 1")]
    Setting(&'static str),
}
