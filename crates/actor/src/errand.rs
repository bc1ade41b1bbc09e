//! What an actor is sent to do, and how that is going.

use std::sync::Arc;

use glam::Vec3;
use legwork_gait::Refusal;
use legwork_nav::{Agent, Beacon, Spot};

use crate::{Facing, Target};

/// The goals of an errand whose searches are shared. Each holds memory for the whole nav volume.
const MOST_SHARED: usize = 8;

/// Where an actor goes, and how fast.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Errand {
    pub(crate) goals: Box<[Vec3]>,
    pub(crate) wander: Option<f32>,
    pub(crate) target: Option<Arc<Target>>,
    /// The direction of a wanted velocity, or zero.
    pub(crate) steer: Option<Vec3>,
    /// When each goal is due, if they are timed.
    pub(crate) times: Box<[f32]>,
    /// For the first few goals, if they are shared.
    pub(crate) beacons: Box<[Arc<Beacon>]>,
    /// Places that it passes loosely, in order, before anything else. One out of reach is left out.
    pub guide: Vec<Spot>,
    /// Whether it makes way for others in a [`Crowd`](crate::Crowd). If not, they still make way for it.
    pub avoids: bool,
    /// In metres a second. One that is negative or not finite counts as 0.
    pub speed: f32,
    /// If set, it goes at this multiple of its mover's usual speed, in place of `speed`: a stroll for its legs,
    /// its clips' own speed, or a cruise for its size. A timed errand has its own speeds.
    pub pace: Option<f32>,
    /// The steepest ground it walks on, in radians from level; stairs count as ground. `None` climbs anything.
    pub max_slope: Option<f32>,
    /// The longest leap that it makes, in metres from take-off to landing. It leaps where there is no way on foot,
    /// or that is much longer. By default, and at 0, it makes none.
    pub leap: f32,
    /// Which way it faces on the way.
    pub facing: Facing,
}

impl Errand {
    /// Visits the points of the level nearest to `goals`, or in flight the nearest air, in order, and stops on the last.
    pub fn visit(goals: Vec<Vec3>, speed: f32) -> Self {
        let (wander, target, times, beacons, guide, pace, max_slope, leap, facing) = Default::default();
        Self {
            goals: goals.into(),
            wander,
            target,
            steer: None,
            times,
            beacons,
            guide,
            avoids: true,
            speed,
            pace,
            max_slope,
            leap,
            facing,
        }
    }

    /// Picks one goal after another within `radius` metres of wherever it is, or in flight of where it began.
    pub fn wander(radius: f32, speed: f32) -> Self {
        Self { wander: Some(radius), ..Self::visit(Vec::new(), speed) }
    }

    /// Reaches each goal at its time, in seconds from the first step, at whatever speed that takes. The same
    /// goal twice is a wait. It goes round those who stand, and makes way for nobody else.
    pub fn timed(stops: impl IntoIterator<Item = (Vec3, f32)>) -> Self {
        let (goals, times): (_, Vec<f32>) = stops.into_iter().unzip();
        Self { times: times.into(), avoids: false, ..Self::visit(goals, 0.0) }
    }

    /// Follows a target, and keeps its stopping distance from it.
    pub fn chase(target: Arc<Target>, speed: f32) -> Self {
        Self { target: Some(target), ..Self::visit(Vec::new(), speed) }
    }

    /// Goes at a wanted velocity, as a player's character does: laid along its ground, or in flight kept clear of the
    /// level. It stops at others and does not go round them. It may be sent again in every frame, at little cost.
    pub fn steer(velocity: Vec3) -> Self {
        Self { steer: Some(velocity.normalize_or_zero()), ..Self::visit(Vec::new(), velocity.length()) }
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

    /// The same for errands that end in one place, and 0 for one that does not end.
    pub(crate) fn party(&self) -> u64 {
        let mix = |sum: u64, value: f32| (sum ^ u64::from(value.to_bits())).wrapping_mul(0x0100_0000_01B3);
        match (&self.target, self.goals.last()) {
            (Some(target), _) => target.party(),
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
    /// It has given up, or is getting nowhere, and stands or hovers where it is.
    Blocked(Blockage),
    /// It goes where its clips take it: it has no errand, or they take no steps that could follow one.
    Playing,
}

/// Why an actor gave up. Goals are counted from 0 here, and from 1 in the message.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Blockage {
    /// No walkable surface joins it to this goal. It goes on if a change of the level opens a way.
    #[error("no way leads to goal {}", .0 + 1)]
    NoWay(usize),
    /// Its mover refused every way to this goal; this was the last refusal.
    #[error("{1}, and no other way leads to goal {goal}", goal = .0 + 1)]
    Refused(usize, Refusal),
    /// Others have left it no way to this goal for some seconds, at this place. It goes on as soon as they do.
    #[error("others are in its way at [{:.2}, {:.2}, {:.2}]", .1.x, .1.y, .1.z)]
    Crowded(usize, Vec3),
    /// It has got nowhere for some seconds, and this was the last refusal. It is still looking for a way.
    #[error("{0}")]
    Stalled(Refusal),
    /// No air with the flier's clearance joins it to this goal.
    #[error("no way through the air to goal {} keeps its clearance", .0 + 1)]
    NoAirway(usize),
    /// A chaser is as near to its target as it can get. It goes on when that moves.
    #[error("its target is out of reach")]
    OutOfReach,
    /// Its [`World`](crate::World) has no bake to plan in, or that of another level.
    #[error("the level has no nav volume of its own")]
    Unbaked,
    /// It has fallen with nothing below it. It stops far under the level, until it is teleported.
    #[error("it has fallen out of the level")]
    Fallen,
    /// A wanderer found no goal that it can reach. It keeps trying.
    #[error("there is nowhere to wander to")]
    NowhereToGo,
}
