//! Turns an errand into a corridor for any mover: plans, follows the path, and plans again when it gets nowhere.
//!
//! It knows only a mover's [`Abilities`], so lengths here are in that mover's sizes, and times in its beats.

mod avoidance;
mod backing;
mod changes;
mod chase;
mod cruise;
mod detour;
mod fences;
mod follow;
mod headway;
mod leap;
mod plan;
mod steered;
mod stroll;
mod walls;

use glam::Vec3;
use legwork_crowd::{Aim, Follower};
use legwork_gait::{Refusal, RefusalReason, Steering};
use legwork_nav::{Agent, Exclusion, Path, Waypoint};
use legwork_posture::prefetch;

use avoidance::Avoidance;
use changes::Changes;
use chase::Chase;
use cruise::Cruise;
use detour::Detour;
use headway::Headway;
use leap::Vault;
pub(crate) use leap::has_room;
use walls::{Felt, Sounding};

use crate::brushing::Feeler;
use crate::hull::Hull;
use crate::mover::{Abilities, Active, Corridor};
use crate::transition::Movement;
use crate::{Blockage, Crowd, Errand, Scratch, Status, World};

/// How near counts as there, for a goal on the way.
const PASSING: f32 = 0.45;
/// How near counts as there for an upright body that can get no nearer: about as far as its hull stands out.
const HELD_SHORT: f32 = 0.35;
/// How near counts as passing a guide's point, or any goal on the way in a crush.
const LOOSE_PASSING: f32 = 1.6;
/// This far from its path it plans a new one.
const ASTRAY: f32 = 1.1;
/// The radius kept clear around a place that the mover refused.
const SHUNNED: f32 = 0.7;
/// The refusals and wrong turns that one goal is worth.
const MOST_SETBACKS: usize = 8;
/// Getting this much further along a path is progress. It is given this many beats for that, and the time to
/// go this far.
const PROGRESS: f32 = 0.25;
const STALLING: f32 = 8.0;
const TURNING_TRAVEL: f32 = 3.5;
/// Slower than this, one that is as good as on a timed goal stands and waits.
const DAWDLING: f32 = 0.08;
/// The fastest that one who is late hurries: about a trot.
const HURRYING: f32 = 0.7;

/// The others, and the index among them of the one that steps.
pub(crate) type Among<'a> = Option<(&'a Crowd, usize)>;

#[derive(Clone, Debug)]
pub(crate) struct Navigator {
    pub errand: Errand,
    agent: Agent,
    feeler: Option<Feeler>,
    sounding: Sounding,
    /// `None` for a body with no hull.
    felt: Option<Box<Felt>>,
    /// The highest step that its path may hold, and a little more, since the planner rounds that.
    step: Option<f32>,
    random: fastrand::Rng,
    /// The goal it is going to, among the errand's, and the points of its guide that it has passed.
    goal: usize,
    guided: usize,
    /// Where it began, or last changed its mover.
    home: Vec3,
    /// Whether it is a wanderer on the ground that still wants to go where its path ends.
    is_strolling: bool,
    path: Path,
    follower: Follower,
    cruise: Cruise,
    /// The first point of the path that it has not passed; `None` while it follows no path.
    next: Option<usize>,
    /// In metres: to the goal that it is going to, and from its path.
    remaining: f32,
    astray: f32,
    /// Its own marks over the bake, which all share.
    exclusions: Vec<Exclusion>,
    setbacks: usize,
    /// The seconds for which it stands and sorts out its feet before going on.
    pause: f32,
    /// How far the centre of a long body was from the last goal, once its lead has passed that.
    closing_in: Option<f32>,
    /// The side to which a long body is turning about: 1 for the left, -1 for the right, and 0 while it backs.
    about_turn: Option<i8>,
    /// The least of its path that has been left, and the seconds since that was bettered.
    best: (f32, f32),
    /// The seconds since it was given its errand.
    clock: f64,
    /// The leap that its path leads to.
    vault: Option<Box<Vault>>,
    /// `None` until the level has changed.
    changes: Option<Box<Changes>>,
    chase: Chase,
    avoidance: Avoidance,
    detour: Detour,
    headway: Headway,
    /// Whether it is a wanderer that is penned. No distance ranks those, so the longest there goes first.
    is_overdue: bool,
    /// Whether no way leads on from its goal, so that it stops there.
    is_dead_end: bool,
    /// Whether it has been moved by something else, and must plan again before it steers.
    is_lost: bool,
    /// Whether any of the level is near enough for its skin to brush.
    pub is_near_level: bool,
    pub status: Status,
}

