//! How the body moves over the ground, before its legs have their say.

use glam::{Quat, Vec3};
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use crate::Fence;
use crate::context::Context;
use crate::ground::{self, Gate, Ground};
use crate::math::{closing, small_turn};

/// The greatest change of wanted speed, in g.
pub(crate) const ACCELERATION: f32 = 0.35;
/// The travel over which the body takes up a change of slope or height, in leg lengths.
const SETTLING_TRAVEL: f32 = 0.16;
/// The fastest tilt and turn, in radians a beat: about 115 and 130 degrees a second for a 1 m leg.
const FASTEST_TILT: f32 = 0.64;
const FASTEST_TURN: f32 = 0.72;
/// The time in which a change of heading is taken up, in beats.
const TURN_LAG: f32 = 0.8;
/// The time in which the body takes up a new velocity, in beats.
const INERTIA: f32 = 0.22;
/// The tightest circle that a long body walks, as a radius in leg lengths.
const TIGHTEST_BEND: f32 = 1.1;
/// The number of steps in a forecast.
const FORECAST_STEPS: usize = 5;

/// A velocity and a rate of turn, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Twist {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Twist {
    pub fn scaled(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }

    /// Follows `target` with the body's inertia.
    pub fn eased(self, context: Context, target: Self, dt: f32) -> Self {
        let share = closing(dt, context.time(INERTIA));
        let carried = self.linear + self.angular.cross(self.linear) * dt;
        Self { linear: carried.lerp(target.linear, share), angular: self.angular.lerp(target.angular, share) }
    }

    /// As much of it as takes a body at `frame` over none of the `fences`.
    pub fn within(self, context: Context, frame: Frame, fences: &[Fence]) -> Self {
        let (up, arm) = (frame.rotation * Vec3::Y, context.body.foot_radius.max(context.length(0.5)));
        let wanted = self.angular.dot(up);
        let (linear, turn) = Fence::hold(fences, (frame.position, up, arm), (self.linear, wanted));
        Self { linear, angular: self.angular + up * (turn - wanted) }
    }

    /// Where it takes `frame` in `dt`.
    pub fn moved(self, frame: Frame, dt: f32) -> Frame {
        Frame::new(
            frame.position + self.linear * dt,
            (small_turn(self.angular * dt) * frame.rotation).normalize(),
        )
    }

    /// The usual speed of the ground past the feet.
    pub fn effort(self, context: Context) -> f32 {
        (self.linear.length_squared()
            + self.angular.length_squared() * context.body.foot_radius * context.body.foot_radius)
            .sqrt()
    }
}

/// Steering, made smooth and laid on the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    /// A unit vector, or zero.
    pub direction: Vec3,
    pub speed: f32,
    /// The speed that it is working up to.
    pub asked: f32,
    pub facing: Option<Vec3>,
    pub remaining: f32,
    /// The height to ride at.
    pub height: f32,
    pub gate: Gate,
}

/// The movement that the body would like to make from `frame`.
pub(crate) fn intent(context: Context, frame: Frame, ground: &Ground, drive: &Drive, dt: f32) -> Twist {
    let body = context.body;
    let (up, forward) = (frame.rotation * Vec3::Y, frame.rotation * Vec3::Z);
    let along = drive.direction.reject_from_normalized(ground.normal).normalize_or_zero();
    let tilt = up.cross(wanted_up(context, ground.normal, forward));

    let facing = drive.facing.filter(|_| !body.trunk.bends()).unwrap_or(along).reject_from_normalized(up);
    let off_course = if facing.length() > 0.05 {
        libm::atan2f(forward.cross(facing).dot(up), forward.dot(facing))
    } else {
        0.0
    };
    // Feet turning on the spot move no faster than they would walking.
    let pace =
        drive.speed.max(if drive.facing.is_some() { context.length(0.25) / context.time(1.0) } else { 0.0 });
    let fastest_turn = (FASTEST_TURN / context.time(1.0)).min(1.1 * pace / body.foot_radius);

    let mut speed = drive.speed * (1.0 - 0.8 * ramp(0.08, 0.6, tilt.length()));
    let mut turn = (off_course / context.time(TURN_LAG).max(dt)).clamp(-fastest_turn, fastest_turn);
    let mut direction = along;
    if body.trunk.bends() {
        direction = forward.reject_from_normalized(ground.normal).normalize_or_zero();
        speed *= 1.0 - 0.3 * ramp(0.4, 1.2, off_course.abs());
        turn = turn.clamp(-speed / context.length(TIGHTEST_BEND), speed / context.length(TIGHTEST_BEND));
    } else if drive.facing.is_none() {
        speed *= ramp(1.7, 0.25, off_course.abs());
    }

    // Settling keeps pace with travel, so that a body at rest is still whatever it stands on.
    let rate = (pace / context.length(SETTLING_TRAVEL)).min(4.0 / context.time(1.0)).min(0.7 / dt);
    let height = drive.height * context.plumb(ground.normal).dot(ground.normal);
    let rise = ground.distance.map_or(0.0, |distance| (height - distance) * rate);
    let mut linear = direction * speed + ground.normal * rise.clamp(-0.6 * pace, 0.6 * pace);
    if let Some((away, distance)) = ground.obstacle {
        let room = distance
            - if away.dot(up) < -0.5 { body.back.min(context.length(0.2)) } else { context.length(0.35) };
        linear += away * (-linear.dot(away) - room * rate).max(0.0).min(pace * 1.5);
    }
    Twist { linear, angular: up * turn + (tilt * rate).clamp_length_max(FASTEST_TILT / context.time(1.0)) }
}

