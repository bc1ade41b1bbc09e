//! One character's loop: plan, steer, step and replan. This is what a game embeds.
//!
//! An [`Actor`] is given an [`Errand`]. It asks the nav volume for a way, follows it, and lets its legs
//! decide how fast. When they refuse, it marks the place and plans another way; with no way left it
//! stands and says why. A [`Flier`] runs the same errands through the air.
//!
//! A [`Player`] plays clips instead, and goes where they take it or where it is [steered](Player::steer);
//! a [`Traveller`] is a player on an errand. An actor can [play](Actor::play) clips above its legs, and any
//! of these three can be given [`LimbGoal`]s. `tests/clips.rs` does each as a game would.
//!
//! ```
//! use std::sync::Arc;
//!
//! use glam::{DVec3, Vec3};
//! use legwork_actor::{Actor, Errand, Scratch, Status, World, agent_for};
//! use legwork_gait::{Body, GaitSettings};
//! use legwork_nav::{BakeSettings, NavVolume};
//! use legwork_surface::{LevelBuilder, PartSettings};
//!
//! let mut level = LevelBuilder::new();
//! level.add_box(DVec3::ZERO, DVec3::splat(4.0), PartSettings::default());
//! let level = level.build()?;
//! let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(1.0))?;
//! let world = World::new(&level, &nav);
//!
//! let spider = legwork_autorig::build_body(&Default::default())?;
//! let body = Arc::new(Body::new(Arc::new(legwork_posture::Solver::new(&spider.rig)))?);
//! let errand = Errand::visit(vec![Vec3::X * 2.0], 1.0);
//! let start = nav.snap(&level, &agent_for(&body, &errand), Vec3::Y * 2.0).ok_or("nowhere to stand")?;
//!
//! let mut scratch = Scratch::default();
//! let mut actor = Actor::walker(body, &GaitSettings::default(), errand, start, 1, &world, &mut scratch)?;
//! for _ in 0..600 {
//!     actor.step(&world, 1.0 / 60.0, &mut scratch);
//! }
//! assert_eq!(actor.status(), Status::Arrived);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actor;
mod crowd;
mod drive;
mod errand;
mod facing;
mod flier;
mod goal;
mod manners;
mod overlay;
mod pilot;
mod player;
mod quarry;
mod traveller;
mod world;

pub use actor::Actor;
pub use crowd::{Crowd, Outline, Report};
pub use errand::{Blockage, Errand, Status, agent_for};
pub use facing::Facing;
pub use flier::{Airframe, Flier, FlightError, FlightSettings};
pub use goal::LimbGoal;
pub use legwork_crowd::Presence;
pub use legwork_gait::{FootState, Steering};
pub use overlay::bears_weight;
pub use player::{Player, Routine};
pub use quarry::Quarry;
pub use traveller::Traveller;
pub use world::{Scratch, World};
