#![doc = include_str!("../README.md")]

mod chain;
mod chain_batch;
mod kernel;
pub mod lanes;
mod outcome;
mod posed;
mod two_bone;

pub use chain::{Chain, ChainError, Method, bend_normal};
pub use outcome::{Outcome, Status};
pub use posed::{PosedChain, Reach};
pub use two_bone::{TwoBone, TwoBoneSolution};
