//! Finding the way to whatever comes next: a guide's point, a target, a wanderer's pick or a goal.

use glam::Vec3;
use legwork_crowd::Follower;
use legwork_nav::{Agent, Beacon, Location, Outcome, Spot, Waypoint};
use legwork_surface::{Level, Surface};

use super::leap::{Request, Vault};
use super::stroll::{is_awkward, is_roomy, pick_in_air};
use super::walls::GROUND;
use super::{Chase, Navigator};
use crate::mover::{Abilities, STEEPEST};
use crate::{Blockage, Scratch, Status, World};

/// A guide's point is left out if the way to it is this many times the straight line: it lies behind something.
const ROUNDABOUT: f32 = 3.0;
/// The cosine from a body's up below which the start of a path is on the other side of its ground.
const FAR_SIDE: f32 = -0.7;
/// Where a path's normal points up by less than this it is on a wall, and not on the edge of a stair.
const ON_WALL: f32 = 0.3;
/// In sizes: the most by which the planner rounds a step up.
const ROUNDING: f32 = 0.035;
/// In sizes: how far from itself one with nowhere to go looks for a start. It is not astray there.
const BESIDE: f32 = 0.8;
/// The share of its highest step and of its longest that a wanderer takes, having no call to clamber.
const EASY_STEP: f32 = 0.7;
/// The goals that a wanderer tries before it asks for less, and when it is penned, as in a nook with one way out.
const MOST_PICKS: (usize, usize) = (6, 48);
/// A goal within this share of its radius, and so many sizes, is a last resort.
const SHORT_STROLL: (f32, f32) = (0.25, 3.0);

/// Where a path is to end.
#[derive(Clone, Copy)]
struct Destination<'a> {
    point: Vec3,
    /// The side of the surface that is meant, if that is known.
    normal: Option<Vec3>,
    /// A search from there that others share.
    beacon: Option<&'a Beacon>,
    demand: Demand,
}

/// What a path must be, besides complete.
#[derive(Clone, Copy)]
enum Demand {
    Nothing,
    /// With no squeeze or change-over in it.
    Easy,
    OffWalls,
}

impl Demand {
    fn is_met(self, path: &[Waypoint], size: f32) -> bool {
        match self {
            Self::Nothing => true,
            Self::Easy => !is_awkward(path, size),
            Self::OffWalls => !path.iter().any(|point| point.up.y < ON_WALL),
        }
    }
}

impl From<Vec3> for Destination<'_> {
    fn from(point: Vec3) -> Self {
        Self { point, normal: None, beacon: None, demand: Demand::Nothing }
    }
}

impl From<Spot> for Destination<'_> {
    fn from(spot: Spot) -> Self {
        Self { normal: Some(spot.normal), ..spot.point.into() }
    }
}

pub(super) fn no_way(me: &Abilities, goal: usize) -> Blockage {
    if me.air().is_some() { Blockage::NoAirway(goal) } else { Blockage::NoWay(goal) }
}

impl Navigator {
    /// Goes on with its errand from wherever a mover is, and forgets what only held for the last place or mover.
    pub fn restart(&mut self, world: &World, me: &Abilities, agent: Agent, scratch: &mut Scratch) {
        (self.agent, self.home, self.chase) = (agent, me.lead.position, Chase::default());
        self.agent.leap = if self.errand.leap.is_finite() { self.errand.leap.max(0.0) } else { 0.0 };
        (self.setbacks, self.pause, self.closing_in) = (0, 0.0, None);
        (self.is_dead_end, self.is_lost) = (false, false);
        (self.headway.retreat, self.is_strolling) = (None, false);
        self.exclusions.clear();
        self.detour.balls.clear();
        self.avoidance.start_afresh();
        self.plan(world, me, scratch);
    }

    /// The way it will set off.
    pub fn first_heading(&self, me: &Abilities) -> Vec3 {
        let aim = Follower::default().aim(self.path(), |point| point.position, me.lead.position, me.size);
        let way =
            aim.and_then(|aim| (aim.target - self.path()[0].position).try_normalize()).unwrap_or(Vec3::Z);
        self.errand.facing.heading(way, me.up()).unwrap_or(way)
    }

    pub(super) fn clear_path(&mut self) {
        self.path.clear();
        self.cruise.end();
        (self.next, self.vault) = (None, None);
    }

