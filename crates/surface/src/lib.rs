// The example needs `Level`.
#![cfg_attr(any(feature = "level", not(doctest)), doc = include_str!("../README.md"))]

mod boxes;
#[cfg(feature = "level")]
mod builder;
mod clearing;
#[cfg(feature = "level")]
mod excerpt;
mod face;
#[cfg(feature = "level")]
mod level;
#[cfg(feature = "level")]
mod loose;
mod patch;
mod query;
#[cfg(feature = "level")]
mod shape;
mod simd;
#[cfg(feature = "level")]
mod soup;
mod store;
mod surface;
#[cfg(feature = "level")]
mod tree;

#[cfg(feature = "level")]
pub use builder::{LevelBuilder, LevelError, PartSettings};
pub use clearing::Clearing;
#[cfg(feature = "level")]
pub use excerpt::Excerpt;
#[cfg(feature = "level")]
pub use level::Level;
#[cfg(feature = "level")]
pub use loose::LoosePart;
#[doc(hidden)]
pub use patch::Facet;
pub use patch::{Patch, Plane};
#[cfg(feature = "level")]
pub use shape::Shape;
pub use surface::{Hit, Part, Surface};
