//! Rays, sweeps and nearest points on a level.
//!
//! Walkers see the world through the small [`Surface`] trait, which a game can implement on its own
//! physics. `Level` implements it for any soup of triangles: faces are two-sided, and nothing needs
//! to be watertight. A [`Patch`] keeps the few triangles around one actor, so that the many small
//! queries of a frame never walk the whole level.
//!
//! ```
//! # #[cfg(feature = "level")] {
//! use glam::{DVec3, Vec3};
//! use legwork_surface::{LevelBuilder, PartSettings, Patch, Surface};
//!
//! let mut builder = LevelBuilder::new();
//! builder.add_box(DVec3::new(0.0, -0.5, 0.0), DVec3::new(10.0, 1.0, 10.0), PartSettings::default());
//! let level = builder.build().unwrap();
//!
//! let mut patch = Patch::default();
//! patch.refresh(&level, Vec3::ZERO, 2.0);
//! let ground = patch.over(&level).cast(Vec3::Y, Vec3::NEG_Y).unwrap();
//! assert_eq!((ground.point, ground.normal), (Vec3::ZERO, Vec3::Y));
//! # }
//! ```

#[cfg(feature = "level")]
mod builder;
mod face;
#[cfg(feature = "level")]
mod level;
mod patch;
mod query;
mod surface;

#[cfg(feature = "level")]
pub use builder::{LevelBuilder, LevelError, PartSettings};
#[cfg(feature = "level")]
pub use level::Level;
pub use patch::{Patch, Plane};
pub use surface::{Hit, Part, Surface};
