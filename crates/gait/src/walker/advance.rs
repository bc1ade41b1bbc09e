//! One step of the body: what it would like to do, and how much of that its legs allow.

use glam::Vec3;
use legwork_skeleton::easing::ramp;
use legwork_skeleton::{Frame, Remainder};

use super::State;
use super::bumpers::unjammed;
use super::steps::Plan;
use crate::carriage::{self, Drive, Twist};
use crate::context::Context;
use crate::ground::{self, Gate};
use crate::idle::Idle;
use crate::leg::{Next, Phase};
use crate::limb::Leeway;
use crate::math::closing;
use crate::sway::{Movement, Sway};
use crate::{Fence, GaitSettings, Steering};

/// How far ahead the gait allows for a gain in speed, in beats: about one swing.
const ANTICIPATION: f32 = 0.9;
/// The hardest braking that does not show as a jolt, in g.
const HARDEST_BRAKING: f32 = 3.0;
/// The distance between two places where a roof is looked for, and a little more, in leg lengths.
const DUCKING_TRAVEL: f32 = 0.75;
/// The speed, in leg lengths a beat, by which a body carries itself as its style says, and the time that takes, in beats.
const UNDER_WAY: f32 = 0.2;
const EFFORT_LAG: f32 = 0.7;
/// The grades between which a slope becomes a stair to a biped.
const STAIRS: (f32, f32) = (0.15, 0.5);
/// The time over which a grade is averaged, in beats, and that in which a descent is forgotten: the floor at the
/// bottom shows before the last step has been taken.
const GRADE_LAG: (f32, f32) = (0.6, 3.0);
/// There it slows to this share of its speed, but not below this many leg lengths a beat.
const CLIMBING_SHARE: f32 = 0.45;
const CLIMBING_SPEED: f32 = 0.27;
/// How far it sinks for each unit of grade that it goes up, and down, in leg lengths.
const SLOPE_CROUCH: (f32, f32) = (0.19, 0.28);
/// It sags by this many times what it is too high over its floor, which leaves a quarter of that.
const OFF_LEDGE: f32 = 3.0;
/// The most that any body sags, as a share of its height.
const MOST_SAG: f32 = 0.35;

impl State {
    /// `next` is room for what each leg tries.
    pub(super) fn walk(
        &mut self,
        context: Context,
        settings: &GaitSettings,
        (steering, fences): (&Steering, &[Fence]),
        dt: f32,
        next: &mut [Next],
    ) {
        // The steering was chosen before the platform turned.
        let steering = self.ride_platforms(context).map_or(*steering, |turned| {
            let facing = steering.facing.map(|facing| turned * facing);
            Steering { velocity: turned * steering.velocity, facing, ..*steering }
        });
        let steering = &self.along_trail(context, steering);
        let forward = self.carriage.forward();
        let up = self.carriage.up();
        let facing = steering.facing.filter(|&facing| {
            steering.velocity != Vec3::ZERO
                || facing.reject_from_normalized(up).normalize_or(forward).dot(forward) < 0.9999
        });
        let is_asked = steering.velocity != Vec3::ZERO || facing.is_some();
        if self.asleep && !is_asked {
            return self.stand_idle(context, settings, dt, next);
        }
        let steering = &Steering { facing, ..*steering };
        let (twist, allowed) = match self.senses.hold(steering, dt) {
            Ok(target) => (self.twist.eased(context, target, dt).within(context, self.carriage, fences), 1.0),
            Err(since) => self.decide(context, settings, (steering, fences), [since, dt]),
        };
        let sway = self.swayed(context, settings, twist, dt);
        let idle = self.idled(context, is_asked, dt);
        let stir =
            idle.is_stirring().then(|| idle.stir(settings.style_for(context.body)).offset(context.body.size));
        let braked =
            1.0 - HARDEST_BRAKING * settings.gravity * dt / twist.effort(context).max(f32::MIN_POSITIVE);
        let braked = braked.max(0.45);
        let slow = if self.stalled > context.time(1.5) { Leeway::Stuck } else { Leeway::Braking };
        let mut share = 0.0;
        for (tried, leeway) in
            [(1.0, Leeway::Usual), (braked, Leeway::Usual), (braked, slow), (0.4 * braked, slow), (0.0, slow)]
        {
            share = tried;
            let (mut carriage, sway) =
                (twist.scaled(share).moved(self.carriage, dt), self.sway.part_way(sway, share));
            let mut remainder = if is_asked { self.remainder } else { Remainder::default() };
            carriage.position = remainder.add(self.carriage.position, twist.linear * (share * dt));
            let shown = carriage * sway.offset();
            if self.try_frame(
                context,
                stir.map_or(shown, |stir| shown * stir),
                dt,
                leeway,
                share == 0.0,
                next,
            ) {
                self.ground.follow(twist.linear * (share * dt));
                (self.carriage, self.sway, self.twist) = (carriage, sway, twist.scaled(share));
                (self.remainder, self.idle) = (remainder, idle);
                break;
            }
        }
        self.commit(next, dt);
        self.throttle += (allowed * share - self.throttle) * closing(dt, context.time(0.4));
        self.note_headway(context, is_asked, dt);
        self.asleep = !is_asked && self.is_at_rest(context);
        if self.asleep {
            self.twist = Twist::default();
        }
    }

