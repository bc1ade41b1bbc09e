//! One character in a world: a navigator, a mover, and the edits to what that yields.

mod eviction;
mod leaping;
mod orders;
mod resuming;
mod together;

use std::sync::Arc;

use glam::Vec3;
use legwork_footing::Ground;
use legwork_gait::{Body, FootState, GaitSettings, Walker};
use legwork_nav::{Agent, Spot, Waypoint};
use legwork_posture::{Posture, Solver};
use legwork_skeleton::{Frame, Pose};
use legwork_surface::{Level, Patch, Surface};

pub use resuming::Still;
use together::Ending;

use crate::brushing::{Near, may_brush};
use crate::crowd::Outline;
use crate::edits::Edits;
use crate::foot::feet;
use crate::landing::Landing;
use crate::mover::{Active, Handling, gait_agent};
use crate::navigator::{Among, Navigator};
use crate::transition::Movement;
use crate::{
    Blockage, Crowd, Errand, LimbGoal, Mover, MoverError, MoverKind, Player, Report, Routine, Scratch,
    Status, World,
};

/// In seconds: a body that is placed by a wall has given way to it as if it had stood there so long.
const STOOD: f32 = 1.0;

/// A character that takes any order, whatever moves it.
#[derive(Clone, Debug)]
pub struct Actor {
    movement: Movement,
    /// `None` with no errand.
    navigator: Option<Box<Navigator>>,
    landing: Option<Box<Landing>>,
    /// What showed when it was last given a routine, until it has changed over to that.
    before_routine: Option<Box<Movement>>,
    edits: Option<Box<Edits>>,
    outline: Outline,
    /// For each leg, whether it was planted before the last step, and after it.
    contacts: Box<[[bool; 2]]>,
    /// Those that a gait had lost when another mover took over.
    lost_legs: Box<[usize]>,
    random: fastrand::Rng,
    /// That of the searches in its last step.
    work: u64,
    /// In seconds: since it was made, and its last step.
    time: f64,
    dt: f32,
    /// What it falls by when it is not on a gait, in metres a second squared.
    gravity: f32,
    /// Of the level, when it last saw that its ground was there.
    revision: u64,
    ending: Ending,
}

impl Actor {
    /// What the nav volume needs to know of a body on a gait, to find it a [`Spot`] to start from.
    /// [`Mover::agent`] does the same for any mover.
    pub fn agent(body: &Body, errand: &Errand) -> Agent {
        gait_agent(body, errand.max_slope)
    }