impl Navigator {
    /// It has no path until it is [restarted](Self::restart).
    pub fn new(mut errand: Errand, mover: &Active, seed: u64) -> Self {
        let me = &mover.abilities();
        errand.set_speed(errand.speed);
        Self {
            errand,
            agent: Agent::default(),
            felt: Hull::of(mover.solver().rig()).map(Felt::new),
            feeler: Feeler::of(mover.solver().rig()),
            sounding: Sounding::default(),
            step: None,
            random: fastrand::Rng::with_seed(seed),
            goal: 0,
            guided: 0,
            home: me.lead.position,
            is_strolling: false,
            path: Path::default(),
            follower: Follower::default(),
            cruise: Cruise::default(),
            next: None,
            remaining: 0.0,
            astray: 0.0,
            exclusions: Vec::new(),
            setbacks: 0,
            pause: 0.0,
            closing_in: None,
            about_turn: None,
            best: (f32::MAX, 0.0),
            clock: 0.0,
            vault: None,
            changes: None,
            chase: Chase::default(),
            avoidance: Avoidance::new(me, seed),
            detour: Detour::default(),
            headway: Headway::at(me.lead.position),
            is_overdue: false,
            is_dead_end: false,
            is_lost: false,
            is_near_level: false,
            status: Status::Moving,
        }
    }

    pub fn path(&self) -> &[Waypoint] {
        self.path.points()
    }

    pub fn prefetch(&self) {
        self.felt.as_deref().inspect(|&felt| prefetch(felt));
        // The stretch that it is on, and those that it looks along.
        let ahead = self.path().get(self.next.unwrap_or(0).saturating_sub(1)..).unwrap_or_default();
        prefetch(&ahead[..ahead.len().min(8)]);
    }

    /// Lets its time run on while something else steers.
    pub fn wait(&mut self, dt: f32) {
        self.clock += f64::from(dt);
    }

    /// Counts a goal on the way as passed if a landing glides over it, so that it need not turn back.
    pub fn glide_over(&mut self, me: &Abilities) {
        let Some(&goal) = self.errand.goals.get(self.goal).filter(|_| !self.is_guided()) else { return };
        let way = goal - me.lead.position;
        let is_below = way.y.abs() < LOOSE_PASSING * me.size + me.height;
        self.goal += usize::from(is_below && self.is_passing(me, way.with_y(0.0).length()));
    }

    /// Steers a mover for `dt` seconds, and takes note of what it achieved.
    pub fn drive(
        &mut self,
        movement: &mut Movement,
        world: &World,
        among: Among,
        dt: f32,
        scratch: &mut Scratch,
    ) {
        self.avoidance.begin(among);
        self.wait(dt);
        self.keep_up(world, &mut movement.mover, scratch);
        let me = movement.mover.abilities();
        let mut steering = Steering::default();
        if me.is_steerable {
            self.note_headway(&me, dt);
            self.is_overdue = self.errand.wander.is_some() && self.is_penned(&me);
            self.look_for_detour(world, &me, among, dt, scratch);
            steering = self.steer(world, &me, dt, scratch);
            self.errand.facing.apply(&me, &mut steering);
            self.back_out(world, &me, &mut steering);
            self.line_up((world, among), &me, &mut steering, dt, scratch);
            self.avoid(world, &me, among, &mut steering, dt);
            self.make_way(world, (&me, movement.mover.drift), &mut steering, dt);
            self.turn_about(world, &me, &mut steering);
        } else {
            // Clips may take it anywhere meanwhile, but a take-off ends where its path begins.
            self.is_lost |= me.air().is_none();
        }
        let fences = self.fences(world, &me, among, dt);
        let ahead = self.next.map_or(&[][..], |next| &self.path()[next.saturating_sub(1)..]);
        let corridor = Corridor {
            steering,
            ahead,
            exit: self.exit(),
            fences: fences.as_slice(),
            is_in_the_open: fences.is_in_the_open,
        };
        if let Some(refusal) = movement.step(world, Some(&corridor), dt, scratch) {
            self.take_refusal(world, &movement.mover.abilities(), refusal, scratch);
        }
    }

