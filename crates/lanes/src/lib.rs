#![doc = include_str!("../README.md")]

mod lane;
mod rotation;
mod trigonometry;
mod twice;
mod vector;
mod wide;

pub use lane::{Lane, Mask};
pub use rotation::Rotation;
pub use trigonometry::{atan2, sin_cos};
pub use twice::Twice;
pub use vector::Vector;
pub use wide::{Kernel, Level, WIDEST, dispatch};
