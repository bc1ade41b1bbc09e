#![doc = include_str!("../README.md")]

mod contacts;
mod doll;
mod guide;
mod joint;
mod order;
mod parts;
mod physics;
mod scenery;
mod settle;
mod zoom;

pub use order::{Physicalize, Placed, RagdollError};
pub use parts::{BodyParts, Part};
pub use physics::{Physics, RagdollId};
