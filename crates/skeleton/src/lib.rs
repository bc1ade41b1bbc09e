//! Joints, poses, clips and the rig graph of a body of any shape.
//!
//! A [`Skeleton`] is the flat list of joints that a file holds. A [`Rig`] says what those joints
//! mean: one pelvis, spines, limbs and effectors, each made of chains. It is edited as a
//! [`RigDraft`] and validated once.
//!
//! Everything is right-handed, in metres, seconds and radians. *Character space* has +Y up, the body
//! facing +Z, its left at +X and its soles on y = 0; a rig's skeleton rests in that space.
//!
//! ```
//! use glam::Vec3;
//! use legwork_skeleton::*;
//!
//! let joint = |name: &str, parent, at| Joint::new(name, parent, Transform::from_translation(at));
//! let skeleton = Skeleton::new(vec![
//!     joint("hips", None, Vec3::Y),
//!     joint("thigh", Some(0), Vec3::X * 0.1),
//!     joint("shin", Some(1), Vec3::new(0.0, -0.5, 0.1)),
//!     joint("foot", Some(2), Vec3::new(0.0, -0.5, -0.1)),
//! ])?;
//! let mut draft = RigDraft::default();
//! let pelvis = draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![0]));
//! draft.add(Node::new("leg", NodeKind::Limb(LimbKind::Leg), Some(pelvis), vec![1, 2, 3]));
//! let rig = Rig::new(skeleton, draft)?;
//! assert_eq!(rig.legs().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clip;
mod pose;
mod rig;
mod skeleton;
mod transform;

pub use clip::{Clip, Curve, Interpolation, JointTrack, Keyable, ShapeTrack};
pub use pose::Pose;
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
