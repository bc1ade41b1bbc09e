#![doc = include_str!("../README.md")]

mod ceiling;
mod clearance;
mod limb;
mod mass;
mod pair;
mod shape;

pub use clearance::{Clearance, Scratch};
