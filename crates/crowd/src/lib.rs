#![doc = include_str!("../README.md")]

mod avoider;
mod follower;
mod neighbourhood;
mod presence;
mod rota;

pub use avoider::{Advice, Avoider, Terrain, Wish};
pub use follower::{Aim, Along, Follower};
pub use neighbourhood::Neighbourhood;
pub use presence::Presence;
#[doc(hidden)]
pub use rota::Rota;
