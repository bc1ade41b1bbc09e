#![doc = include_str!("../README.md")]

mod foot;
mod foothold;
mod footing;
mod passing;
mod pin;
mod ride;
mod steps;
mod swing;

pub use footing::{Footing, Ground, Pins};
pub use steps::{Course, Future, Steps};
