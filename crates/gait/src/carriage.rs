//! How the body moves over the ground, before its legs have their say.

use std::f32::consts::TAU;

use glam::Vec3;
use legwork_ik::lanes::atan2;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use crate::Fence;
use crate::context::Context;
use crate::ground::{Gate, Ground};
use crate::math::{closing, rough_turn};

/// The hardest sideways acceleration of an upright body in a bend, in g: about what feet can grip.
const CORNERING: f32 = 0.7;
/// In radians off its course: a body keeps its speed within the second, and turns on the spot beyond the first.
const PIVOT: (f32, f32) = (1.7, 0.25);
/// Beyond this many radians off its course it may turn either way.
const ABOUT_TURN: f32 = 2.6;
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
        if fences.is_empty() {
            return self;
        }
        let (up, arm) = (frame.up(), context.body.foot_radius.max(context.length(0.5)));
        let wanted = self.angular.dot(up);
        let (linear, turn) = Fence::hold(fences, (frame.position, up, arm), (self.linear, wanted));
        Self { linear, angular: self.angular + up * (turn - wanted) }
    }

    /// Where it takes `frame` in `dt`.
    pub fn moved(self, frame: Frame, dt: f32) -> Frame {
        Frame::new(
            frame.position + self.linear * dt,
            (rough_turn(self.angular * dt) * frame.rotation).normalize(),
        )
    }

    /// Where a point that stands still, so far `apart` from a body, seems to be after that has moved for `dt`.
    pub fn unmoved(self, apart: Vec3, dt: f32) -> Vec3 {
        let (apart, half) = (apart - self.linear * dt, rough_turn(self.angular * -dt).xyz());
        let across = half.cross(apart);
        apart + (across + half.cross(across)) * (2.0 / (1.0 + half.length_squared()))
    }

    /// The usual speed of the ground past the feet.
    pub fn effort(self, context: Context) -> f32 {
        (self.linear.length_squared()
            + self.angular.length_squared() * context.body.foot_radius * context.body.foot_radius)
            .sqrt()
    }

    /// The speed that the feet step for.
    pub fn stepping(self, context: Context) -> f32 {
        let turning = context.length(context.body.limits.turning_radius);
        self.effort(context).max(self.angular.length() * turning)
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
    /// In g: the braking that it can count on from here to a stand.
    pub braking: f32,
    pub facing: Option<Vec3>,
    pub remaining: f32,
    /// The height to ride at.
    pub height: f32,
    pub gate: Gate,
    /// The velocity that an upright body has gathered, in its own space. It cannot shed this at once.
    pub momentum: Vec3,
    /// The way that it turns about, if that is all one: 1 to the left, -1 to the right, or 0 for the shorter.
    pub easy_turn: f32,
    /// Whether a long body is going backwards. Its lead then moves as a short one would.
    pub is_backing: bool,
}

impl Drive {
    /// The speed after `dt` of working towards the one that is asked. `braking` is in g.
    pub fn speed_after(context: Context, (speed, braking): (f32, f32), asked: f32, dt: f32) -> f32 {
        let change = context.acceleration(1.0) * dt;
        asked.clamp(speed - braking * change, speed + context.cycle().acceleration * change).max(0.0)
    }
}

/// The movement that the body would like to make from `frame`. It brings the drive's momentum up to date.
pub(crate) fn intent(context: Context, frame: Frame, ground: &Ground, drive: &mut Drive, dt: f32) -> Twist {
    let body = context.body;
    let (up, forward) = (frame.up(), frame.forward());
    let along = drive.direction.reject_from_normalized(ground.normal).normalize_or_zero();
    let tilt = up.cross(wanted_up(context, ground.normal, forward));

    let leads = body.trunk.bends() && !drive.is_backing;
    let facing = drive.facing.filter(|_| !leads).unwrap_or(along).reject_from_normalized(up);
    let off_course =
        if facing.length() > 0.05 { atan2(forward.cross(facing).dot(up), forward.dot(facing)) } else { 0.0 };
    let is_about_turn = off_course.abs() > ABOUT_TURN && off_course * drive.easy_turn < 0.0;
    let off_course = if is_about_turn { off_course + TAU * drive.easy_turn } else { off_course };
    // Feet turning on the spot move no faster than they would walking.
    let pace =
        drive.speed.max(if drive.facing.is_some() { context.length(0.25) / context.time(1.0) } else { 0.0 });
    let fastest_turn = (FASTEST_TURN / context.time(1.0)).min(1.1 * pace / body.foot_radius);

    let care = 1.0 - 0.8 * ramp(0.08, 0.6, tilt.length());
    let mut speed = drive.speed;
    let mut turn = (off_course / context.time(TURN_LAG).max(dt)).clamp(-fastest_turn, fastest_turn);
    let mut direction = along;
    if leads {
        direction = forward.reject_from_normalized(ground.normal).normalize_or_zero();
        speed *= 1.0 - 0.3 * ramp(0.4, 1.2, off_course.abs());
        let tightest = speed * care / context.length(TIGHTEST_BEND);
        turn = turn.clamp(-tightest, tightest);
    } else if drive.facing.is_none() {
        speed *= ramp(PIVOT.0, PIVOT.1, (off_course - 0.5 * turn * dt).abs());
    }
    if body.is_upright() && !body.trunk.bends() {
        // It runs on while it brakes for a sharp turn, and the faster it goes the wider it turns.
        let wanted = (frame.rotation.conjugate() * direction).with_y(0.0).normalize_or_zero() * speed;
        let change =
            context.cycle().braking.max(context.cycle().acceleration) * context.acceleration(1.0) * dt;
        drive.momentum = drive.momentum.move_towards(wanted, change).clamp_length_max(drive.speed);
        let going = frame.rotation * drive.momentum;
        // Laid on the ground from above, so that a slope does not bend its way.
        direction =
            (going - up * (going.dot(ground.normal) / up.dot(ground.normal).max(0.3))).normalize_or_zero();
        speed = drive.momentum.length();
        let widest = context.acceleration(CORNERING) / speed.max(f32::MIN_POSITIVE);
        turn = turn.clamp(-widest, widest);
    }

    // Settling keeps pace with travel, so that a body at rest is still whatever it stands on.
    let rate = (pace / context.length(SETTLING_TRAVEL)).min(4.0 / context.time(1.0)).min(0.7 / dt);
    let height = drive.height * context.plumb(ground.normal).dot(ground.normal);
    let rise = ground.distance.map_or(0.0, |distance| (height - distance) * rate);
    let mut linear = direction * (speed * care) + ground.normal * rise.clamp(-0.6 * pace, 0.6 * pace);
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
    if plumb == normal {
        return normal;
    }
    let level = forward.reject_from_normalized(plumb).normalize_or_zero();
    let pitch = context.body.limits.pitch;
    (plumb * normal.dot(plumb) + level * (normal.dot(level) * pitch)).normalize_or(normal)
}
