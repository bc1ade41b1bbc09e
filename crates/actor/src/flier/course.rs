//! Where a flier is along its flight, how fast it goes, and when it plans further.

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use glam::Vec3;
use legwork_nav::{Airspace, Flight, Outcome};
use legwork_surface::Level;

use crate::{Blockage, Errand, Scratch, Status};

/// The share of its acceleration that changes speed. Turning gets the rest, so both at once stay in bounds.
const THRUST: f32 = 0.5;
const TURNING: f32 = FRAC_1_SQRT_2;
/// The goals planned in one step at most, however near each other they lie.
const MOST_GOALS: usize = 8;
/// The places a wanderer chooses its next goal from.
const CHOICES: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Course {
    pub errand: Errand,
    pub flight: Flight,
    pub position: Vec3,
    /// Of unit length, along the flight.
    pub heading: Vec3,
    pub speed: f32,
    pub status: Status,
    air: Arc<Airspace>,
    /// The most, in metres a second squared.
    acceleration: f32,
    home: Vec3,
    random: fastrand::Rng,
    /// The next goal to plan for, among the errand's.
    goal: usize,
    /// Once there is nothing more to plan, the status that it will have at the end of the flight.
    ending: Option<Status>,
    /// The distance along the flight's first stretch.
    flown: f32,
}

impl Course {
    pub fn new(
        air: Arc<Airspace>,
        errand: Errand,
        home: Vec3,
        acceleration: f32,
        random: fastrand::Rng,
    ) -> Self {
        Self {
            ending: errand.needs_a_gait().then_some(Status::Blocked(Blockage::Unsuited)),
            errand,
            flight: Flight::starting_at(home),
            position: home,
            heading: Vec3::Z,
            speed: 0.0,
            status: Status::Moving,
            air,
            acceleration,
            home,
            random,
            goal: 0,
            flown: 0.0,
        }
    }

    /// Plans further goals before it would have to brake for want of them.
    pub fn plan_ahead(&mut self, level: &Level, dt: f32, scratch: &mut Scratch) {
        let speed = self.speed + self.acceleration * dt;
        let needed = speed * (speed / (2.0 * THRUST * self.acceleration) + dt) + self.air.clearance();
        for _ in 0..MOST_GOALS {
            if self.ending.is_some() || self.flight.firm_length() - self.flown > needed {
                break;
            }
            self.ending = self.plan_next(level, scratch).err();
        }
        self.take_place();
    }

    fn plan_next(&mut self, level: &Level, scratch: &mut Scratch) -> Result<(), Status> {
        let (goal, blockage) = match self.errand.wander {
            Some(radius) => (self.choose(level, radius), Blockage::NowhereToGo),
            None => (
                Some(*self.errand.goals.get(self.goal).ok_or(Status::Arrived)?),
                Blockage::NoAirway(self.goal),
            ),
        };
        self.goal = self.goal.saturating_add(1);
        let outcome = goal.map(|goal| self.air.extend(level, &mut self.flight, goal, &mut scratch.search));
        if outcome == Some(Outcome::Complete) { Ok(()) } else { Err(Status::Blocked(blockage)) }
    }

    /// A wanderer likes goals that are far off and ahead, which make for sweeping turns.
    fn choose(&mut self, level: &Level, radius: f32) -> Option<Vec3> {
        let heading = self.flight.stretches().last().map_or(Vec3::ZERO, |last| last.at(0.0).1);
        let appeal = |goal: &Vec3| {
            let way = *goal - self.flight.end();
            way.length() + way.dot(heading)
        };
        let goals = (0..CHOICES).filter_map(|_| self.air.pick(level, self.home, radius, self.random.u64(..)));
        goals.max_by(|a, b| appeal(a).total_cmp(&appeal(b)))
    }

    /// Moves on at up to `throttle` times the errand's speed.
    pub fn advance(&mut self, throttle: f32, dt: f32) {
        let change = THRUST * self.acceleration * dt;
        let wanted = (throttle * self.errand.speed).clamp(self.speed - change, self.speed + change);
        let end = if self.ending.is_some() { self.flight.length() } else { self.flight.firm_length() };
        let left = (end - self.flown).max(0.0);
        self.speed = self.safe_speed(wanted, left, dt);
        if self.speed * dt >= left {
            (self.flown, self.speed) = (end.max(self.flown), 0.0);
            self.status = self.ending.unwrap_or(Status::Moving);
        } else {
            self.flown += self.speed * dt;
        }
        while self.flight.stretches().first().is_some_and(|first| first.length() <= self.flown)
            && let Some(length) = self.flight.drop_first()
        {
            self.flown -= length;
        }
        self.take_place();
    }

    /// The most, up to `wanted`, that lets it slow in time for every turn and for the end.
    fn safe_speed(&self, wanted: f32, left: f32, dt: f32) -> f32 {
        let (braking, mut distance) = (THRUST * self.acceleration, -self.flown);
        let change = braking * dt;
        // Braking starts after this step's travel. A creep carries it through a turn of no radius.
        let approach = |limit: f32, distance: f32| {
            let speed = (change * change + limit * limit + 2.0 * braking * distance.max(0.0)).sqrt() - change;
            speed.max(limit).max(0.5 * change)
        };
        let mut speed = wanted.min(approach(0.0, left));
        for stretch in self.flight.stretches() {
            speed = speed.min(approach((TURNING * self.acceleration * stretch.radius()).sqrt(), distance));
            distance += stretch.length();
        }
        speed
    }

    fn take_place(&mut self) {
        match self.flight.stretches().first() {
            Some(stretch) => (self.position, self.heading) = stretch.at(self.flown),
            None => self.status = self.ending.unwrap_or(Status::Moving),
        }
    }
}
