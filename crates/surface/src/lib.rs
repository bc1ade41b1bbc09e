// The example needs `Level`.
#![cfg_attr(any(feature = "level", not(doctest)), doc = include_str!("../README.md"))]

mod boxes;
#[cfg(feature = "level")]
mod builder;
mod face;
#[cfg(feature = "level")]
mod level;
mod patch;
mod query;
mod simd;
mod store;
mod surface;
#[cfg(feature = "level")]
mod tree;

#[cfg(feature = "level")]
pub use builder::{LevelBuilder, LevelError, PartSettings};
#[cfg(feature = "level")]
pub use level::Level;
pub use patch::{Patch, Plane};
pub use surface::{Hit, Part, Surface};
