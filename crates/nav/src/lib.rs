#![doc = include_str!("../README.md")]

mod agent;
mod air;
mod bake;
mod bounds;
mod bytes;
mod graph;
mod leap;
mod locate;
mod plan;
mod roam;
mod stance;
mod store;
mod tiles;
mod update;
mod volume;
mod ways;

pub use agent::Agent;
pub use air::{AirError, Airspace, Flight, Stretch};
pub use bake::{BakeError, BakeSettings};
pub use bytes::ReadError;
pub use leap::Leap;
pub use locate::{Location, Spot};
pub use plan::{Beacon, Exclusion, Outcome, Path, Search, Waypoint};
pub use volume::{Cell, NavVolume};
