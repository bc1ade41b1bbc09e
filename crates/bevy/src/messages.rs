//! What a step tells the game. The order of each kind is the same on any threads.

use bevy::prelude::*;
use legwork_actor::Blockage;
use legwork_stage::Event;

/// A foot has come down.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footfall {
    /// Whose.
    pub actor: Entity,
    /// Its index among the legs of the actor's rig.
    pub leg: usize,
    /// Where the foot meets the level, in the world.
    pub position: Vec3,
}

/// An actor has come to the end of its [`Go`](crate::Go), or up to the one that it chases.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arrived {
    /// Which.
    pub actor: Entity,
}

/// An actor has no way, or is getting nowhere. It goes on by itself if a way opens.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blocked {
    /// Which.
    pub actor: Entity,
    /// Why. It can be displayed.
    pub cause: Blockage,
}

/// An entity cannot be an actor or a part of the level, or an actor cannot obey. It is logged as a warning too.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refused {
    /// Which.
    pub entity: Entity,
    /// Why, and often what to do about it.
    pub cause: String,
}

impl Refused {
    /// Logs it as well, since few games read refusals.
    pub(crate) fn logged(entity: Entity, cause: String) -> Self {
        warn!("{entity}: {cause}");
        Self { entity, cause }
    }
}

/// Any other event of the stage: an actor has appeared, taken off, landed, gone limp, got up or changed its mover.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Happened {
    /// To whom.
    pub actor: Entity,
    /// What.
    pub event: Event,
}
