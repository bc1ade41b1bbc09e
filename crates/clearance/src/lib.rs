#![doc = include_str!("../README.md")]

mod burial;
mod ceiling;
mod clearance;
mod limb;
mod mass;
mod pair;
mod rows;
mod shape;

pub use clearance::{Clearance, Scratch};
