//! Ragdolls of built bodies and of real characters.

mod driving;
mod drops;
mod lasting;
mod poses;
mod stage;
