//! Clips as limb channels that replay on any body.
//!
//! 1. [`Motion::convert`] turns a clip into one [`Channel`] per limb, with its contacts and travel.
//!    A motion needs no skeleton from then on.
//! 2. A [`Mapping`] says which channel drives each limb of another rig, and in which [`Mode`].
//! 3. [`Replay::bind`] fits the channels to that rig, once. Any number of actors then share the
//!    replay, and sampling it is one pass over flat arrays.
//! 4. A [`Mix`] stacks replays as [`Layer`]s: blends, cross-fades and masks. Each actor has a [`Playhead`].
//!
//! The `serde` feature adds three files: the motion file (`Motion::to_bytes`, `Motion::from_bytes`), the
//! mapping file (`MappingFile`), and motions keyed by hand (`Motion::from_keys`).
//!
//! ```
//! use glam::{Quat, Vec3};
//! use legwork_motion::*;
//! use legwork_posture::{Posture, Solver};
//! use legwork_skeleton::*;
//!
//! let rig_with_arm = |bone: Vec3| {
//!     let joint = |name: &str, parent, at| Joint::new(name, parent, Transform::from_translation(at));
//!     let joints = vec![
//!         joint("hips", None, Vec3::Y),
//!         joint("shoulder", Some(0), Vec3::Y),
//!         joint("elbow", Some(1), bone),
//!         joint("wrist", Some(2), bone),
//!     ];
//!     let mut draft = RigDraft::default();
//!     let pelvis = draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![0]));
//!     draft.add(Node::new("arm", NodeKind::Limb(LimbKind::Arm), Some(pelvis), vec![1, 2, 3]));
//!     Rig::new(Skeleton::new(joints).unwrap(), draft).unwrap()
//! };
//! // A clip that raises a level arm, played on a longer arm that rests hanging.
//! let (source, target) = (rig_with_arm(Vec3::X * 0.3), rig_with_arm(Vec3::new(0.3, -0.4, 0.0)));
//! let mut raised = source.skeleton().rest_locals();
//! raised[1].rotation = Quat::from_rotation_z(90f32.to_radians());
//! let clip = Clip::from_frames("raise", source.skeleton(), 30.0, &[raised]);
//!
//! let motion = Motion::convert(&source, &clip, &ConvertSettings::default())?;
//! let solver = Solver::new(&target);
//! let replay = Replay::bind(&motion, &solver, &Mapping::automatic(&motion, &target))?;
//! let (mut posture, mut pose) = (Posture::rest(&target), Pose::default());
//! replay.sample(0.0, Wrap::Hold, &mut posture);
//! solver.solve(&posture, &mut pose);
//! assert!((pose.frames[3].position - pose.frames[1].position).abs_diff_eq(Vec3::Y, 1e-3));
//! # Ok::<(), MotionError>(())
//! ```

mod bind;
mod channel;
mod convert;
mod edit;
#[cfg(feature = "serde")]
mod file;
#[cfg(feature = "serde")]
mod keyed;
mod mapping;
mod math;
mod mix;
mod motion;
mod replay;
mod shapes;
#[cfg(feature = "serde")]
mod text;
mod variant;

pub use channel::Channel;
pub use convert::ConvertSettings;
pub use edit::Cycle;
pub use mapping::{Link, Mapping, Mode, ShapeLink};
pub use mix::{Cadence, Layer, Mix, MixError, MixScratch, Playhead};
pub use motion::{Finding, Motion, MotionError};
pub use replay::{Replay, Wrap};
pub use shapes::ShapeChannel;
#[cfg(feature = "serde")]
pub use {file::MotionFileError, mapping::MappingFile, text::TextError};
