//! What the legs' range asks of the clock and of the body.

use glam::Vec3;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use super::State;
use super::bumpers::Bump;
use crate::body::LegShape;
use crate::carriage::Twist;
use crate::context::Context;
use crate::leg::{Leg, Phase};
use crate::math::closing;

/// The time in which the body gives way to a crowded or overstretched leg, in beats.
const GIVE_LAG: f32 = 0.35;
/// The share of its easy reach beyond which a leg pulls the body after it.
const TAUT: f32 = 0.97;
/// One that is about to land will not be, if it is not yet this share of that.
const LANDING: f32 = 0.85;
/// The body starts to brake when a foot has this much range left, in leg lengths.
const BRAKING_TRAVEL: f32 = 0.08;
/// The share of its speed that the body gives up while a leg is nearly touching something.
const CARE: f32 = 0.5;
/// The time in which a body that has stopped straightens its legs, in beats, and the rise that is not worth it, in leg lengths.
const RISING_LAG: f32 = 1.0;
const STRAIGHT_ENOUGH: f32 = 0.001;
/// How far ahead of the body a foot that steps down lands, in leg lengths.
const STEP_AHEAD: f32 = 0.3;
/// The share of its standing height that it keeps over its feet meanwhile.
const SQUAT: f32 = 0.4;
/// The time beyond which the bob of the moment says nothing of the body's height, in beats.
const SETTLED: f32 = 0.5;
/// The share of what is left of a stance from which its end is judged.
const LATE_STANCE: f32 = 0.65;
/// As a turn brings two feet between these distances of crossing, in leg lengths, it slows to this share.
const CROSSING: (f32, f32) = (0.14, 0.04);
const CROSSED_TURN: f32 = 0.1;
/// A body that turns faster than this, in radians a beat, has begun its turn.
const TURNING: f32 = 0.03;

impl State {
    /// The share of the next `time` seconds of `wanted` for which a planted foot stays in its range.
    fn lasts(&self, context: Context, leg: usize, wanted: Twist, time: f32) -> f32 {
        let (shape, foot) = (&context.body.legs[leg], self.legs[leg].foothold.foot);
        let segment = self.segments[shape.segment];
        let room_after = |time: f32| {
            if context.body.scuttles() && shape.segment == 0 {
                // A pointed foot is quicker to move back than its body is to move on.
                let apart = wanted.unmoved(foot.position - segment.position, time);
                return shape.room_along(context, segment.rotation.conjugate() * apart - shape.hip);
            }
            let mut ahead = if shape.segment == 0 {
                wanted.moved(segment, time)
            } else {
                let way = if self.is_backing { Vec3::NEG_Z } else { Vec3::Z };
                Frame::new(segment.transform_point(way * (wanted.linear.length() * time)), segment.rotation)
            };
            if context.body.is_upright() {
                // By then it will have come down off its vault or up out of its bounce, and found its height.
                let normal = self.ground.normal;
                let passing =
                    ahead.up() * self.sway.offset().position.y + normal * (wanted.linear.dot(normal) * time);
                ahead.position -= passing * ramp(0.0, context.time(SETTLED), time);
            }
            shape.room(context, ahead, foot)
        };
        let is_in_range = |room: &[f32]| room.iter().all(|&room| room >= 0.0);
        let later = room_after(time);
        if is_in_range(&later) {
            return 1.0;
        }
        // An upright leg gains room as the body comes over it, so only the end of its stance says when it runs out.
        let late = context
            .body
            .is_upright()
            .then(|| room_after(LATE_STANCE * time))
            .filter(|room| is_in_range(room));
        let (from, sooner) =
            late.map_or_else(|| (0.0, shape.room(context, segment, foot)), |room| (LATE_STANCE, room));
        let closing = sooner.into_iter().zip(later).filter(|&(now, then)| then < now.min(0.0));
        from + (1.0 - from) * closing.map(|(now, then)| now.max(0.0) / (now - then)).fold(1.0, f32::min)
    }

    /// The time within which a foot counts as about to run out of range.
    fn soon(context: Context, wanted: Twist, dt: f32) -> f32 {
        (context.length(BRAKING_TRAVEL) / wanted.effort(context).max(f32::MIN_POSITIVE))
            .min(context.time(0.3))
            .max(dt)
    }

