//! Turns an errand into steering: plans, follows the path, and plans again when the legs refuse.

mod company;
mod direction;

use glam::Vec3;
use legwork_crowd::{Aim, Follower};
use legwork_gait::{Refusal, RefusalReason, Steering, Walker};
use legwork_nav::{Agent, Exclusion, Outcome, Path, Spot, Waypoint};

use company::Company;
use direction::Chase;

use crate::{Blockage, Errand, Scratch, Status, World};

/// How far along the path it heads for, in leg lengths, and in seconds of travel if that is more.
const LOOK_AHEAD: f32 = 0.65;
const LOOK_AHEAD_BEATS: f32 = 1.2;
/// How near counts as there, in leg lengths: for a goal on the way, and for the last.
const PASSING: f32 = 0.45;
const ARRIVED: f32 = 0.05;
/// This far from its path, in leg lengths, it plans a new one.
const ASTRAY: f32 = 1.1;
/// The braking before the last goal, in g.
const BRAKING: f32 = 0.12;
/// The radius kept clear around a place that the legs refused, in leg lengths.
const SHUNNED: f32 = 0.7;
/// The refusals and wrong turns that one goal is worth.
const MOST_SETBACKS: usize = 8;
/// Getting this much further along a path, in leg lengths, is progress. It is given this many beats for
/// that, and the time to walk this many leg lengths.
const PROGRESS: f32 = 0.25;
const DITHERING: f32 = 8.0;
const TURNING_TRAVEL: f32 = 3.5;

#[derive(Clone, Debug)]
pub(crate) struct Pilot {
    errand: Errand,
    agent: Agent,
    random: fastrand::Rng,
    /// The goal it is going to, among the errand's.
    goal: usize,
    path: Path,
    follower: Follower,
    /// Its own marks over the bake, which never changes.
    exclusions: Vec<Exclusion>,
    setbacks: usize,
    /// The seconds for which it stands and sorts out its feet before going on.
    pause: f32,
    /// How far the centre of a long body was from the last goal, once its lead has passed that.
    closing_in: Option<f32>,
    /// The least of its path that has been left, and the seconds since that was bettered.
    best: (f32, f32),
    /// The points of its guide that it has passed.
    guided: usize,
    /// In metres, to the goal that it is going to.
    remaining: f32,
    /// The seconds since its first step.
    clock: f64,
    chase: Chase,
    pub company: Company,
    pub status: Status,
}

impl Pilot {
    pub fn new(mut errand: Errand, agent: Agent, seed: u64) -> Self {
        errand.set_speed(errand.speed);
        Self {
            errand,
            agent,
            random: fastrand::Rng::with_seed(seed),
            goal: 0,
            path: Path::default(),
            follower: Follower::default(),
            exclusions: Vec::new(),
            setbacks: 0,
            pause: 0.0,
            closing_in: None,
            best: (f32::MAX, 0.0),
            guided: 0,
            remaining: 0.0,
            clock: 0.0,
            chase: Chase::default(),
            company: Company::default(),
            status: Status::Moving,
        }
    }

    /// The pilot of its next errand.
    pub fn successor(&mut self, errand: Errand, agent: Agent) -> Self {
        Self::new(errand, agent, self.random.u64(..))
    }

    pub fn path(&self) -> &[Waypoint] {
        self.path.points()
    }

    pub fn errand_mut(&mut self) -> &mut Errand {
        &mut self.errand
    }

    /// The way it will set off from `from`.
    pub fn first_heading(&self, from: Vec3, leg_length: f32) -> Option<Vec3> {
        let aim = Follower::default().aim(self.path(), |point| point.position, from, leg_length)?;
        (aim.target - self.path()[0].position).try_normalize()
    }

