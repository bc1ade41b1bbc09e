#![doc = include_str!("../README.md")]

mod actor;
mod brushing;
mod crowd;
mod drive;
mod edits;
mod errand;
mod facing;
mod foot;
mod goal;
mod guide;
mod hull;
mod landing;
mod mover;
mod navigator;
mod outlook;
mod overlay;
mod player;
mod riding;
mod search_queue;
mod slopes;
mod spring;
mod target;
mod transition;
mod world;

pub use actor::{Actor, Still};
pub use crowd::{Crowd, Outline, Report};
pub use errand::{Blockage, Errand, Status};
pub use facing::Facing;
pub use goal::LimbGoal;
pub use guide::Guide;
pub use legwork_crowd::Presence;
pub use legwork_gait::{FootState, Steering};
pub use mover::{Airframe, FlightSettings, Mover, MoverError, MoverKind, Repertoire};
pub use player::{Player, Routine};
pub use target::Target;
pub use world::{Scratch, World};
