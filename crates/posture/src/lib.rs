#![doc = include_str!("../README.md")]

mod batch;
mod between;
mod blend;
mod capture;
mod matrices;
mod place;
mod plan;
mod posture;
mod solver;
mod unit;

pub use batch::Scratch;
pub use between::pose_between;
#[doc(hidden)]
pub use legwork_ik::lanes::prefetch;
pub use plan::LegParts;
pub use posture::{Goal, Posture};
pub use solver::Solver;
