#![doc = include_str!("../README.md")]

mod clip;
pub mod easing;
pub mod names;
mod pose;
mod remainder;
mod rig;
mod skeleton;
mod transform;

pub use clip::{Clip, Curve, Interpolation, JointTrack, Keyable, ShapeTrack};
pub use pose::Pose;
pub use remainder::Remainder;
pub use rig::{BlendShape, ShapeGroup};
pub use rig::{BodyPart, PartShape};
pub use rig::{
    Bounds, Chain, ChainPart, Follower, Foot, JointLimit, Leg, LimbKind, Node, NodeKind, Rider, Rig,
    RigChain, RigDraft, RigError, RollBone, Side, SolverKind, Stretch,
};
#[cfg(feature = "serde")]
pub use rig::{RestPose, RigFile, RigFileError, RigSetup};
pub use skeleton::{Joint, Skeleton, SkeletonError};
pub use transform::{Frame, Transform};
