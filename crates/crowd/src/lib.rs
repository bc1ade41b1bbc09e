//! Path following and avoidance on any surface.
//!
//! A [`Follower`] keeps its place along a polyline and says what to head for. It knows nothing of
//! floors or walls: the walker lays that direction along its own ground.
//!
//! ```
//! use glam::Vec3;
//! use legwork_crowd::Follower;
//!
//! let path = [Vec3::ZERO, Vec3::Z, Vec3::new(0.0, 2.0, 1.0)];
//! let aim = Follower::default().aim(&path, |&point| point, Vec3::Z * 0.75, 0.5).unwrap();
//! assert_eq!(aim.target, Vec3::new(0.0, 0.25, 1.0));
//! assert_eq!(aim.remaining, 2.25);
//! ```
//!
//! - A [`Neighbourhood`] holds each actor's [`Presence`] as of the last frame.
//! - An [`Avoider`] turns one actor's [`Wish`] into [`Advice`] that keeps it clear of the others.
//! - A [`Rota`] shares out path searches within a budget.

mod avoider;
mod follower;
mod neighbourhood;
mod presence;
mod rota;

pub use avoider::{Advice, Avoider, Terrain, Wish};
pub use follower::{Aim, Along, Follower};
pub use neighbourhood::Neighbourhood;
pub use presence::Presence;
pub use rota::Rota;