    /// Goes on to its next goal. If no way leads there, it stops on this one.
    pub(super) fn pass_goal(&mut self, world: &World, me: &Abilities, scratch: &mut Scratch) {
        let is_guided = self.is_guided();
        let passed = if is_guided { &mut self.guided } else { &mut self.goal };
        *passed = passed.saturating_add(1);
        self.avoidance.start_afresh();
        (self.setbacks, self.is_strolling) = (0, false);
        self.detour.balls.clear();
        self.plan(world, me, scratch);
        if !is_guided && self.status == Status::Blocked(no_way(me, self.goal)) {
            (self.goal, self.is_dead_end) = (self.goal - 1, true);
            self.plan(world, me, scratch);
        }
    }

    /// Plans a way to what comes next, and sets the status.
    pub(super) fn plan(&mut self, world: &World, me: &Abilities, scratch: &mut Scratch) {
        (self.follower, self.next, self.astray, self.best) =
            (Follower::default(), None, 0.0, (f32::MAX, 0.0));
        self.cruise.end();
        self.about_turn = self.about_turn.filter(|&side| side == 0);
        let own = self.exclusions.len();
        self.exclusions.extend(&self.detour.balls);
        let from = self.start(world.level, me);
        self.status = self.choose_path(world, (me, from), scratch);
        self.exclusions.truncate(own);
        self.detour.is_hemmed_in = self.status != Status::Moving && !self.detour.balls.is_empty();
        if self.detour.is_hemmed_in {
            // With no way round the others it goes up to them, and may yet squeeze by.
            self.status = self.choose_path(world, (me, from), scratch);
        }
        if self.status == Status::Blocked(Blockage::NowhereToGo) && me.air().is_none() {
            self.status = self.choose_path_from_beside(world, me, scratch);
        }
        if self.status != Status::Moving {
            self.clear_path();
        }
        self.remaining = self.path.length();
    }

    /// Where its path begins. A body that has stalled over a gap has its feet on the side that it came from, though
    /// the other be nearer.
    fn start(&self, level: &Level, me: &Abilities) -> Spot {
        let Some(step) = self.upright_step(me).filter(|_| self.headway.refusal.is_some()) else {
            return me.spot();
        };
        let has_ground = |place: &Vec3| level.cast(*place, *place - Vec3::Y * (me.height + step)).is_some();
        let way = (self.headway.place - me.lead.position).with_y(0.0).normalize_or(-me.forward());
        let mut behind =
            [0.0, 0.3, 0.6, 1.0].map(|share| me.lead.position + way * (share * BESIDE * me.size)).into_iter();
        behind.find(has_ground).map_or(me.spot(), |place| Spot::new(place, me.up()))
    }

    /// The cell nearest to a body may be cut off from the ground that it walked in by, as on the edge of a stair.
    fn choose_path_from_beside(&mut self, world: &World, me: &Abilities, scratch: &mut Scratch) -> Status {
        let sides = [Vec3::NEG_Z, Vec3::X, Vec3::NEG_X, Vec3::Z];
        let places = sides.map(|side| me.lead.transform_point(side * (BESIDE * me.size)));
        let in_sight =
            places.into_iter().filter(|&place| world.level.cast(me.lead.position, place).is_none());
        let mut statuses =
            in_sight.map(|place| self.choose_path(world, (me, Spot::new(place, me.up())), scratch));
        statuses.find(|&status| status == Status::Moving).unwrap_or(Status::Blocked(Blockage::NowhereToGo))
    }