    /// Marks the legs that are about to run out of range, and hurries the clock for any that would
    /// before their turn. It is so many seconds `since` it last did.
    pub(super) fn keep_time(&mut self, context: Context, wanted: Twist, [since, dt]: [f32; 2]) {
        let soon = Self::soon(context, wanted, since + 0.5 * dt);
        let mut hurry: f32 = 1.0;
        for leg in 0..self.legs.len() {
            // One that had room to spare until its turn a moment ago has it still, unless it is being kept waiting.
            let is_doubted = || self.senses.is_fresh() || self.legs[leg].is_tight || self.clock.is_due(leg);
            if self.legs[leg].is_planted() && is_doubted() {
                let time = self.clock.time_to_turn(leg) + soon;
                let left = time * self.lasts(context, leg, wanted, time);
                self.legs[leg].is_tight = left < time;
                hurry = hurry.max((time - soon) / (left - soon).max(dt));
                self.legs[leg].strained |= left < 1.3 * soon && self.lasts(context, leg, wanted, soon) < 1.0;
                if self.legs.len() == 2 && left < time && self.clock.fewest_down(2) > 0 {
                    // A walker has only one other leg to catch itself with, so that makes haste.
                    self.legs[1 - leg].land_within(context, left - soon, dt);
                }
            }
        }
        self.clock.hurry(hurry, closing(since, context.time(0.25)));
    }

    /// Whether most of its legs have nowhere to step.
    pub(super) fn is_stranded(&self) -> bool {
        2 * self.legs.iter().filter(|leg| leg.found_nothing).count() > self.legs.len()
    }

    /// The share of `wanted` that the legs allow: none goes out of range, the body slows while one is
    /// hard up against something, and it stops once most have nowhere to step.
    pub(super) fn allowance(&self, context: Context, wanted: Twist) -> f32 {
        if self.is_stranded() {
            return 0.0;
        }
        let allows = |(index, leg): (usize, &Leg)| {
            let care = 1.0 - CARE * ramp(0.45, 0.8, leg.now.crowding.depth);
            if leg.is_planted() && leg.strained {
                care.min(self.lasts(context, index, wanted, Self::soon(context, wanted, 0.0)))
            } else {
                care
            }
        };
        let is_troubled = |(_, leg): &(usize, &Leg)| leg.strained || leg.now.crowding.depth > 0.0;
        self.legs.iter().enumerate().filter(is_troubled).map(allows).fold(1.0, f32::min)
    }

    /// From a biped's right foothold to its left, in body space.
    fn straddle(&self, context: Context) -> Option<Vec3> {
        let [one, other] = &self.legs[..] else { return None };
        let across =
            (one.foothold.foot.position - other.foothold.foot.position) * context.body.legs[0].hip.x.signum();
        (one.has_foothold() && other.has_foothold()).then(|| self.carriage.rotation.conjugate() * across)
    }

    /// The way that a biped would rather turn about: 1 to the left and -1 to the right. It goes on as it has begun,
    /// and begins by turning from its front foot, which opens its legs.
    pub(super) fn easy_turn(&self, context: Context) -> f32 {
        let turning = self.twist.angular.dot(self.carriage.up()) * context.time(1.0);
        self.straddle(context)
            .map_or(0.0, |across| if turning.abs() > TURNING { turning } else { -across.z }.signum())
    }

    /// `wanted`, with a biped's turn put off while that would cross its legs.
    pub(super) fn uncrossed(&self, context: Context, wanted: Twist) -> Twist {
        let up = self.carriage.up();
        let turn = wanted.angular.dot(up);
        let Some(across) = self.straddle(context).filter(|across| across.z * turn > 0.0) else {
            return wanted;
        };
        // What will be left of the gap in a moment.
        let gap = (across.x - across.z * turn * context.time(SETTLED)) / context.body.size;
        let slowing = (1.0 - CROSSED_TURN)
            * ramp(CROSSING.0, CROSSING.1, gap)
            * ramp(TURNING, 8.0 * TURNING, turn.abs() * context.time(1.0));
        Twist { angular: wanted.angular - up * (turn * slowing * (1.0 - self.clock.running())), ..wanted }
    }