    fn steer(&mut self, world: &World, me: &Abilities, dt: f32, scratch: &mut Scratch) -> Steering {
        let next = self.next.take();
        self.pause = (self.pause - dt).max(0.0);
        if let Some(pace) = self.errand.pace.filter(|_| self.errand.times.is_empty()) {
            self.errand.set_speed(pace * me.usual_speed);
        }
        if self.is_lost && self.avoidance.may_search() {
            self.restart(world, me, self.agent, scratch);
        }
        if let Some(steering) = self.obey_steer(world, me).or_else(|| self.pursue(world, me, scratch)) {
            return steering;
        }
        let is_waiting = !self.keep_time(me);
        if self.status != Status::Moving || self.pause > 0.0 || is_waiting || self.is_lost {
            return Steering::default();
        }
        if let Some(steering) = self.retreat(world, me, dt, scratch) {
            return steering;
        }
        if let Some(gap) = self.closing_in {
            return self.close_in(me, gap);
        }
        if let Some(steering) = self.cruise(me, next, dt) {
            return steering;
        }
        let Some(mut aim) = self.aim(me, dt) else { return Steering::default() };
        if self.is_stalled(me, &aim, dt) {
            self.take_refusal(world, me, Refusal::new(aim.target, RefusalReason::NoRoom), scratch);
            return Steering::default();
        }
        let is_astray = aim.astray > ASTRAY * me.size;
        if (is_astray || self.is_passing(me, aim.remaining)) && self.avoidance.may_search() {
            if is_astray {
                self.find_way_back(world, me, scratch);
            } else {
                self.pass_goal(world, me, scratch);
            }
            let Some(anew) = self.aim(me, dt) else { return Steering::default() };
            aim = anew;
        }
        // One that is still waiting for its turn has nowhere to go at the end of its path.
        if self.avoidance.wants_turn && aim.remaining <= 0.0 {
            return Steering::default();
        }
        self.keep_lane(world, me, &mut aim);
        let steering = self.head_for(me, &aim, dt);
        self.set_cruise(me, &steering);
        steering
    }

    fn find_way_back(&mut self, world: &World, me: &Abilities, scratch: &mut Scratch) {
        self.setbacks += usize::from(!self.avoidance.is_jostled());
        self.plan(world, me, scratch);
        if self.setbacks > MOST_SETBACKS && self.errand.wander.is_none() {
            self.status = Status::Blocked(Blockage::NoWay(self.goal));
        }
    }

    /// Marks the place that the mover refused, and looks for another way.
    fn take_refusal(&mut self, world: &World, me: &Abilities, refusal: Refusal, scratch: &mut Scratch) {
        if self.errand.steer.is_some() {
            // Finding another way is up to whoever steers it.
            self.headway.refusal = Some(refusal);
            return;
        }
        // Pressed against a wall by others, it has not found a fault in its path.
        if self.avoidance.is_jostled()
            && refusal.reason == RefusalReason::NoRoom
            && !self.avoidance.is_jammed(me)
        {
            return;
        }
        if self.headway.retreat.is_some() {
            return;
        }
        // The mover goes on refusing until it is its turn.
        if self.loses_sight(me) || self.status != Status::Moving || !self.avoidance.may_search() {
            return;
        }
        (self.pause, self.headway.refusal, self.is_strolling) = (me.beat, Some(refusal), false);
        let reach = me.size * if self.hull().is_some() { HELD_SHORT } else { PASSING };
        let is_near = |aim: Aim| aim.remaining.max(me.along(aim.target - me.lead.position).length()) < reach;
        let is_there = self.aim(me, 0.0).is_some_and(is_near) && self.is_on_last_ground(me);
        if (self.closing_in.is_some() || is_there) && self.is_last_goal() {
            return self.arrive(me);
        }
        self.setbacks += usize::from(!self.avoidance.is_jostled());
        if self.exclusions.len() >= MOST_SETBACKS {
            self.exclusions.remove(0);
        }
        self.exclusions.push(Exclusion::new(refusal.place, SHUNNED * me.size));
        self.plan(world, me, scratch);
        if self.status != Status::Moving && self.setbacks <= 2 {
            // It may be the only way, and the feet will fall differently at a second try.
            self.exclusions.pop();
            self.plan(world, me, scratch);
        }
        if self.errand.wander.is_none() && (self.status != Status::Moving || self.setbacks > MOST_SETBACKS) {
            self.status = Status::Blocked(Blockage::Refused(self.goal, refusal));
            self.clear_path();
        } else {
            self.think_of_retreat(me);
        }
    }