    /// Plans a way to the current goal, or a wanderer's next. Sets the status if there is none.
    pub fn plan(&mut self, world: &World, from: Spot, scratch: &mut Scratch) {
        (self.follower, self.best) = (Follower::default(), (f32::MAX, 0.0));
        let is_directed =
            self.plan_along_guide(world, from, scratch) || self.plan_chase(world, from, scratch);
        let Self { agent, exclusions, path, .. } = self;
        if is_directed {
            self.status = Status::Moving;
        } else if let Some(radius) = self.errand.wander {
            self.status = world.wander(agent, from, radius, &mut self.random, |goal| {
                world.nav.plan(world.level, agent, from, goal, exclusions, &mut scratch.search, path)
                    == Outcome::Complete
            });
        } else if let Some(&goal) = self.errand.goals.get(self.goal) {
            let (nav, level, search) = (world.nav, world.level, &mut scratch.search);
            let outcome = match self.errand.beacons.get(self.goal) {
                Some(beacon) => nav.plan_to_beacon(level, agent, from, beacon, exclusions, search, path),
                None => nav.plan(level, agent, from, goal, exclusions, search, path),
            };
            self.status = if outcome == Outcome::Complete {
                Status::Moving
            } else {
                Status::Blocked(Blockage::NoWay(self.goal))
            };
        } else {
            self.status = Status::Arrived;
        }
        if self.status != Status::Moving {
            self.path.clear();
        }
        self.remaining = self.path.length();
    }

    pub fn steer(&mut self, world: &World, walker: &Walker, dt: f32, scratch: &mut Scratch) -> Steering {
        self.pause = (self.pause - dt).max(0.0);
        if let Some(steering) = self.pursue(world, walker, scratch) {
            return steering;
        }
        let is_waiting = !self.keep_time(walker, dt);
        if self.status != Status::Moving || self.pause > 0.0 || is_waiting {
            return Steering::default();
        }
        if let Some(gap) = self.closing_in {
            return self.close_in(walker, gap);
        }
        let size = walker.body().leg_length();
        let mut aim = self.aim(walker);
        if aim.is_some_and(|aim| self.is_dithering(walker, &aim, dt)) {
            let place = aim.map_or(Vec3::ZERO, |aim| aim.target);
            self.take_refusal(world, walker, Refusal::new(place, RefusalReason::NoRoom), scratch);
            return Steering::default();
        } else if aim.is_some_and(|aim| aim.astray > ASTRAY * size) && self.company.may_search() {
            self.setbacks += usize::from(!self.company.is_jostled());
            self.plan(world, spot_of(walker), scratch);
            if self.setbacks > MOST_SETBACKS && self.errand.wander.is_none() {
                self.status = Status::Blocked(Blockage::NoWay(self.goal));
            }
            aim = self.aim(walker);
        } else if aim.is_some_and(|aim| self.is_passing(walker, aim.remaining)) && self.company.may_search() {
            self.next_goal();
            self.plan(world, spot_of(walker), scratch);
            aim = self.aim(walker);
        }
        // One that is still waiting for its turn has nowhere to go at the end of its path.
        let aim = aim.filter(|aim| !self.company.wants_turn || aim.remaining > 0.0);
        aim.map_or_else(Steering::default, |aim| self.head_for(walker, &aim))
    }

    /// Marks the place that the legs refused, and looks for another way.
    pub fn take_refusal(&mut self, world: &World, walker: &Walker, refusal: Refusal, scratch: &mut Scratch) {
        // The legs go on refusing until it is its turn.
        if self.loses_sight(walker) || self.status != Status::Moving || !self.company.may_search() {
            return;
        }
        let size = walker.body().leg_length();
        self.pause = beat_of(walker);
        let is_there =
            self.closing_in.is_some() || self.aim(walker).is_some_and(|aim| aim.remaining < PASSING * size);
        if is_there && self.is_last_goal() {
            self.status = Status::Arrived;
            return;
        }
        self.setbacks += usize::from(!self.company.is_jostled());
        if self.exclusions.len() >= MOST_SETBACKS {
            self.exclusions.remove(0);
        }
        self.exclusions.push(Exclusion::new(refusal.place, SHUNNED * size));
        self.plan(world, spot_of(walker), scratch);
        if self.status != Status::Moving && self.setbacks <= 2 {
            // It may be the only way, and the feet will fall differently at a second try.
            self.exclusions.pop();
            self.plan(world, spot_of(walker), scratch);
        }
        if self.errand.wander.is_none() && (self.status != Status::Moving || self.setbacks > MOST_SETBACKS) {
            self.status = Status::Blocked(Blockage::Refused(self.goal, refusal));
            self.path.clear();
        }
    }

    /// Whether it has moved about for long enough without getting further along its path.
    fn is_dithering(&mut self, walker: &Walker, aim: &Aim, dt: f32) -> bool {
        let size = walker.body().leg_length();
        let is_better = aim.remaining < self.best.0 - PROGRESS * size
            || self.errand.speed <= 0.0
            || self.company.is_jostled();
        self.best = if is_better { (aim.remaining, 0.0) } else { (self.best.0, self.best.1 + dt) };
        // Time enough to turn round, which a long body does in a wide circle.
        let turning = TURNING_TRAVEL * size * if walker.body().lead() > 0.0 { 3.0 } else { 1.0 };
        self.best.1 > DITHERING * (size / walker.settings().gravity).sqrt() + turning / self.errand.speed
    }

