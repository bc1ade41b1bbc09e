//! When a walker feels the level about it, looks ahead and makes up its mind. Most bodies do so in every step, for a stair comes at once.
//! One that [scuttles](crate::Body::scuttles) lies along ground that mostly goes on as it was, and goes by what it found a
//! moment ago.

use glam::Vec3;
use legwork_skeleton::Frame;

use super::State;
use super::steps::Plan;
use crate::Steering;
use crate::carriage::Twist;
use crate::context::Context;
use crate::forecast::Forecast;
use crate::ground::{self, Gate};

/// It feels again after so many beats at the latest, or so many leg lengths of its feet's travel...
const INTERVAL: f32 = 0.4;
pub(super) const TRAVEL: f32 = 0.11;
/// ...and round a corner by when the ground will have turned this many radians.
const TURN: f32 = 0.1;
/// Within this share of that time of its being due, it may as well feel now.
const EARLY: f32 = 0.1;
/// It feels where it will be after this share of that time, or it would come to every corner late.
const LEAD: f32 = 0.7;
/// A forecast serves the legs that lift within this many beats, as those of one group do, while the velocity that is
/// asked for stays within this share of what it was.
const FORECAST_LIFE: f32 = 0.35;
const SAME_COURSE: f32 = 0.25;
/// It looks this share of its life further ahead for them. With more, its steps would be too coarse for a corner.
const LATER: f32 = 0.3;

/// With nothing amiss it keeps to a decision for up to this many beats, while its steering stays within this share of
/// what it was.
const RESOLVE: f32 = 0.24;
const SAME_STEERING: f32 = 0.05;

/// What it decided last.
#[derive(Clone, Copy, Debug, Default)]
struct Decision {
    target: Twist,
    /// The velocity that was asked for, and the way to face if there was one.
    steering: [Vec3; 2],
    /// The seconds since then, and those for which it holds.
    age: f32,
    life: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Senses {
    decision: Decision,
    /// The seconds since it felt, and those for which that holds.
    age: f32,
    life: f32,
    /// The height that a roof allowed then, and how much lower its feet needed it.
    pub roofed: f32,
    pub sag: f32,
    /// Whether its nose or its rump may touch the level before it feels again.
    pub may_bump: bool,
    /// The last, with the velocity that was asked for.
    forecast: Option<(Forecast, Vec3)>,
    forecast_age: f32,
}

impl Senses {
    /// Whether it has felt in this step.
    pub fn is_fresh(&self) -> bool {
        self.age == 0.0
    }

    /// Runs on by `dt` seconds. Gives the movement that it still aims at, or else the seconds since it last decided.
    pub fn hold(&mut self, steering: &Steering, dt: f32) -> Result<Twist, f32> {
        let decision = &mut self.decision;
        decision.age += dt;
        let is_same = |now: Vec3, then: Vec3| {
            now.distance_squared(then) <= SAME_STEERING * SAME_STEERING * then.length_squared()
        };
        let holds = decision.age + 0.5 * dt < decision.life
            && is_same(steering.velocity, decision.steering[0])
            && is_same(steering.facing.unwrap_or_default(), decision.steering[1]);
        if holds { Ok(decision.target) } else { Err(std::mem::take(&mut decision.age)) }
    }

    /// Has it decide afresh in its next step.
    pub fn rouse(&mut self) {
        self.decision.life = 0.0;
    }

    /// Has it feel and look ahead afresh too.
    pub fn forget(&mut self) {
        *self = Self { decision: Decision { life: 0.0, ..self.decision }, ..Self::default() };
    }
}

impl State {
    /// Brings its ground and its roof up to date, `dt` seconds after the last call. `travel` is a unit vector or zero, and
    /// `onward` as in [`Steering`](crate::Steering).
    pub(super) fn sense(
        &mut self,
        context: Context,
        (travel, onward): (Vec3, Option<Vec3>),
        gate: Gate,
        dt: f32,
    ) {
        let senses = &mut self.senses;
        (senses.age, senses.forecast_age) = (senses.age + dt, senses.forecast_age + dt);
        let pace = self.twist.effort(context).max(self.speed);
        if senses.age + EARLY * context.time(INTERVAL) < senses.life
            && pace * senses.age < context.length(TRAVEL)
        {
            return;
        }
        let before = self.ground.normal;
        let ahead = self.twist.linear * (LEAD * senses.life);
        let place = Frame::new(self.carriage.position + ahead, self.carriage.rotation);
        self.ground = ground::feel(context, place, travel, gate);
        self.ground.follow(-ahead);
        senses.roofed = ground::height_under_roof(context, self.carriage, &self.ground, (travel, onward))
            .unwrap_or(context.tuning.height);
        let steady = senses.age * TURN / before.distance(self.ground.normal);
        senses.life = if context.body.scuttles() {
            steady.min(context.time(INTERVAL)).min(context.length(TRAVEL) / pace)
        } else {
            0.0
        };
        senses.age = 0.0;
    }

    /// Notes a decision, of which its legs `allowed` a share. It is kept for a moment if it is under way with nothing
    /// amiss, but not past the turn of any leg, nor the time to feel again.
    pub(super) fn resolve(&mut self, context: Context, steering: &Steering, (target, allowed): (Twist, f32)) {
        let is_at_speed = (self.speed - steering.velocity.length()).abs() < SAME_STEERING * self.speed;
        let is_easy = context.body.scuttles()
            && is_at_speed
            && allowed == 1.0
            && !self.senses.may_bump
            && !self.is_backing;
        let mut life = 0.0;
        if is_easy && self.legs.iter().all(|leg| leg.has_foothold() && !leg.strained) {
            life = self
                .clock
                .time_to_first_turn()
                .min(self.senses.life - self.senses.age)
                .min(context.time(RESOLVE));
        }
        let steering = [steering.velocity, steering.facing.unwrap_or_default()];
        self.senses.decision = Decision { target, steering, age: 0.0, life };
    }

    /// Where the body will be over the next step.
    pub(super) fn forecast(&mut self, context: Context, plan: &Plan) -> Forecast {
        let horizon = self.clock.swing_time + self.clock.stance_time;
        let Some(drive) = plan.drive else { return Forecast::coasting(self.carriage, plan.wanted, horizon) };
        if drive.speed == 0.0 && drive.facing.is_none() {
            return Forecast::still(self.carriage);
        }
        let is_steady = context.body.scuttles() && drive.asked > 0.0;
        let life = if is_steady { context.time(FORECAST_LIFE) } else { 0.0 };
        let (asked, age) = (drive.direction * drive.asked, self.senses.forecast_age);
        if let Some((forecast, then)) = &self.senses.forecast
            && age < life
            && asked.distance(*then) < SAME_COURSE * drive.asked
        {
            return forecast.resumed(age, self.carriage.position);
        }
        let forecast =
            Forecast::new(context, self.carriage, self.twist, &self.ground, drive, horizon + LATER * life);
        (self.senses.forecast, self.senses.forecast_age) = (Some((forecast, asked)), 0.0);
        forecast
    }
}
