//! Body parts as rigid bodies: limp, partly limp and driven ragdolls of any rig.
//!
//! [`BodyParts::fit`] gives a character's joints their solids, masses and limits, once. [`Physics::add`]
//! takes over an actor, or some of its limbs, at the pose and velocity it last had. From then on, each
//! frame, [`animate`](Physics::animate) says what the actor would have done, [`step`](Physics::step)
//! moves every ragdoll, and [`write`](Physics::write) puts the result into a pose.
//!
//! ```
//! use std::sync::Arc;
//!
//! use glam::{DVec3, Quat, Vec3};
//! use legwork_autorig::{BodyPlan, build_body};
//! use legwork_ragdoll::{BodyParts, Physicalize, Physics, Placed};
//! use legwork_skeleton::{Frame, Pose};
//! use legwork_surface::{LevelBuilder, PartSettings};
//!
//! let mut floor = LevelBuilder::new();
//! floor.add_box(DVec3::new(0.0, -0.5, 0.0), DVec3::new(20.0, 1.0, 20.0), PartSettings::default());
//! let floor = floor.build()?;
//! let spider = build_body(&BodyPlan::default())?;
//! let parts = Arc::new(BodyParts::fit(&spider.rig, &spider.model));
//!
//! let mut pose = Pose::rest(spider.rig.skeleton());
//! let aloft = Placed::new(Frame::new(Vec3::Y, Quat::IDENTITY), &pose);
//! let mut physics = Physics::new(Vec3::NEG_Y * 9.81);
//! let ragdoll = physics.add(parts, &Physicalize::default(), [aloft, aloft], 1.0 / 60.0);
//! for _ in 0..60 {
//!     physics.step(&floor, 1.0 / 60.0);
//! }
//! physics.write(ragdoll, Frame::IDENTITY, &mut pose);
//! assert!((0.0..0.3).contains(&pose.frames[spider.rig.pelvis()].position.y));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod contacts;
mod doll;
mod guide;
mod joint;
mod order;
mod parts;
mod physics;
mod scenery;
mod settle;

pub use order::{Physicalize, Placed};
pub use parts::{BodyParts, Part};
pub use physics::{Physics, RagdollId};
