//! Actors as a game uses them.

mod clips;
mod crowds;
mod flying;
mod leaps;
mod moves;
mod orders;
mod random_levels;
mod reachability;
mod riding;
mod support;
mod swaps;