/// A sprawled body lies along the ground. An upright one pitches with it but does not roll, and one
/// on two legs does neither.
fn wanted_up(context: Context, normal: Vec3, forward: Vec3) -> Vec3 {
    let plumb = context.plumb(normal);
    let level = forward.reject_from_normalized(plumb).normalize_or_zero();
    let pitch = if context.body.legs.len() > 2 { 0.85 } else { 0.0 };
    (plumb * normal.dot(plumb) + level * (normal.dot(level) * pitch)).normalize_or(normal)
}

/// Where the body will be over the next step or so, if its steering holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    frames: [Frame; FORECAST_STEPS + 1],
    travel: [f32; FORECAST_STEPS + 1],
    step: f32,
}

impl Forecast {
    /// A body that stays where it is.
    pub fn still(frame: Frame) -> Self {
        Self { frames: [frame; FORECAST_STEPS + 1], travel: [0.0; FORECAST_STEPS + 1], step: 1.0 }
    }

    /// A body that keeps its velocity, whatever the ground does.
    pub fn coasting(frame: Frame, twist: Twist, horizon: f32) -> Self {
        let mut forecast = Self { step: horizon / FORECAST_STEPS as f32, ..Self::still(frame) };
        for index in 1..=FORECAST_STEPS {
            forecast.frames[index] = twist.moved(forecast.frames[index - 1], forecast.step);
            forecast.travel[index] = twist.linear.length() * forecast.step * index as f32;
        }
        forecast
    }

    /// Runs the body's own rules ahead for `horizon` seconds.
    pub fn new(
        context: Context,
        frame: Frame,
        mut twist: Twist,
        ground: &Ground,
        mut drive: Drive,
        horizon: f32,
    ) -> Self {
        let mut forecast = Self { step: horizon / FORECAST_STEPS as f32, ..Self::still(frame) };
        let mut ground = *ground;
        for index in 1..=FORECAST_STEPS {
            let last = forecast.frames[index - 1];
            if index > 1 {
                let before = ground.normal;
                ground = ground::feel(context, last, drive.direction, drive.gate);
                let carried = Quat::from_rotation_arc(before, ground.normal);
                drive.direction = carried * drive.direction;
                drive.facing = drive.facing.map(|facing| carried * facing);
            }
            let gain =
                ACCELERATION * context.length(1.0) / context.time(1.0) * forecast.step / context.time(1.0);
            drive.speed += (drive.asked - drive.speed).clamp(0.0, gain);
            drive.speed =
                drive.speed.min((drive.remaining - forecast.travel[index - 1]).max(0.0) / forecast.step);
            twist = twist.eased(
                context,
                intent(context, last, &ground, &drive, forecast.step),
                2.0 * forecast.step,
            );
            // A coarse step must not jump through what a fine one would have felt in time.
            let room = ground.distance.map_or(f32::MAX, |distance| 2.0 * distance);
            twist.linear = twist.linear.clamp_length_max(room / forecast.step);
            forecast.frames[index] = twist.moved(last, forecast.step);
            forecast.travel[index] = forecast.travel[index - 1] + twist.linear.length() * forecast.step;
        }
        forecast
    }

    /// The frame after `time`, and the distance travelled by then.
    pub fn at(&self, time: f32) -> (Frame, f32) {
        let place = (time / self.step).clamp(0.0, FORECAST_STEPS as f32);
        let index = (place as usize).min(FORECAST_STEPS - 1);
        let share = place - index as f32;
        let travel = self.travel[index] + (self.travel[index + 1] - self.travel[index]) * share;
        (self.frames[index].lerp(self.frames[index + 1], share), travel)
    }
}
