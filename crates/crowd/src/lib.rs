#![doc = include_str!("../README.md")]

mod avoider;
mod follower;
mod neighbourhood;
mod presence;

pub use avoider::{Advice, Avoider, Contact, Terrain, Wish};
pub use follower::{Aim, Along, Follower};
pub use neighbourhood::Neighbourhood;
pub use presence::Presence;
