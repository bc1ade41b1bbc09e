//! Postures that name no joints, and the solver that turns them into poses.
//!
//! Every source of movement yields a [`Posture`]: a pelvis frame, and a [`Goal`] and a shape for each
//! chain of a rig. Postures blend, and one [`Solver`], which keeps no history, turns them into poses.
//!
//! ```
//! use glam::Vec3;
//! use legwork_posture::{Posture, Solver};
//! use legwork_skeleton::*;
//!
//! let joint = |name, parent, y| Joint::new(name, parent, Transform::from_translation(Vec3::Y * y));
//! let skeleton = Skeleton::new(vec![
//!     joint("pelvis", None, 1.0),
//!     joint("hip", Some(0), 0.0),
//!     joint("knee", Some(1), -0.5),
//!     joint("ankle", Some(2), -0.5),
//! ])?;
//! let mut draft = RigDraft::default();
//! let pelvis = draft.add(Node::new("pelvis", NodeKind::Pelvis, None, vec![0]));
//! draft.add(Node::new("leg", NodeKind::Limb(LimbKind::Leg), Some(pelvis), vec![1, 2, 3]));
//! let rig = Rig::new(skeleton, draft)?;
//!
//! // Lift the foot by a fifth of the leg's length.
//! let mut posture = Posture::rest(&rig);
//! let goal = &mut posture.goals[rig.legs()[0].chain];
//! (goal.reach, goal.weight) = (Vec3::new(0.0, -0.8, 0.0), 1.0);
//!
//! let mut pose = Pose::default();
//! Solver::new(&rig).solve(&posture, &mut pose);
//! assert!(pose.frames[2].position.abs_diff_eq(Vec3::new(0.0, 0.6, 0.3), 1e-4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`Posture::capture`] is the solver's inverse; [`Posture::blend`] and [`Posture::blend_chains`] mix.
//! - [`Solver::solve_batch`] solves one actor per SIMD lane, with a [`Scratch`] per thread.
//! - [`Solver::matrices`] turns a pose into model-space matrices, for skinning.
//! - [`Solver::chain_root`], [`Solver::chain_points`] and [`Solver::reach_range`] answer for one limb.

mod batch;
mod blend;
mod capture;
mod matrices;
mod place;
mod plan;
mod posture;
mod reach_table;
mod solver;
mod unit;

pub use batch::Scratch;
pub use posture::{Goal, Posture};
pub use solver::Solver;
