//! A player on an errand.

mod company;

use std::sync::Arc;

use glam::{Quat, Vec3};
use legwork_crowd::Follower;
use legwork_gait::Steering;
use legwork_nav::{Agent, Outcome, Path, Spot, Waypoint};
use legwork_skeleton::Frame;

use company::Company;

use crate::{Blockage, Errand, NowhereToStand, Player, Routine, Scratch, Status, World};

/// In radians: the steepest ground that clips are walked on, for the body stays upright.
const STEEPEST: f32 = std::f32::consts::FRAC_PI_4;
/// How far along the path it heads for: in leg lengths, or in seconds of travel if that is more.
const LOOK_AHEAD: (f32, f32) = (0.7, 0.5);
/// How near counts as there, in leg lengths: for a goal on the way, and for the last.
const PASSING: f32 = 0.6;
const ARRIVED: f32 = 0.04;

/// A [`Player`] that finds its own way, with its clips' stride matched to its speed and its feet on
/// slopes and stairs. It stays upright, and so off walls, and faces the way its clips go.
#[derive(Clone, Debug)]
pub struct Traveller {
    player: Player,
    errand: Errand,
    agent: Agent,
    random: fastrand::Rng,
    /// The goal it is going to, among the errand's.
    goal: usize,
    path: Path,
    follower: Follower,
    status: Status,
    company: Company,
}

impl Traveller {
    /// As [`Actor::agent`](crate::Actor::agent), for a routine's body.
    pub fn agent(routine: &Routine, errand: &Errand) -> Agent {
        let size = routine.mix.solver().rig().leg_length().unwrap_or(1.0);
        let mut agent = Agent::for_leg_length(size);
        (agent.least, agent.preferred, agent.width) = (0.4 * size, 0.6 * size, 0.6 * size);
        agent.max_slope = Some(errand.max_slope.map_or(STEEPEST, |slope| slope.min(STEEPEST)));
        agent
    }

    /// Stands it at `spot`, facing the way it will set off. The seed decides where it wanders, and
    /// `phase` is as for a [`Player`]. It gets nowhere unless its mix [walks](legwork_motion::Mix::walks).
    ///
    /// # Errors
    /// If the spot is not finite.
    pub fn new(
        routine: Arc<Routine>,
        errand: Errand,
        spot: Spot,
        seed: u64,
        phase: f64,
        world: &World,
        scratch: &mut Scratch,
    ) -> Result<Self, NowhereToStand> {
        if !spot.point.is_finite() {
            return Err(NowhereToStand);
        }
        let (agent, random) = (Self::agent(&routine, &errand), fastrand::Rng::with_seed(seed));
        let player = Player::unposed(routine, Frame::new(spot.point, Quat::IDENTITY), phase);
        let (path, follower, status) = (Path::default(), Follower::default(), Status::Moving);
        let company = Company::new(&player, seed);
        let mut traveller = Self { company, player, errand, agent, random, goal: 0, path, follower, status };
        traveller.set_speed(traveller.errand.speed);
        traveller.plan(world, scratch);
        let way = traveller.steer(world, scratch).velocity;
        traveller.player.set_root(Frame::new(spot.point, Quat::from_rotation_y(libm::atan2f(way.x, way.z))));
        traveller.player.steer(world.level, &Steering::default(), 0.0, scratch);
        Ok(traveller)
    }

    /// Runs on by `dt` seconds.
    pub fn step(&mut self, world: &World, dt: f32, scratch: &mut Scratch) {
        let steering = self.steer(world, scratch);
        self.player.steer(world.level, &steering, dt, scratch);
    }

    /// Changes the speed of its errand, in metres a second.
    pub fn set_speed(&mut self, speed: f32) {
        self.errand.set_speed(speed);
    }

    /// Sends it on another errand from where it is.
    pub fn send(&mut self, errand: Errand, world: &World, scratch: &mut Scratch) {
        (self.agent, self.errand, self.goal) = (Self::agent(self.player.routine(), &errand), errand, 0);
        self.set_speed(self.errand.speed);
        self.plan(world, scratch);
    }

    /// Stands it on the nearest ground to `point`, from where it goes on with its errand.
    pub fn teleport(
        &mut self,
        world: &World,
        point: Vec3,
        heading: Vec3,
        scratch: &mut Scratch,
    ) -> Result<(), NowhereToStand> {
        let spot = world.nav.snap(world.level, &self.agent, point).ok_or(NowhereToStand)?;
        let heading = if heading.is_finite() { heading } else { self.player.root().rotation * Vec3::Z };
        self.player
            .teleport(Frame::new(spot.point, Quat::from_rotation_y(libm::atan2f(heading.x, heading.z))));
        self.plan(world, scratch);
        Ok(())
    }

    /// Its root, posture and feet.
    pub fn player(&self) -> &Player {
        &self.player
    }

    /// To change its weights and its limbs' goals.
    pub fn player_mut(&mut self) -> &mut Player {
        &mut self.player
    }

    /// How its errand is going.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The way to the goal that it is going to, or went to last.
    pub fn path(&self) -> &[Waypoint] {
        self.path.points()
    }

    fn plan(&mut self, world: &World, scratch: &mut Scratch) {
        self.follower = Follower::default();
        // The root rides a little under the treads of a stair, where the nearest face may be any.
        let (root, rise) = (self.player.root().position, Vec3::Y * self.agent.preferred);
        let floor = legwork_surface::Surface::cast(world.level, root + rise, root - rise);
        let from = Spot::new(floor.map_or(root, |hit| hit.point), Vec3::Y);
        let Self { agent, path, random, .. } = self;
        let mut leads_to = |goal: legwork_nav::Location| {
            world.nav.plan(world.level, agent, from, goal, &[], &mut scratch.search, path)
                == Outcome::Complete
        };
        self.status = if self.errand.needs_a_gait() {
            Status::Blocked(Blockage::Unsuited)
        } else if let Some(radius) = self.errand.wander {
            world.wander(agent, from, radius, random, |goal| leads_to(goal.into()))
        } else {
            match self.errand.goals.get(self.goal) {
                Some(&goal) if leads_to(goal.into()) => Status::Moving,
                Some(_) => Status::Blocked(Blockage::NoWay(self.goal)),
                None => Status::Arrived,
            }
        };
        if self.status != Status::Moving {
            self.path.clear();
        }
    }

    fn steer(&mut self, world: &World, scratch: &mut Scratch) -> Steering {
        let (size, position) = (self.player.leg_length(), self.player.root().position);
        let look_ahead = (LOOK_AHEAD.0 * size).max(LOOK_AHEAD.1 * self.player.speed());
        let ground = |point: &Waypoint| point.position.with_y(point.surface.y);
        let aim = self.follower.aim(self.path.points(), ground, position, look_ahead);
        let Some(aim) = aim.filter(|_| self.status == Status::Moving) else { return Steering::default() };
        let way = (aim.target - position).with_y(0.0);
        let mut steering = Steering::along(way.normalize_or_zero() * self.errand.speed);
        if self.errand.wander.is_some() || self.goal + 1 < self.errand.goals.len() {
            if aim.remaining < PASSING * size && self.company.may_search() {
                self.goal = self.goal.saturating_add(1);
                self.plan(world, scratch);
            }
            return steering;
        }
        let left = if aim.remaining < look_ahead { way.length() } else { aim.remaining };
        // Having passed it, a few hairs to one side, is no reason to turn round.
        if left < ARRIVED * size || (aim.remaining == 0.0 && left < 5.0 * ARRIVED * size) {
            self.status = Status::Arrived;
            return Steering::default();
        }
        steering.remaining = Some(left);
        steering
    }
}