    /// Makes up its mind, so many seconds `since` it last did, and sets its legs stepping. Gives its movement in the next
    /// `dt`, and the share of what it wanted that its legs allowed.
    fn decide(
        &mut self,
        context: Context,
        settings: &GaitSettings,
        (steering, fences): (&Steering, &[Fence]),
        [since, dt]: [f32; 2],
    ) -> (Twist, f32) {
        let is_asked = steering.velocity != Vec3::ZERO || steering.facing.is_some();
        let mut drive = self.drive(context, settings, steering, since);
        let wanted = carriage::intent(context, self.carriage, &self.ground, &mut drive, since);
        self.momentum = drive.momentum;
        let bumps = &self.bumps(context);
        let wanted = self.reared(context, (bumps, drive.gate), wanted);
        let (own, carriage) = (self.fences_of(context, bumps, drive.gate), self.carriage);
        let fenced = |twist: Twist| {
            unjammed(context, carriage, bumps, twist)
                .within(context, carriage, &own)
                .within(context, carriage, fences)
        };
        let unhindered = fenced(wanted);
        let wanted = self.uncrossed(context, unhindered);
        let effort = self.twist.stepping(context).max(0.6 * unhindered.stepping(context));
        // A body that is gathering speed already takes the steps that it is about to need.
        let speed = if context.body.is_biped() && context.body.is_upright() {
            self.momentum.length()
        } else {
            self.speed
        };
        let gain = (drive.asked - speed)
            .clamp(0.0, context.cycle().acceleration * settings.gravity * context.time(ANTICIPATION))
            * self.throttle;
        self.clock.advance(context, settings, (effort + gain, speed + gain), self.levelness(context), since);
        self.keep_time(context, wanted, [since, dt]);
        self.plan_steps(context, &Plan { drive: Some(drive), wanted, is_asked });

        let allowed = self.allowance(context, wanted);
        let mut target = wanted.scaled(allowed);
        if is_asked || self.speed > 0.0 {
            let give = self.give_way(context, bumps);
            target = Twist { linear: target.linear + give.linear, angular: target.angular + give.angular };
        } else {
            target.linear += self.straightening(context, drive.height);
        }

        target.linear += self.sinking(context, drive.height);

        self.resolve(context, steering, (target, allowed));
        (fenced(self.twist.eased(context, target, dt)), allowed)
    }

    /// Breathes and shifts its weight, so far as its legs can follow.
    fn stand_idle(&mut self, context: Context, settings: &GaitSettings, dt: f32, next: &mut [Next]) {
        let (idle, style) = (self.idled(context, false, dt), settings.style_for(context.body));
        let shown = self.carriage * self.sway.offset() * idle.stir(style).offset(context.body.size);
        if style.weight_shift == 0.0 {
            self.idle = idle;
        } else if self.try_frame(context, shown, dt, Leeway::Usual, false, next) {
            self.idle = idle;
            self.commit(next, dt);
        } else {
            // Against a wall it leans back towards where it stood, and tries again from there.
            self.idle.advance(0.0, dt / context.time(1.0));
        }
    }

    fn idled(&self, context: Context, is_asked: bool, dt: f32) -> Idle {
        let mut idle = self.idle;
        idle.advance(f32::from(!is_asked && self.speed == 0.0), dt / context.time(1.0));
        idle
    }

    /// The height of the normal of the ground. Most bodies lie along it, but a biped stays upright on a slope.
    fn levelness(&self, context: Context) -> f32 {
        if context.body.is_biped() {
            self.ground.normal.y.min((1.0 + self.grade * self.grade).sqrt().recip())
        } else {
            self.carriage.up().y
        }
    }

