//! Actors as a game uses them.

mod clips;
mod crowds;
mod flying;
mod moves;
mod orders;
mod random_levels;
mod reachability;
mod support;
mod swaps;