    /// Whether it has moved about for long enough without getting further along its path.
    fn is_stalled(&mut self, me: &Abilities, aim: &Aim, dt: f32) -> bool {
        let is_better = aim.remaining < self.best.0 - PROGRESS * me.size
            || self.errand.speed <= 0.0
            || self.avoidance.is_jostled();
        self.best = if is_better { (aim.remaining, 0.0) } else { (self.best.0, self.best.1 + dt) };
        // Time enough to turn round, which a long body does in a wide circle.
        let turning = TURNING_TRAVEL * me.size * if me.is_long() { 3.0 } else { 1.0 };
        self.best.1 > STALLING * me.beat + turning / self.errand.speed
    }

    /// Sets the speed that reaches a timed goal on time. False while it should stand.
    fn keep_time(&mut self, me: &Abilities) -> bool {
        let Some(&time) = self.errand.times.get(self.goal) else { return true };
        let (left, pace) = (time - self.clock as f32, me.size / me.beat);
        let beyond = self.vault.as_ref().map_or(0.0, |vault| vault.leap.onwards);
        let needed = (self.remaining.abs() + beyond) / left.max(me.beat);
        // So near the time, what is needed is mostly noise.
        self.errand.speed =
            if left > me.beat { needed } else { self.errand.speed.max(needed.min(HURRYING * pace)) };
        left <= 0.0 || self.remaining > PASSING * me.size || needed > DAWDLING * pace
    }

    /// Whether it is time to go on to the next goal, with `remaining` metres left to this one.
    fn is_passing(&self, me: &Abilities, remaining: f32) -> bool {
        // A wanderer's goals may be hardly further apart than that, and it would never leave the crush.
        let is_in_crush = self.avoidance.is_jostled() && self.errand.wander.is_none();
        let reach = if self.is_guided() || is_in_crush { LOOSE_PASSING } else { PASSING };
        let is_due = self.errand.times.get(self.goal).is_none_or(|&time| self.clock >= f64::from(time));
        // One that is penned has tried other goals, and each turn to a new one loses it what room it had won.
        let is_held =
            if self.is_penned(me) { self.avoidance.is_jammed(me) } else { self.avoidance.is_thwarted(me) };
        let has_given_up = self.errand.wander.is_some() && is_held;
        let has_next = self.is_guided() || (!self.is_last_goal() && self.errand.target.is_none());
        has_next && is_due && self.vault.is_none() && (has_given_up || remaining < reach * me.size)
    }

    fn is_guided(&self) -> bool {
        self.guided < self.errand.guide.len()
    }

    fn is_last_goal(&self) -> bool {
        let ends = self.errand.wander.is_none() && self.errand.target.is_none() && self.vault.is_none();
        ends && !self.is_guided() && (self.is_dead_end || self.goal + 1 >= self.errand.goals.len())
    }

    /// Ends the errand on the goal that it is at.
    fn arrive(&mut self, me: &Abilities) {
        self.status =
            if self.is_dead_end { Status::Blocked(plan::no_way(me, self.goal + 1)) } else { Status::Arrived };
    }

    /// The way on from the goal that it is going to, as the crow flies.
    fn exit(&self) -> Option<Vec3> {
        let guide = self.errand.guide.iter().skip(self.guided + 1).map(|spot| spot.point);
        let goals = self.errand.goals.iter().skip(self.goal + usize::from(!self.is_guided())).copied();
        (guide.chain(goals).next()? - self.path().last()?.position).try_normalize()
    }
}