    /// The game has put the body at `carriage`; the legs follow as they can.
    pub(super) fn be_led(
        &mut self,
        context: Context,
        settings: &GaitSettings,
        carriage: Frame,
        dt: f32,
        next: &mut [Next],
    ) {
        self.ride_platforms(context);
        self.senses.forget();
        let turn = carriage.rotation * self.carriage.rotation.conjugate();
        let moved = Twist {
            linear: carriage.position - self.carriage.position,
            angular: turn.xyz() * (2.0 * turn.w.signum()),
        };
        let twist = moved.scaled(1.0 / dt);
        let is_asked = twist.effort(context) > context.length(0.005) / context.time(1.0);
        (self.speed, self.height, self.throttle, self.stalled) =
            (twist.linear.length(), context.tuning.height, 1.0, 0.0);
        self.clock.advance(context, settings, (twist.stepping(context), self.speed), carriage.up().y, dt);
        self.direction = twist.linear.normalize_or(self.direction);
        self.keep_time(context, twist, [dt; 2]);
        self.plan_steps(context, &Plan { drive: None, wanted: twist, is_asked });
        self.sway = self.swayed(context, settings, twist, dt);
        self.sag += (self.stride_crouch(context) - self.sag) * closing(dt, context.time(0.3));
        let crouch = Frame::new(Vec3::NEG_Y * self.sag, glam::Quat::IDENTITY);
        self.idle = self.idled(context, is_asked, dt);
        let stir = self.idle.stir(settings.style_for(context.body)).offset(context.body.size);
        let shown = carriage * crouch * self.sway.offset() * stir;
        if !self.try_frame(context, shown, dt, Leeway::Braking, false, next) {
            self.let_go(context, shown, dt, next);
        }
        (self.carriage, self.twist, self.asleep) = (carriage, twist, false);
        self.commit(next, dt);
    }

    /// Eases the steering, feels the ground, and settles the height to ride at.
    fn drive(&mut self, context: Context, settings: &GaitSettings, steering: &Steering, dt: f32) -> Drive {
        let body = context.body;
        let asked =
            steering.velocity.length().min(self.clock.top_speed(context, settings, self.levelness(context)));
        // People take stairs at about half their pace.
        let climbing =
            (context.length(CLIMBING_SPEED) / context.time(1.0)).max(CLIMBING_SHARE * asked).min(asked);
        let asked = asked + (climbing - asked) * ramp(STAIRS.0, STAIRS.1, self.grade.abs());
        if self.speed == 0.0 && asked > 0.0 {
            self.clock.set_off();
        }
        self.speed = Drive::speed_after(context, (self.speed, context.cycle().braking), asked, dt);
        let direction = steering.velocity.try_normalize().unwrap_or(self.direction);
        let (up, forward) = (self.carriage.up(), self.carriage.forward());
        self.direction = direction.reject_from_normalized(up).try_normalize().unwrap_or(forward);

        // Under a roof, the face above its opening is not a wall to climb.
        let is_crawling = self.height < 0.95 * context.tuning.height;
        let gate = Gate { expected: steering.ground.or(is_crawling.then_some(up)) };
        let travel = if self.speed > 0.0 { self.direction } else { Vec3::ZERO };
        self.sense(context, (travel, steering.onward), gate, dt);
        let mut held_up = 0.0;
        if body.is_biped() && body.is_upright() {
            let read = (self.speed > 0.0).then(|| ground::grade(context, self.carriage, travel)).flatten();
            let (grade, depth) = read.unwrap_or_default();
            // A ledge beside it is felt as ground, and would keep its feet from the floor that it is over.
            held_up = (OFF_LEDGE * (depth - context.tuning.height)).clamp(0.0, MOST_SAG * self.height);
            let lag = if self.grade < grade.min(0.0) { GRADE_LAG.1 } else { GRADE_LAG.0 };
            self.grade += (grade - self.grade) * closing(dt, context.time(lag));
        }
        let roofed = self.keep_ducking(context, self.senses.roofed, dt);
        let lag = if roofed < self.height { 0.5 } else { 2.0 };
        self.height += (roofed - self.height) * closing(dt, context.time(lag));

        // It feels a stair by its edges, and its lower foot is a tread or so below those.
        let sinking = if self.grade > 0.0 { SLOPE_CROUCH.0 } else { SLOPE_CROUCH.1 };
        let for_slope = context.length(sinking) * self.grade.abs().min(STAIRS.1);
        let height =
            (self.height.min(context.tuning.height - self.stride_crouch(context)) - self.sag - for_slope)
                .max(body.least_height().min(self.height));
        if self.senses.is_fresh() {
            self.senses.sag = self.wanted_sag(context);
        }
        self.sag += (self.senses.sag.max(held_up) - self.sag) * closing(dt, context.time(1.2));
        let remaining = steering.remaining.filter(|_| asked > 0.0).unwrap_or(f32::MAX);
        Drive {
            direction: self.direction,
            speed: self.speed,
            asked,
            // A runner falls into a walk before it stands, and brakes less hard in that.
            braking: context.cycle().braking.min(settings.style_for(body).walk.braking),
            facing: steering.facing,
            remaining,
            height,
            gate,
            momentum: self.momentum,
            easy_turn: self.easy_turn(context),
            is_backing: self.is_backing,
        }
    }