    fn choose_path(
        &mut self,
        world: &World,
        (me, from): (&Abilities, Spot),
        scratch: &mut Scratch,
    ) -> Status {
        let end = self.path().last().filter(|_| self.is_strolling && self.vault.is_none());
        let (stroll, was_easy) = (end.map(|end| Spot::new(end.surface, end.up)), self.step < self.agent.step);
        let is_biped = self.hull().is_some_and(|hull| !hull.is_long()) && !me.is_long();
        let would_rather_walk =
            is_biped && self.agent.max_slope.is_none() && me.air().is_none() && me.up().y > GROUND;
        self.vault = None;
        let has_nowhere_to_go = self.errand.goals.is_empty() && self.is_last_goal();
        let Some(nav) = world.nav else {
            return if has_nowhere_to_go { Status::Arrived } else { Status::Blocked(Blockage::Unbaked) };
        };
        let picks = if self.is_penned(me) { MOST_PICKS.1 } else { MOST_PICKS.0 };
        let Self { errand, agent, exclusions, path, random, step, vault, is_strolling, .. } = self;
        let level = world.level;
        // Gives the length of the path.
        let mut leads_by = |agent: &Agent, to: Destination| {
            let search = &mut scratch.search;
            *step = agent.step.map(|step| step + ROUNDING * me.size);
            let spot = to.normal.map(|normal| Spot::new(to.point, normal));
            let goal = spot.map_or(Location::from(to.point), Location::from);
            let outcome = match (me.air(), to.beacon) {
                (Some(air), _) => air.plan(level, from.point, to.point, search, path),
                (None, Some(beacon)) => {
                    nav.plan_to_beacon(level, agent, from, beacon, exclusions, search, path)
                }
                (None, None) => nav.plan(level, agent, from, goal, exclusions, search, path),
            };
            // One that hangs where it may not be is given the nearest cell, which can be through the floor.
            let is_behind = |start: &Waypoint| me.air().is_none() && start.up.dot(from.normal) < FAR_SIDE;
            if path.points().first().is_some_and(is_behind) || !to.demand.is_met(path.points(), me.size) {
                path.clear();
                return None;
            }
            let request = Request { nav, level, agent, from, to: goal, avoid: exclusions };
            let may_leap = agent.leap > 0.0 && me.air().is_none();
            *vault = may_leap.then(|| Vault::plan(&request, outcome, search, path)).flatten();
            let beyond = vault.as_ref().map(|vault| vault.leap.onwards);
            beyond.or((outcome == Outcome::Complete).then_some(0.0)).map(|beyond| path.length() + beyond)
        };

        while let Some(&to) = errand.guide.get(self.guided) {
            let longest = ROUNDABOUT * (from.point.distance(to.point) + agent.width);
            if leads_by(agent, to.into()).is_some_and(|length| self.guided == 0 || length < longest) {
                return Status::Moving;
            }
            self.guided += 1;
        }
        if let Some(target) = &errand.target {
            // As near to it as there is a way.
            let sighting = target.sighting();
            leads_by(agent, Destination { beacon: Some(&target.beacon), ..sighting.seen_by(me).into() });
            self.chase.planned_for = Some(sighting.beacon);
            return Status::Moving;
        }
        if let Some(radius) = errand.wander {
            let (mut easy, far) = (*agent, (SHORT_STROLL.0 * radius).min(SHORT_STROLL.1 * me.size));
            easy.stride *= if agent.max_slope.is_some() { EASY_STEP } else { 1.0 };
            easy.step = agent.step.map(|step| EASY_STEP * step);
            // It clambers only to get off a ledge, where it would meet others with no room to pass, or out of a pocket.
            let tries =
                [(&easy, far, true), (&*agent, far, true), (&*agent, far, false), (&easy, 0.0, false)];
            // Were each push off its path to change its mind, it would mill about in a crowd and never leave it.
            let keeps_goal = stroll
                .is_some_and(|goal| leads_by(if was_easy { &easy } else { agent }, goal.into()).is_some());
            let has_goal = keeps_goal
                || tries.into_iter().any(|(agent, least, wants_room)| {
                    let pick = |_| match me.air() {
                        Some(air) => {
                            pick_in_air(air, world, me, (self.home, radius), random).map(Destination::from)
                        }
                        None => {
                            let suits = |&spot: &Spot| {
                                !wants_room || agent.max_slope.is_none() || is_roomy(level, spot, me.size)
                            };
                            let wants_ease = wants_room && agent.max_slope.is_none();
                            let demand = if wants_ease { Demand::Easy } else { Demand::Nothing };
                            let spot = nav.pick(level, agent, from, radius, random.u64(..)).filter(suits);
                            spot.map(|spot| Destination { demand, ..spot.into() })
                        }
                    };
                    let goals =
                        (0..picks).filter_map(pick).filter(|to| to.point.distance(from.point) >= least);
                    goals.into_iter().any(|goal| leads_by(agent, goal).is_some())
                });
            *is_strolling = has_goal && me.air().is_none();
            return if has_goal { Status::Moving } else { Status::Blocked(Blockage::NowhereToGo) };
        }
        let Some(&point) = errand.goals.get(self.goal) else { return Status::Arrived };
        let beacon = errand.beacons.get(self.goal).map(|beacon| &**beacon);
        let to = Destination { beacon, ..point.into() };
        let mut on_foot = *agent;
        on_foot.max_slope = Some(STEEPEST);
        // A person who may climb still goes by the door, and not up its jamb, if there is one.
        let demand = if would_rather_walk { Demand::OffWalls } else { Demand::Nothing };
        let has_way = leads_by(agent, Destination { demand, ..to }).is_some()
            || (would_rather_walk
                && (leads_by(&on_foot, point.into()).is_some() || leads_by(agent, to).is_some()));
        if has_way { Status::Moving } else { Status::Blocked(no_way(me, self.goal)) }
    }
}
