#![doc = include_str!("../README.md")]

mod build;
mod character;
mod find;

pub use build::{BodyPlan, BuildError, build_body};
pub use character::{Character, Placement};
pub use find::{AutorigError, Hints, find_rig};
