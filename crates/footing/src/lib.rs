//! Pins planted feet to the ground while a clip plays.
//!
//! A clip made for one body slides on another. [`Footing::apply`] edits a posture so that each foot
//! whose goal says it is in contact stays where it landed, rolling from heel to toe, with its sole on
//! the ground. A [`Footing`] is shared by a character's actors; each actor owns its [`Pins`].
//! For a body that is steered, [`Footing::stride`] plans each step instead, over slopes and stairs.
//!
//! ```
//! use glam::Vec3;
//! use legwork_footing::{Footing, Ground, Pins};
//! use legwork_posture::{Posture, Solver};
//! use legwork_skeleton::*;
//!
//! let joint = |name: &str, parent, at| Joint::new(name, parent, Transform::from_translation(at));
//! let skeleton = Skeleton::new(vec![
//!     joint("hips", None, Vec3::Y),
//!     joint("thigh", Some(0), Vec3::X * 0.1),
//!     joint("shin", Some(1), Vec3::new(0.0, -0.5, 0.2)),
//!     joint("tip", Some(2), Vec3::new(0.0, -0.5, -0.2)),
//! ])?;
//! let mut draft = RigDraft::default();
//! let pelvis = draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![0]));
//! draft.add(Node::new("leg", NodeKind::Limb(LimbKind::Leg), Some(pelvis), vec![1, 2, 3]));
//! let rig = Rig::new(skeleton, draft)?;
//! let solver = std::sync::Arc::new(Solver::new(&rig));
//! let (footing, mut pins, mut pose) = (Footing::new(solver.clone()), Pins::default(), Pose::default());
//!
//! // The actor glides forwards, and its planted foot stays behind.
//! for frame in 0..10 {
//!     let root = Frame::new(Vec3::Z * 0.01 * frame as f32, glam::Quat::IDENTITY);
//!     let mut posture = Posture::rest(&rig);
//!     posture.goals[rig.legs()[0].chain].contact = 1.0;
//!     footing.apply(&mut pins, root, Ground::Flat, 1.0 / 60.0, &mut posture);
//!     solver.solve(&posture, &mut pose);
//!     assert!(root.transform_point(pose.frames[3].position).abs_diff_eq(Vec3::X * 0.1, 1e-3));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod foot;
mod foothold;
mod footing;
mod pin;
mod ride;
mod steps;
mod swing;

pub use footing::{Footing, Ground, Pins};
pub use steps::{Course, Future, Steps};
