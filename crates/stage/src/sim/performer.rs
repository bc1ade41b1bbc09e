//! The kinds of actor, behind the few questions that stepping, recording and reporting ask.

use std::sync::Arc;

use glam::Vec3;
use legwork_actor::{LimbGoal, Player, Report, Routine, Scratch, World};
use legwork_nav::NavVolume;
use legwork_posture::Posture;
use legwork_scene as scene;
use legwork_skeleton::Frame;
use legwork_surface::Level;

use super::flier::Flying;
use super::player::ground_of;
use super::traveller::Travelling;
use super::walker::Walking;
use super::{Status, Tick};
use crate::load::{Assets, Bakes, Role};

/// What moves a member. The module of each kind's name makes them from a scene.
pub(crate) enum Performer {
    Walker(Box<Walking>),
    Flier(Box<Flying>),
    /// With no level it stands on y = 0.
    Player(Box<Player>, Option<Arc<Level>>),
    Traveller(Box<Travelling>),
}

/// A level and the bake of it that a performer finds its way in.
#[derive(Clone)]
pub(crate) struct Site {
    level: Arc<Level>,
    pub nav: Arc<NavVolume>,
}

impl Site {
    pub fn of(entry: &scene::Actor, assets: &Assets, bakes: &Bakes) -> Self {
        Self { level: assets.level.clone(), nav: bakes.of(entry).clone() }
    }

    pub fn world(&self) -> World<'_> {
        World::new(&self.level, &self.nav)
    }
}

impl Performer {
    pub(super) fn step(&mut self, tick: &Tick, scratch: &mut Scratch) {
        match self {
            Self::Walker(walking) => walking.step(tick, scratch),
            Self::Flier(flying) => flying.step(tick, scratch),
            Self::Player(player, level) => player.step(ground_of(level.as_deref()), tick.length, scratch),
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

    pub(super) fn site(&self) -> Option<&Site> {
        match self {
            Self::Walker(walking) => Some(&walking.site),
            Self::Flier(flying) => Some(&flying.site),
            Self::Traveller(travelling) => Some(&travelling.site),
            Self::Player(..) => None,
        }
    }

    pub(super) fn status(&self) -> Status {
        match self {
            Self::Walker(walking) => walking.status().into(),
            Self::Flier(flying) => flying.flier.status().into(),
            Self::Traveller(travelling) => travelling.traveller.status().into(),
            Self::Player(..) => Status::Playing,
        }
    }
}
