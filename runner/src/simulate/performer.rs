//! The kinds of actor, behind the few questions that stepping, recording and reporting ask.

use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{LimbGoal, Player, Report, Routine, Scratch, Status};
use legwork_posture::Posture;
use legwork_skeleton::Frame;
use legwork_surface::Level;
use serde::Serialize;

use super::Tick;
use super::flier::Flying;
use super::player::ground_of;
use super::traveller::Travelling;
use super::walker::Walking;
use crate::load::Role;

/// What moves a member. The module of each kind's name makes them from a scene.
pub(crate) enum Performer<'a> {
    Walker(Box<Walking<'a>>),
    Flier(Box<Flying<'a>>),
    /// With no level it stands on y = 0.
    Player(Box<Player>, Option<&'a Level>),
    Traveller(Box<Travelling<'a>>),
}

/// How an actor's last frame found it.
#[derive(Clone, Serialize)]
pub(crate) struct Outcome {
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
}

impl Performer<'_> {
    pub(super) fn step(&mut self, tick: &Tick, scratch: &mut Scratch) {
        match self {
            Self::Walker(walking) => walking.step(tick, scratch),
            Self::Flier(flying) => flying.step(tick, scratch),
            Self::Player(player, level) => player.step(ground_of(*level), tick.length, scratch),
            Self::Traveller(travelling) => travelling.step(tick, scratch),
        }
    }

    /// Gives it its limbs' goals, and a walker what it plays, in time for the first frame.
    pub(super) fn dress(
        &mut self,
        routine: Option<&Arc<Routine>>,
        phase: f64,
        goals: &[LimbGoal],
        scratch: &mut Scratch,
    ) {
        match (&mut *self, routine) {
            (Self::Walker(walking), Some(routine)) => {
                walking.actor.play(routine.clone(), phase);
                walking.actor.goals_mut().extend(goals);
            }
            _ if goals.is_empty() => return,
            (Self::Flier(_), _) => return,
            (Self::Walker(walking), None) => walking.actor.goals_mut().extend(goals),
            (Self::Player(player, _), _) => player.goals_mut().extend(goals),
            (Self::Traveller(travelling), _) => travelling.traveller.player_mut().goals_mut().extend(goals),
        }
        self.step(&Tick::default(), scratch);
    }

    /// What the others on the ground know of it.
    pub(super) fn report(&self, role: &Role, velocity: Vec3) -> Report {
        match self {
            Self::Walker(walking) => walking.actor.report(),
            Self::Traveller(travelling) => travelling.traveller.report(),
            Self::Flier(_) => Report::default(),
            Self::Player(player, _) => role.outline.at(player.root(), velocity).into(),
        }
    }

    pub(super) fn root(&self) -> Frame {
        match self {
            Self::Walker(walking) => walking.actor.root(),
            Self::Flier(flying) => flying.flier.root(),
            Self::Player(player, _) => player.root(),
            Self::Traveller(travelling) => travelling.traveller.player().root(),
        }
    }

    pub(super) fn posture(&self) -> &Posture {
        match self {
            Self::Walker(walking) => walking.actor.posture(),
            Self::Flier(flying) => flying.flier.posture(),
            Self::Player(player, _) => player.posture(),
            Self::Traveller(travelling) => travelling.traveller.player().posture(),
        }
    }

    /// Calls `visit` with the index of each leg that is planted.
    pub(super) fn each_planted(&self, visit: impl FnMut(usize)) {
        let planted = |(leg, planted): (usize, bool)| planted.then_some(leg);
        match self {
            Self::Flier(_) => {}
            Self::Walker(walking) => {
                walking.actor.feet().map(|foot| foot.planted).enumerate().filter_map(planted).for_each(visit);
            }
            Self::Player(player, _) => player.planted().enumerate().filter_map(planted).for_each(visit),
            Self::Traveller(travelling) => {
                travelling.traveller.player().planted().enumerate().filter_map(planted).for_each(visit);
            }
        }
    }

    /// The way that it last planned.
    pub(super) fn path(&self) -> Vec<Vec3> {
        match self {
            Self::Walker(walking) => walking.actor.path().iter().map(|point| point.position).collect(),
            Self::Traveller(travelling) => {
                travelling.traveller.path().iter().map(|point| point.position).collect()
            }
            Self::Flier(_) | Self::Player(..) => Vec::new(),
        }
    }

    pub(super) fn outcome(&self) -> Outcome {
        match self {
            Self::Walker(walking) => walking.status().into(),
            Self::Flier(flying) => flying.flier.status().into(),
            Self::Traveller(travelling) => travelling.traveller.status().into(),
            Self::Player(..) => Outcome { status: "playing", reason: None },
        }
    }
}

impl From<Status> for Outcome {
    fn from(status: Status) -> Self {
        match status {
            Status::Arrived => Self { status: "arrived", reason: None },
            Status::Blocked(reason) => Self { status: "blocked", reason: Some(reason.to_string()) },
            _ => Self { status: "moving", reason: None },
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.reason {
            Some(reason) => write!(out, "{} ({reason})", self.status),
            None => out.write_str(self.status),
        }
    }
}
