#![doc = include_str!("../README.md")]

mod clearance;
mod limb;
mod mass;
mod shape;

pub use clearance::{Clearance, Scratch};
