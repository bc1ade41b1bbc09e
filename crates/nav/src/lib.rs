//! A navigation volume for floors, walls, ceilings and the air between them.
//!
//! [`NavVolume::bake`] covers both sides of every face of a level with cells, each a place for a body
//! to be. One bake serves every [`Agent`] of about the size it was made for, on any number of threads.
//! All points are in the level's own space.
//!
//! ```
//! use glam::{DVec3, Vec3};
//! use legwork_nav::{Agent, BakeSettings, NavVolume, Outcome, Path, Search};
//! use legwork_surface::{LevelBuilder, PartSettings};
//!
//! let mut builder = LevelBuilder::new();
//! builder.add_box(DVec3::ZERO, DVec3::splat(4.0), PartSettings::default());
//! let level = builder.build()?;
//! let nav = NavVolume::bake(&level, &BakeSettings::for_leg_length(1.0))?;
//!
//! // From the top of the cube to its underside.
//! let (mut search, mut path) = (Search::default(), Path::default());
//! let agent = Agent::for_leg_length(1.0);
//! let outcome = nav.plan(&level, &agent, 2.0 * Vec3::Y, -2.0 * Vec3::Y, &[], &mut search, &mut path);
//! assert_eq!(outcome, Outcome::Complete);
//! assert_eq!(path.points().last().unwrap().up, Vec3::NEG_Y);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`NavVolume::plan`] finds a [`Path`]; [`NavVolume::snap`] finds the [`Spot`] nearest a point.
//! - [`NavVolume::plan_to_beacon`] lets all who share a goal share one search.
//! - [`NavVolume::scatter`] places a crowd, and [`NavVolume::pick`] gives a wanderer its next goal.
//! - [`NavVolume::airspace`] gives the open air, in which an [`Airspace`] plans a [`Flight`].
//! - [`NavVolume::key`], [`NavVolume::to_bytes`] and [`NavVolume::from_bytes`] keep a bake for reuse.

mod agent;
mod air;
mod bake;
mod bytes;
mod locate;
mod plan;
mod roam;
mod stance;
mod volume;
mod ways;

pub use agent::Agent;
pub use air::{AirError, Airspace, Flight, Stretch};
pub use bake::{BakeError, BakeSettings};
pub use bytes::ReadError;
pub use locate::{Place, Spot};
pub use plan::{Beacon, Exclusion, Outcome, Path, Search, Waypoint};
pub use volume::{Cell, NavVolume};
