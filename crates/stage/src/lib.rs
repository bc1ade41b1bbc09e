#![doc = include_str!("../README.md")]

mod error;
pub mod export;
mod host;
mod load;
mod memo;
mod pattern;
pub mod retarget;
mod sim;
pub mod snapshot;
mod text;
mod threads;

pub use error::{Error, Result};
pub use host::{Host, Notice};
pub use legwork_actor::{Facing, MoverKind};
pub use legwork_surface::{Part, PartSettings, Shape};
pub use load::{Assets, Bake, BakeJob, Baked, MovesJob, Template};
pub use memo::Memo;
pub use sim::{
    ActorId, Detail, Entrance, Event, Member, Observer, Order, Rule, RuleId, Spell, Stage, Status, Trigger,
    Trip, Way,
};
pub use threads::Threads;

/// One text file, character, motion or set of moves, read as a scene would read it.
pub mod files {
    pub use crate::load::{
        ClipFile, MOTION_EXTENSION, MotionOptions, load_character, load_motion, load_moves,
    };
    pub use crate::text::read_text;
}
