#![doc = include_str!("../README.md")]

mod chain;
mod chain_batch;
#[doc(hidden)]
pub mod kernel;
mod outcome;
mod two_bone;

pub use chain::{Chain, ChainError, Method};
pub use outcome::{Outcome, Status};
pub use two_bone::{TwoBone, TwoBoneSolution};
