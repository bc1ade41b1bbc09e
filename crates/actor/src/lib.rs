#![doc = include_str!("../README.md")]

mod actor;
mod crowd;
mod drive;
mod errand;
mod facing;
mod flier;
mod goal;
mod manners;
mod overlay;
mod pilot;
mod player;
mod quarry;
mod traveller;
mod world;

pub use actor::Actor;
pub use crowd::{Crowd, Outline, Report};
pub use errand::{Blockage, Errand, NowhereToStand, Status};
pub use facing::Facing;
pub use flier::{Airframe, Flier, FlightError, FlightSettings};
pub use goal::LimbGoal;
pub use legwork_crowd::Presence;
pub use legwork_gait::{FootState, Steering};
#[doc(hidden)]
pub use overlay::bears_weight;
pub use player::{Player, Routine};
pub use quarry::Quarry;
pub use traveller::Traveller;
pub use world::{Scratch, World};
