//! Keeps a character's arms and wings out of its body.
//!
//! A clip made on a slim actor buries a stout character's hands in its belly. [`Clearance::fit`]
//! wraps the skin of the trunk, head and legs in convex shapes, once. [`Clearance::apply`] then swings
//! each limb of a posture about its shoulder until its skin is outside them. The limb keeps its bend,
//! a limb that is clear keeps every bit, and nothing is remembered between frames.
//!
//! ```
//! use std::sync::Arc;
//!
//! use legwork_autorig::{BodyPlan, build_body};
//! use legwork_clearance::{Clearance, Scratch};
//! use legwork_posture::{Posture, Solver};
//!
//! let mut plan = BodyPlan::default();
//! (plan.legs, plan.arms) = (2, 2);
//! let person = build_body(&plan)?;
//! let clearance = Clearance::fit(Arc::new(Solver::new(&person.rig)), &person.model);
//!
//! // Once a frame, after sampling and blending and before solving.
//! let mut posture = Posture::rest(&person.rig);
//! clearance.apply(&mut posture, &mut Scratch::default());
//! assert_eq!(posture, Posture::rest(&person.rig));
//! # Ok::<(), legwork_autorig::BuildError>(())
//! ```

mod clearance;
mod limb;
mod mass;
mod shape;

pub use clearance::{Clearance, Scratch};
