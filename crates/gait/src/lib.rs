//! Procedural walking for any number of legs on any surface.
//!
//! A [`Body`] measures a rig once. A [`Walker`] takes a wanted velocity each frame, plans its own
//! footholds on a [`Surface`](legwork_surface::Surface), and answers with the velocity that its legs
//! allowed, or with a [`Refusal`]. What it yields is a posture, for the solver to turn into a pose.
//!
//! ```
//! use std::sync::Arc;
//!
//! use glam::Vec3;
//! use legwork_gait::{Body, GaitSettings, Place, Steering, Walker};
//! use legwork_posture::Solver;
//! use legwork_surface::{Hit, Part, Surface};
//!
//! struct Floor;
//!
//! impl Surface for Floor {
//!     fn cast(&self, from: Vec3, to: Vec3) -> Option<Hit> {
//!         let point = from.lerp(to, from.y / (from.y - to.y)).with_y(0.0);
//!         (from.y > 0.0 && to.y <= 0.0).then(|| Hit::new(point, Vec3::Y, from.distance(point), Part(0)))
//!     }
//!
//!     fn nearest(&self, point: Vec3, within: f32) -> Option<Hit> {
//!         (point.y.abs() <= within).then(|| Hit::new(point.with_y(0.0), Vec3::Y, point.y.abs(), Part(0)))
//!     }
//! }
//!
//! let spider = legwork_autorig::build_body(&Default::default())?;
//! let body = Arc::new(Body::new(Arc::new(Solver::new(&spider.rig)))?);
//! let start = Place::new(Vec3::ZERO, Vec3::Y, Vec3::Z);
//! let mut walker = Walker::new(body, &GaitSettings::default(), &Floor, start, 1)?;
//! for _ in 0..180 {
//!     walker.step(&Floor, &Steering::along(Vec3::Z), 1.0 / 60.0)?;
//! }
//! assert!(walker.position().z > 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod carriage;
mod clock;
mod context;
mod foothold;
mod ground;
mod leg;
mod limb;
mod math;
mod pattern;
mod settings;
mod spine;
mod steering;
mod sway;
mod swing;
mod upper_body;
mod walker;

pub use body::Body;
pub use pattern::Gait;
pub use settings::{GaitError, GaitSettings};
pub use steering::{Place, Refusal, RefusalReason, Steering};
pub use walker::{FootState, Walker};
