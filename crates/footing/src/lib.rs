#![doc = include_str!("../README.md")]

mod foot;
mod foothold;
mod footing;
mod lanes;
mod passing;
mod pin;
mod ride;
mod steps;
mod swing;
mod underfoot;

pub use footing::{Footing, Ground, Pins};
#[doc(hidden)]
pub use lanes::Job;
pub use steps::{Course, Future, Steps};