    /// A beam falls between the places where a roof is looked for, so a tall body stays low until it is past.
    fn keep_ducking(&mut self, context: Context, roofed: f32, dt: f32) -> f32 {
        self.ducking.1 -= self.twist.linear.length() * dt;
        if roofed <= self.ducking.0 || self.ducking.1 <= 0.0 {
            self.ducking = (roofed, context.length(DUCKING_TRAVEL) * (1.0 - context.body.sprawl));
        }
        self.ducking.0
    }

    /// How far upright legs sink to span the stance that they are taking.
    pub(super) fn stride_crouch(&self, context: Context) -> f32 {
        // One that turns on the spot has a speed in mind, and takes no strides.
        let speed =
            if context.body.is_biped() { self.speed.min(self.twist.linear.length()) } else { self.speed };
        let ([walking, running], share) = (context.tuning.crouch, self.stride_share(context));
        let reaching = (walking + (running - walking) * self.clock.running()) * share * share;
        (reaching + context.length(context.cycle().crouch) * self.effort)
            * ramp(0.0, context.length(0.08), speed * context.time(1.0))
    }

    /// The share of their longest stance that the legs are taking.
    fn stride_share(&self, context: Context) -> f32 {
        self.clock.stance / context.body.longest_stance_at(self.clock.running())
    }

    /// Over edges and rough ground the feet fall away from the body, so it rides lower.
    fn wanted_sag(&self, context: Context) -> f32 {
        let (mut below, mut count) = (0.0, 0.0);
        for (leg, shape) in self
            .legs
            .iter()
            .zip(&context.body.legs)
            .filter(|(leg, shape)| shape.segment == 0 && leg.phase != Phase::Lost)
        {
            let foot = self.carriage.inverse_transform_point(leg.foothold.foot.position);
            below += if leg.phase == Phase::Held {
                self.height + context.length(0.3)
            } else {
                -foot.y * shape.sprawl
            };
            count += 1.0;
        }
        let fallen = below / f32::max(count, 1.0) - self.ground.distance.unwrap_or(self.height);
        (0.7 * fallen).clamp(0.0, MOST_SAG * self.height)
            + 0.2 * self.height * ramp(0.5, 3.0, self.stalled / context.time(1.0))
    }

    fn swayed(&mut self, context: Context, settings: &GaitSettings, twist: Twist, dt: f32) -> Sway {
        let to_body = self.carriage.rotation.conjugate();
        let under_way = ramp(0.0, context.length(UNDER_WAY), self.speed * context.time(1.0));
        self.effort += (under_way - self.effort) * closing(dt, context.time(EFFORT_LAG));
        let pace = ramp(0.0, context.length(UNDER_WAY), twist.effort(context) * context.time(1.0));
        // It is as far down as it has yet got, which a led body's sag says and any other's ground.
        let sunk = self
            .ground
            .distance
            .map_or(f32::MAX, |distance| (context.tuning.height - distance).max(self.sag));
        let movement = Movement {
            acceleration: to_body * (twist.linear - self.twist.linear) / dt,
            turning: to_body * twist.angular,
            carriage: self.carriage,
            direction: self.direction,
            clock: &self.clock,
            vigour: pace * self.stride_share(context),
            crouch: self.stride_crouch(context).min(sunk),
        };
        self.sway.stepped(context, settings, &self.legs, &movement, dt)
    }
}
