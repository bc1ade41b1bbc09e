#![doc = include_str!("../README.md")]

mod arm_swing;
mod back;
mod body;
mod carriage;
mod clock;
mod context;
mod fence;
mod foothold;
mod forecast;
mod ground;
mod heights;
mod hinge;
mod idle;
mod leg;
mod limb;
mod math;
mod pattern;
mod ring;
mod settings;
#[cfg(test)]
mod soup;
mod spine;
mod steering;
mod style;
mod sway;
mod swing;
mod trail;
mod upper_body;
mod walker;

pub use arm_swing::ArmSwing;
pub use body::Body;
pub use fence::Fence;
pub use idle::Idle;
pub use pattern::Gait;
pub use settings::{GaitError, GaitSettings};
pub use steering::{Place, Refusal, RefusalReason, Steering};
pub use style::{CycleStyle, GaitStyle};
pub use walker::{FootState, Walker};