    /// The velocity with which an upright body that has stopped rises out of its stride to `height`.
    pub(super) fn straightening(&self, context: Context, height: f32) -> Vec3 {
        if !context.body.is_upright() {
            return Vec3::ZERO;
        }
        // Measured from the feet, since the ground that it feels may be a post beside it.
        let slack = |(leg, shape): (&Leg, &LegShape)| {
            let (segment, foot) = (self.segments[shape.segment], leg.foothold.foot);
            shape.room(context, segment, foot)[0]
                .min(height + segment.inverse_transform_point(foot.position).y)
        };
        let standing = self.legs.iter().zip(&context.body.legs).filter(|(leg, _)| leg.has_foothold());
        let rise =
            standing.map(slack).reduce(f32::min).filter(|&rise| rise > context.length(STRAIGHT_ENOUGH));
        self.carriage.up() * (rise.unwrap_or(0.0) / context.time(RISING_LAG))
    }

    /// The velocity with which an upright body sinks while a foot finds nothing. The edge of a stair beside it
    /// may be holding it at `height`, with the floor under it out of reach.
    pub(super) fn sinking(&self, context: Context, height: f32) -> Vec3 {
        let is_stalled = self.stalled > context.time(1.5);
        let gropes = |leg: &Leg| leg.found_nothing && (leg.phase == Phase::Held || is_stalled);
        if !(context.body.is_upright() && self.legs.iter().any(gropes)) {
            return Vec3::ZERO;
        }
        let (centre, down) = (self.carriage.position, self.carriage.rotation * Vec3::NEG_Y);
        let floor = |from: Vec3| context.surface.cast(from, from + down * (2.0 * context.tuning.height));
        // The floor that it is to step down to counts too.
        let floors = [0.0, context.length(STEP_AHEAD)].map(|ahead| floor(centre + self.direction * ahead));
        let lowest = floors.into_iter().flatten().map(|floor| floor.distance).fold(height, f32::max);
        // Over a pit it goes no lower than a squat on the feet that still stand.
        let over_feet = self
            .legs
            .iter()
            .filter(|leg| leg.is_planted())
            .map(|leg| (leg.foothold.foot.position - centre).dot(down));
        let room = over_feet.fold(f32::MAX, f32::min) - SQUAT * context.tuning.height;
        down * ((lowest - height).min(room) / context.time(RISING_LAG))
    }

    /// The movement that eases crowded hips, overstretched legs and a nose or rump against the level.
    pub(super) fn give_way(&self, context: Context, bumps: &[Option<Bump>; 2]) -> Twist {
        let mut give = Twist::default();
        let arm = context.body.foot_radius.max(context.length(0.5));
        let mut push_at = |point: Vec3, push: Vec3| {
            give.linear += push;
            give.angular += (point - self.carriage.position).cross(push) / (arm * arm);
        };
        for (leg, shape) in self.legs.iter().zip(&context.body.legs).filter(|(_, shape)| shape.segment == 0) {
            let hip = || leg.now.limb.points[0];
            if leg.now.crowding.depth > 0.0 {
                push_at(hip(), leg.now.crowding.hip_push);
            }
            let (limb, taut) = (&leg.now.limb, TAUT * shape.reach.1);
            let is_long = |length: f32| {
                !shape.is_pointed
                    || shape.socket.is_some()
                    || limb.reach.length_squared() * shape.chain_length * shape.chain_length > length * length
            };
            let lands = || leg.phase == Phase::Swinging && leg.now.progress > 0.8;
            if is_long(LANDING * taut) && (lands() || (leg.is_planted() && is_long(taut))) {
                let line = shape.line(context.cycle(), self.segments[0], leg.foothold.foot);
                if line.length_squared() > taut * taut {
                    let over = (line.length() - taut).min(context.length(0.05));
                    push_at(
                        hip(),
                        self.segments[0].rotation * line.normalize() * (over * (0.3 + 0.7 * shape.sprawl)),
                    );
                }
            }
        }
        for bump in bumps.iter().flatten().filter(|bump| bump.depth > 0.0) {
            push_at(bump.centre, bump.away * bump.depth);
        }
        if give.linear == Vec3::ZERO && give.angular == Vec3::ZERO {
            return give;
        }
        let give = give.scaled(1.0 / context.time(GIVE_LAG));
        give.scaled(
            (context.length(0.2) / context.time(1.0) / give.effort(context).max(f32::MIN_POSITIVE)).min(1.0),
        )
    }
}
