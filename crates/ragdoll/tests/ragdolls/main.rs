//! Ragdolls of built bodies and of real characters.

mod driving;
mod drops;
mod poses;
mod stage;
