//! A live window on animated bodies, with what the engine planned drawn over them.
//!
//! Whoever simulates holds a [`Feed`]. It opens a [`Show`] for each version of a scene, and pushes frames into
//! the [`Reel`] as they are made. The [`Viewer`] at the other end keeps its time and camera from one show to
//! the next, and goes on drawing the old one until the new one has caught up.
//!
//! ```
//! use std::sync::Arc;
//!
//! use legwork_surface::LevelBuilder;
//! use legwork_viewer::{Show, Viewer};
//!
//! let (viewer, feed) = Viewer::new();
//! let reel = feed.open(Show::new(Arc::new(LevelBuilder::new().build()?), 60.0, 1, Vec::new()));
//! reel.push(Vec::new());
//! // With the feature `window`, and on the main thread: viewer.run("empty")
//! # Ok::<(), legwork_surface::LevelError>(())
//! ```
//!
//! Only the module `window` knows of kiss3d, wgpu and egui. The rest builds and is tested without them.

#![cfg_attr(not(feature = "window"), allow(dead_code))]

mod camera;
mod clock;
mod feed;
mod marks;
mod overlays;
mod show;
mod skin;
#[cfg(test)]
mod tests;
mod viewer;
#[cfg(feature = "window")]
mod window;

pub use feed::{Feed, Reel};
pub use show::{Actor, Moment, Show};
pub use viewer::Viewer;
#[cfg(feature = "window")]
pub use window::NoWindow;
