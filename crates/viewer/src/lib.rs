#![doc = include_str!("../README.md")]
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
