//! What an actor is sent to do, and how that is going.

use std::sync::Arc;

use glam::Vec3;
use legwork_gait::Refusal;
use legwork_nav::{Agent, Beacon, Spot};

use crate::{Facing, Quarry};

/// The goals of an errand whose searches are shared. Each holds memory for the whole nav volume.
const MOST_SHARED: usize = 8;

/// Where an actor goes, and how fast.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Errand {
    pub(crate) goals: Vec<Vec3>,
    pub(crate) wander: Option<f32>,
    pub(crate) quarry: Option<Arc<Quarry>>,
    /// When each goal is due, if they are timed.
    pub(crate) times: Vec<f32>,
    /// For the first few goals, if they are shared.
    pub(crate) beacons: Vec<Arc<Beacon>>,
    /// Places that a walker passes loosely, in order, before anything else. One out of reach is left out.
    pub guide: Vec<Spot>,
    /// Whether it makes way for others in a [`Crowd`](crate::Crowd). If not, they still make way for it.
    pub avoids: bool,
    /// In metres a second. One that is negative or not finite counts as 0, and is refused by a new flier.
    pub speed: f32,
    /// The steepest ground it walks on, in radians from level; stairs count as ground. `None` climbs anything.
    pub max_slope: Option<f32>,
    /// Which way a walker faces on the way.
    pub facing: Facing,
}

impl Errand {
    /// Visits the points of the level nearest to `goals`, in order, and stops on the last.
    pub fn visit(goals: Vec<Vec3>, speed: f32) -> Self {
        let (wander, quarry, times, beacons, guide, max_slope, facing) = Default::default();
        Self { goals, wander, quarry, times, beacons, guide, avoids: true, speed, max_slope, facing }
    }

    /// Picks one goal after another within `radius` metres of wherever it is.
    pub fn wander(radius: f32, speed: f32) -> Self {
        Self { wander: Some(radius), ..Self::visit(Vec::new(), speed) }
    }

    /// Reaches each goal at its time, in seconds from the first step, at whatever speed that takes. The same
    /// goal twice is a wait. It makes way for nobody.
    pub fn timed(stops: impl IntoIterator<Item = (Vec3, f32)>) -> Self {
        let (goals, times) = stops.into_iter().unzip();
        Self { times, avoids: false, ..Self::visit(goals, 0.0) }
    }

    /// Follows a quarry, and keeps its stopping distance from it.
    pub fn chase(quarry: Arc<Quarry>, speed: f32) -> Self {
        Self { quarry: Some(quarry), ..Self::visit(Vec::new(), speed) }
    }

    /// From now on its clones share one search for each of its first eight goals. That pays for a crowd of
    /// about the size of `agent`, and not for a few.
    pub fn share_searches(&mut self, agent: Agent) {
        let beacon = |&goal| Arc::new(Beacon::new(agent, goal));
        self.beacons = self.goals.iter().take(MOST_SHARED).map(beacon).collect();
    }

    pub(crate) fn set_speed(&mut self, speed: f32) {
        self.speed = if speed.is_finite() { speed.max(0.0) } else { 0.0 };
    }

    pub(crate) fn needs_a_gait(&self) -> bool {
        self.quarry.is_some() || !self.times.is_empty() || !self.guide.is_empty()
    }

    /// The same for errands that end in one place, and 0 for one that does not end.
    pub(crate) fn party(&self) -> u64 {
        let mix = |sum: u64, value: f32| (sum ^ u64::from(value.to_bits())).wrapping_mul(0x0100_0000_01B3);
        match (&self.quarry, self.goals.last()) {
            (Some(quarry), _) => quarry.party(),
            (_, Some(goal)) => goal.to_array().into_iter().fold(1, mix) | 1,
            _ => 0,
        }
    }
}

/// How an errand is going.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// On its way.
    Moving,
    /// On its last goal.
    Arrived,
    /// It has given up, and stands where it is.
    Blocked(Blockage),
}

/// Why an actor gave up. Goals are counted from 0 here, and from 1 in the message.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Blockage {
    /// No walkable surface joins it to this goal.
    #[error("no way leads to goal {}", .0 + 1)]
    NoWay(usize),
    /// Its legs refused every way to this goal; this was the last refusal.
    #[error("{1}, and no other way leads to goal {goal}", goal = .0 + 1)]
    Refused(usize, Refusal),
    /// No air with the flier's clearance joins it to this goal.
    #[error("no way through the air to goal {} keeps its clearance", .0 + 1)]
    NoAirway(usize),
    /// A chaser is as near to its quarry as it can get. It goes on when that moves.
    #[error("its quarry is out of reach")]
    OutOfReach,
    /// A [`Traveller`](crate::Traveller) or a [`Flier`](crate::Flier) only visits goals or wanders.
    #[error("only an actor with a gait can chase, keep to times or follow a guide")]
    Unsuited,
    /// A wanderer found no goal that it can reach.
    #[error("there is nowhere to wander to")]
    NowhereToGo,
}

/// An actor can stand nowhere near the point that it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is nowhere to stand")]
#[non_exhaustive]
pub struct NowhereToStand;
