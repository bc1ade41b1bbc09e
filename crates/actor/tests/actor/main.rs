//! Actors as a game uses them.

mod clips;
mod crowds;
mod flying;
mod orders;
mod random_levels;
mod reachability;
mod support;
mod swaps;