    fn is_last_goal(&self) -> bool {
        let ends = self.errand.wander.is_none() && self.errand.quarry.is_none();
        ends && !self.is_guided() && self.goal + 1 >= self.errand.goals.len()
    }

    fn next_goal(&mut self) {
        let passed = if self.is_guided() { &mut self.guided } else { &mut self.goal };
        *passed = passed.saturating_add(1);
        self.company.start_afresh();
        self.setbacks = 0;
    }

    fn aim(&mut self, walker: &Walker) -> Option<Aim> {
        let size = walker.body().leg_length();
        let travel = self.errand.speed * LOOK_AHEAD_BEATS * (size / walker.settings().gravity).sqrt();
        let look_ahead = (LOOK_AHEAD * size).max(travel.min(3.0 * size))
            * if walker.body().lead() > 0.0 { 1.4 } else { 1.0 };
        let position = walker.carriage().position;
        let aim = self.follower.aim(self.path.points(), |point| point.position, position, look_ahead);
        aim.inspect(|aim| self.remaining = aim.remaining)
    }

    fn head_for(&mut self, walker: &Walker, aim: &Aim) -> Steering {
        let (body, carriage) = (walker.body(), walker.carriage());
        let (up, forward) = (carriage.rotation * Vec3::Y, carriage.rotation * Vec3::Z);
        let way = (aim.target - carriage.position).reject_from_normalized(up);
        let mut steering = Steering::along(way.normalize_or(forward) * self.errand.speed);
        let [from, to] = [aim.ahead.from, aim.ahead.to].map(|index| self.path()[index].up);
        // A low wall may be over by the look-ahead point, so the steepest change on the way there counts.
        let on_the_way = (aim.next..aim.ahead.to).map(|index| self.path()[index].up);
        let ahead = from.lerp(to, aim.ahead.share).normalize_or(up);
        steering.ground = on_the_way.chain([ahead]).min_by(|a, b| a.dot(up).total_cmp(&b.dot(up)));
        if !self.is_last_goal() {
            return steering;
        }
        let is_near = aim.remaining < PASSING * body.leg_length();
        if body.lead() > 0.0 {
            self.closing_in = is_near.then_some(f32::MAX);
            return steering;
        }
        let left = if is_near { way.length() } else { aim.remaining };
        // Having passed it, a few hairs to one side, is no reason to turn round.
        let has_passed = aim.remaining == 0.0 && left < 0.2 * body.leg_length();
        if is_near && (left < ARRIVED * body.leg_length() || has_passed) {
            self.status = Status::Arrived;
            return Steering::default();
        }
        steering.velocity = steering.velocity.clamp_length_max(braking_speed(walker, left));
        steering.remaining = Some(left);
        steering.facing = (is_near && way.dot(forward) > 0.0).then_some(forward);
        steering
    }

    /// Walks a long body straight on until its centre is as near to the last goal as it will get.
    fn close_in(&mut self, walker: &Walker, last_gap: f32) -> Steering {
        let gap = self.path().last().map_or(0.0, |end| end.position.distance(walker.position()));
        let size = walker.body().leg_length();
        if gap < 2.0 * ARRIVED * size || gap > last_gap + 0.02 * size {
            self.status = Status::Arrived;
            return Steering::default();
        }
        self.closing_in = Some(gap.min(last_gap));
        Steering::along(
            walker.carriage().rotation * Vec3::Z * self.errand.speed.min(braking_speed(walker, gap)),
        )
    }
}

/// The unit of a walker's time, in seconds.
fn beat_of(walker: &Walker) -> f32 {
    (walker.body().leg_length() / walker.settings().gravity).sqrt()
}

/// The speed from which it stops in `distance`.
fn braking_speed(walker: &Walker, distance: f32) -> f32 {
    (2.0 * BRAKING
        * walker.settings().gravity
        * (distance - 0.5 * ARRIVED * walker.body().leg_length()).max(0.0))
    .sqrt()
}

pub(crate) fn spot_of(walker: &Walker) -> Spot {
    Spot::new(walker.carriage().position, walker.carriage().rotation * Vec3::Y)
}
