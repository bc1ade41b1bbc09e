//! Two-bone, planar, FABRIK and CCD inverse kinematics over plain points.
//!
//! ```
//! use glam::{Quat, Vec3};
//! use legwork_ik::{Chain, Status};
//!
//! // A straight leg of three bones, whose knees go forwards.
//! let mut points = [3.0, 2.0, 1.0, 0.0].map(|height| Vec3::Y * height);
//! let leg = Chain::new(&points)?.with_pole(Vec3::new(0.0, 2.0, 1.0))?;
//!
//! let goal = Vec3::new(0.0, 0.5, 0.0);
//! let outcome = leg.solve(goal, &mut points);
//! assert_eq!(outcome.status, Status::Reached);
//! assert!(points[3].distance(goal) < 1e-3 && points[1].z > 0.0);
//!
//! let mut turns = [Quat::IDENTITY; 3];
//! leg.rotations(&points, outcome.bend_normal, &mut turns);
//! assert!((turns[0] * Vec3::NEG_Y).abs_diff_eq(points[1] - points[0], 1e-4));
//! # Ok::<(), legwork_ik::ChainError>(())
//! ```
//!
//! A solve keeps no history: it turns the rest shape towards the goal, then bends it to the goal's
//! distance. Points, goals and normals share one space, of the caller's choice. A *bend normal* points
//! along upper bone × lower bone, so that a chain folds by a positive turn about it. Straight chains,
//! bones of no length and goals out of reach are ordinary inputs.
//!
//! - [`Chain`] holds a rest shape, a [`Method`] and joint limits, and answers with an [`Outcome`].
//!   [`Chain::solve_batch`] takes many goals, and uses SIMD.
//! - [`TwoBone`] needs no set-up and gives rotations at once; [`TwoBone::solve_batch`] uses SIMD.

mod chain;
mod chain_batch;
#[doc(hidden)]
pub mod kernel;
mod outcome;
mod two_bone;

pub use chain::{Chain, ChainError, Method};
pub use outcome::{Outcome, Status};
pub use two_bone::{TwoBone, TwoBoneSolution};
