//! What moves a body, as a caller describes it: a gait, clips, moves or flight.

mod abilities;
mod active;
mod clips;
mod corner;
mod flight;
mod gait;
mod keys;
mod leap;
mod matched;

use std::sync::Arc;

use legwork_gait::{Body, GaitError, GaitSettings};
use legwork_nav::{Agent, AirError};
use legwork_posture::Solver;

pub(crate) use abilities::{Abilities, Corridor, Handling};
pub(crate) use active::{Active, Handover};
pub(crate) use clips::STEEPEST;
pub use flight::{Airframe, FlightSettings};
pub(crate) use gait::agent as gait_agent;
pub(crate) use leap::{Circumstances, Leap, Prospect};
pub use matched::Repertoire;

use crate::{Errand, Routine};

/// A way of moving a body. Any errand works with any of them, and one can [replace](crate::Actor::set_mover)
/// another in any frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Mover {
    /// Procedural legs, on any surface.
    Gait {
        /// The rig, measured for walking.
        body: Arc<Body>,
        /// How it walks.
        settings: GaitSettings,
    },
    /// Clips. On an errand their stride is matched to its speed, and its feet to slopes and stairs; it stays
    /// upright, and so off walls. With no errand, or if they take no steps, it goes where they take it.
    Clips {
        /// What it plays.
        routine: Arc<Routine>,
        /// How far into its loops it begins, from 0 to 1. A routine that is already playing goes on instead.
        phase: f64,
    },
    /// Motion matching: at each step, the piece of a set of clips that best suits the way ahead. It crosses what
    /// [`Mover::Clips`] does, and stands when it has no errand.
    Moves {
        /// The set, fitted to its rig.
        repertoire: Arc<Repertoire>,
    },
    /// Flight, with wings or without. It keeps its clearance at any speed and time step, slows for turns that
    /// its agility cannot take, and hovers when it has nowhere to go.
    Flight {
        /// The rig, measured for flight.
        airframe: Arc<Airframe>,
        /// How it flies.
        settings: FlightSettings,
    },
}

/// Which [`Mover`] an actor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MoverKind {
    /// [`Mover::Gait`].
    Gait,
    /// [`Mover::Clips`].
    Clips,
    /// [`Mover::Flight`].
    Flight,
    /// [`Mover::Moves`].
    Moves,
}

/// Why a body cannot be moved as asked. The actor is then as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MoverError {
    /// The gait's settings do not suit the body.
    #[error(transparent)]
    Gait(#[from] GaitError),
    /// The clearance does not suit the level.
    #[error(transparent)]
    Air(#[from] AirError),
    /// Holds the name of a field of [`FlightSettings`].
    #[error("`{0}` must be finite and above zero")]
    NotPositive(&'static str),
    /// Holds the clearance, in metres.
    #[error("there is no air nearby that is {0:.2} m from every surface")]
    NoRoom(f32),
    /// The body can stand nowhere near, or cannot fly to where it could.
    #[error("there is nowhere to stand")]
    NowhereToStand,
    /// Clips were to take over on a wall or a ceiling.
    #[error("clips keep a body upright, and the ground here is too steep for that")]
    TooSteep,
    /// The mover or the routine was made for another body.
    #[error("it is of another rig")]
    OtherRig,
    /// The [`World`](crate::World) has no bake, and flight needs one.
    #[error("the level has no nav volume")]
    Unbaked,
    /// A flier was told to let go.
    #[error("it flies, and has nothing to let go of")]
    Flying,
}

impl Mover {
    /// Which it is.
    pub fn kind(&self) -> MoverKind {
        match self {
            Self::Gait { .. } => MoverKind::Gait,
            Self::Clips { .. } => MoverKind::Clips,
            Self::Moves { .. } => MoverKind::Moves,
            Self::Flight { .. } => MoverKind::Flight,
        }
    }

    /// The solver of the rig that it moves.
    pub fn solver(&self) -> &Arc<Solver> {
        match self {
            Self::Gait { body, .. } => body.solver(),
            Self::Clips { routine, .. } => routine.mix.solver(),
            Self::Moves { repertoire } => repertoire.moves().solver(),
            Self::Flight { airframe, .. } => airframe.solver(),
        }
    }

    /// What the nav volume needs to know of it on an errand, to find it a place to start from.
    pub fn agent(&self, errand: &Errand) -> Agent {
        match self {
            Self::Gait { body, .. } => gait::agent(body, errand.max_slope),
            Self::Clips { .. } | Self::Moves { .. } => clips::agent(self.solver(), errand.max_slope),
            Self::Flight { airframe, settings } => {
                flight::agent(settings.clearance.unwrap_or(airframe.radius()))
            }
        }
    }
}