    /// An actor on a gait; see [`Actor::with_mover`].
    pub fn new(
        body: Arc<Body>,
        gait: &GaitSettings,
        errand: Errand,
        spot: Spot,
        seed: u64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Self, MoverError> {
        Self::with_mover(&Mover::Gait { body, settings: gait.clone() }, errand, spot, seed, world, scratch)
    }

    /// Stands a body at `spot`, or puts it in the air nearest to that, facing the way it will set off. The seed
    /// decides its personality and where it wanders.
    pub fn with_mover(
        mover: &Mover,
        errand: Errand,
        spot: Spot,
        seed: u64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Self, MoverError> {
        let mut mover = Active::new(mover, (spot, errand.max_slope), seed, world, scratch)?;
        if mover.kind() == MoverKind::Flight {
            mover.stand((spot, Vec3::Z), true, world, scratch)?;
        }
        let (mut me, agent) = (mover.abilities(), mover.agent(errand.max_slope));
        if me.air().is_none() {
            // Which way it faces is not known yet, and so neither is where its lead will be.
            me.lead = Frame::new(spot.point, crate::goal::arc(Vec3::Y, spot.normal));
        }
        let mut navigator = Navigator::new(errand, &mover, seed);
        navigator.restart(world, &me, agent, scratch);
        mover.stand((spot, navigator.first_heading(&me)), true, world, scratch)?;
        if mover.abilities().is_long() {
            navigator.restart(world, &mover.abilities(), agent, scratch);
        }
        // So that the step in which it first comes near a wall finds room for its pose.
        mover.solver().solve(mover.posture(), &mut scratch.pose);
        navigator.feel_at_rest(world.level, &mover.abilities());
        let mut actor = Self::assemble(mover, Some(Box::new(navigator)), seed);
        actor.end_step(world.level, false, STOOD, (&mut scratch.pose, false));
        Ok(actor)
    }

    /// An actor with no errand, which goes from `root` wherever a routine's clips take it. It needs no bake until
    /// it is given an errand. `phase` is as for [`Mover::Clips`].
    pub fn playing(
        routine: Arc<Routine>,
        root: Frame,
        phase: f64,
        seed: u64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Self {
        let player = Player::new(routine, root, phase, Ground::Surface(world.level), scratch);
        Self::assemble(Active::playing(player), None, seed)
    }

    fn assemble(mover: Active, navigator: Option<Box<Navigator>>, seed: u64) -> Self {
        Self {
            outline: Outline::of(mover.solver().rig()),
            contacts: feet(mover.solver()).map(|foot| [true, foot.is_planted(mover.posture())]).collect(),
            movement: Movement::new(mover),
            navigator,
            landing: None,
            before_routine: None,
            edits: None,
            lost_legs: Box::default(),
            random: fastrand::Rng::with_seed(seed).fork(),
            work: 0,
            time: 0.0,
            dt: 0.0,
            gravity: GaitSettings::default().gravity,
            revision: 0,
            ending: Ending::AtOnce,
        }
    }

    /// Runs on by `dt` seconds, alone in the world. A `dt` that is negative or not finite counts as 0.
    pub fn step(&mut self, world: &World, dt: f32, scratch: &mut Scratch) {
        self.advance(world, None, dt, scratch);
    }

    /// Runs on by `dt` seconds as the member of a crowd that has this index. It avoids the others, and searches
    /// only in its turn.
    pub fn step_among(&mut self, world: &World, crowd: &Crowd, index: usize, dt: f32, scratch: &mut Scratch) {
        self.advance(world, Some((crowd, index)), dt, scratch);
    }

    fn advance(&mut self, world: &World, among: Among, dt: f32, scratch: &mut Scratch) {
        let (dt, work) = (if dt.is_finite() { dt.max(0.0) } else { 0.0 }, scratch.search.work());
        self.begin_routine(world, scratch);
        let (was_carried, leaps) = (self.movement.mover.is_carried(), self.movement.mover.leap().is_some());
        match (&mut self.landing, &mut self.navigator) {
            _ if leaps => self.leap_on(world, among, dt, scratch),
            (Some(landing), navigator) => {
                if let Some(navigator) = navigator {
                    navigator.wait(dt);
                    navigator.glide_over(&self.movement.mover.abilities());
                }
                if landing.step(&mut self.movement, world, among, dt, scratch) {
                    self.touch_down(world, scratch);
                }
            }
            (None, Some(navigator)) => {
                navigator.drive(&mut self.movement, world, among, dt, scratch);
                // An arc from ground that moves would end somewhere else.
                if let Some(to) = navigator.take_leap().filter(|_| self.movement.mover.drift == Vec3::ZERO) {
                    let mut pose = std::mem::take(&mut scratch.pose);
                    let player = self.movement.mover.player_mut().zip(Some(&mut pose));
                    Player::settle(player.into_iter(), Ground::Surface(world.level), scratch);
                    scratch.pose = pose;
                    self.jump(to, world, scratch);
                }
            }
            (None, None) => _ = self.movement.step(world, None, dt, scratch),
        }
        if dt > 0.0 && self.revision != world.level.revision() {
            self.keep_out(self.revision, world, scratch);
            self.keep_ground(was_carried, world, scratch);
        }
        self.work = scratch.search.work() - work;
        if dt > 0.0 {
            (self.time, self.dt) = (self.time + f64::from(dt), dt);
        }
        match std::mem::replace(&mut self.ending, Ending::AtOnce) {
            Ending::Later => self.ending = Ending::Owed { leaps, took_time: dt > 0.0 },
            _ => self.end_step(world.level, leaps, dt, (&mut scratch.pose, false)),
        }
    }

    /// What is laid over the mover's posture, after a step of `dt` seconds that began in a leap if it `leaps`. `pose` is
    /// working memory, which begins as that posture's if it `is_solved`.
    fn end_step(&mut self, level: &Level, leaps: bool, dt: f32, (pose, is_solved): (&mut Pose, bool)) {
        let navigator = self.navigator.as_ref().filter(|navigator| navigator.is_near_level && !leaps);
        if navigator.is_some() || self.edits.is_some() {
            let level = &Patch::if_current(self.movement.mover.patch(), level);
            let near =
                navigator.map(|navigator| Near { level, is_low: navigator.is_in_the_open(), is_solved });
            if self.edits.is_none() && may_brush(&self.movement, level, pose) {
                self.edits = Some(Edits::none(&self.movement));
            }
            if let Some(edits) = &mut self.edits {
                edits.apply(&self.movement, near, (self.time, dt), pose);
            }
        }
        self.note_contacts();
    }

    /// It is done after a step and not before the next, while the posture is still in the processor's cache.
    fn note_contacts(&mut self) {
        let mut contacts = std::mem::take(&mut self.contacts);
        contacts.iter_mut().zip(self.planted()).for_each(|(contact, is)| *contact = [contact[1], is]);
        self.contacts = contacts;
    }

    /// Lays its edits over the posture again, while no time passes.
    fn edit(&mut self, scratch: &mut Scratch) {
        if let Some(edits) = &mut self.edits {
            edits.apply(&self.movement, None, (self.time, 0.0), &mut scratch.pose);
        }
    }

    /// Sinks it over its feet at once, from 0 for not at all to 1 for a squat. It has no effect in flight.
    pub fn set_crouch(&mut self, share: f32, scratch: &mut Scratch) {
        self.edits.get_or_insert_with(|| Edits::none(&self.movement)).crouch = share.clamp(0.0, 1.0);
        self.edit(scratch);
    }

    /// What [`set_crouch`](Self::set_crouch) last gave it.
    pub fn crouch(&self) -> f32 {
        self.edits.as_ref().map_or(0.0, |edits| edits.crouch)
    }

    /// What its limbs look at and reach for, applied in order on each step.
    pub fn goals_mut(&mut self) -> &mut Vec<LimbGoal> {
        &mut self.edits.get_or_insert_with(|| Edits::none(&self.movement)).goals
    }

    /// What to tell a [`Crowd`] before the next frame.
    pub fn report(&self) -> Report {
        let mut presence = self.movement.mover.presence(&self.outline);
        let navigator = self.steering_navigator();
        navigator.inspect(|navigator| navigator.introduce(&mut presence));
        if self.movement.mover.leap().is_some() {
            (presence.rank, presence.is_settled) = (None, false);
        }
        Report {
            presence: Some(presence),
            wants_search: navigator.is_some_and(Navigator::wants_turn),
            work: self.work,
        }
    }

    /// That of its errand, or of a landing that comes first.
    fn steering_navigator(&self) -> Option<&Navigator> {
        self.landing.as_ref().map_or(self.navigator.as_deref(), |landing| landing.approach.as_ref())
    }

    /// What moves it now. After a mover on the ground is [set](Self::set_mover), that is flight until it has landed.
    pub fn mover(&self) -> MoverKind {
        self.movement.mover.kind()
    }

    /// Its legs, if a gait moves it and it is not in a leap.
    pub fn walker(&self) -> Option<&Walker> {
        self.movement.mover.walker()
    }

    /// Its legs, to change their gait or take one away. During a landing or a leap they are those that it will land on.
    pub fn walker_mut(&mut self) -> Option<&mut Walker> {
        self.landing.as_mut().map_or(&mut self.movement.mover, |landing| &mut landing.mover).walker_mut()
    }

    /// The solver of its rig.
    pub fn solver(&self) -> &Arc<Solver> {
        self.movement.mover.solver()
    }

    /// The character's origin in the level.
    pub fn root(&self) -> Frame {
        self.movement.root()
    }

    /// The posture, in the space of [`Actor::root`].
    pub fn posture(&self) -> &Posture {
        self.edits.as_ref().and_then(|edits| edits.posture()).unwrap_or_else(|| self.movement.posture())
    }

    /// The point of its body that keeps over its path and stops over its goal, without bob or sway. In flight it is
    /// the centre of its hips, which keeps its clearance.
    pub fn position(&self) -> Vec3 {
        let me = self.movement.mover.abilities();
        match (self.movement.mover.flier(), me.handling) {
            (Some(flier), _) => flier.position,
            _ if self.movement.mover.leap().is_some() => me.lead.position,
            (_, Handling::Long(centre)) => centre,
            _ => self.walker().map_or(me.lead, Walker::carriage).position,
        }
    }

    /// What its mover achieved in the last step, in metres a second.
    pub fn velocity(&self) -> Vec3 {
        self.movement.mover.velocity
    }

    /// How its errand is going.
    pub fn status(&self) -> Status {
        if let Some(leap) = self.movement.mover.leap() {
            return leap.spot().map_or(Status::Blocked(Blockage::Fallen), |_| Status::Moving);
        } else if self.navigator.as_ref().is_some_and(|navigator| navigator.is_under_way()) {
            return Status::Moving;
        }
        let me = self.movement.mover.abilities();
        match &self.navigator {
            // A landing or a take-off is on the way to anything.
            _ if self.landing.is_some() || (me.air().is_some() && !me.is_steerable) => Status::Moving,
            Some(navigator) if me.is_steerable || navigator.status != Status::Moving => {
                navigator.shown_status(&me)
            }
            _ if self.mover() == MoverKind::Clips => Status::Playing,
            _ => Status::Arrived,
        }
    }

    /// The way to the goal that it is going to, or went to last.
    pub fn path(&self) -> &[Waypoint] {
        self.steering_navigator().map_or(&[], Navigator::path)
    }

    /// Whether each foot is planted, in the order of the rig's legs. It is much quicker than [`Actor::feet`].
    pub fn planted(&self) -> impl ExactSizeIterator<Item = bool> + '_ {
        let posture = self.posture();
        feet(self.solver()).map(move |foot| foot.is_planted(posture))
    }

    /// Each foot, in the order of the rig's legs.
    pub fn feet(&self) -> impl ExactSizeIterator<Item = FootState> + '_ {
        let (root, posture, mut own) = (self.root(), self.posture(), self.walker().map(Walker::feet));
        feet(self.solver()).zip(&self.contacts).map(move |(foot, [was_planted, _])| {
            let mut state = foot.state(root, posture);
            state.landed = state.planted && !was_planted;
            state.normal = own.as_mut().and_then(Iterator::next).map_or(state.normal, |own| own.normal);
            state
        })
    }
}
