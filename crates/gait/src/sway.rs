//! Bob, sway and lean: the small movements that show the body's weight.

use glam::Vec3;
use legwork_skeleton::Frame;

use crate::GaitSettings;
use crate::context::Context;
use crate::leg::{Leg, Phase};
use crate::math::{Spring, closing, small_turn};

/// The bob and the sideways shift when half the legs are in the air, in leg lengths.
const BOB: f32 = 0.032;
const SHIFT: f32 = 0.016;
/// The roll and the yaw that go with that shift, in radians.
const ROLL: f32 = 0.035;
const YAW: f32 = 0.025;
/// The lean for each g of acceleration, and the most, in radians.
const LEAN: f32 = 0.35;
const MOST_LEAN: f32 = 0.14;
/// The pitch of a running body from hind legs to fore, in radians.
const ROCK: f32 = 0.1;
/// The springs' natural frequency, in radians a beat: above the step rate, so that steps show.
const STIFFNESS: f32 = 8.0;
/// Legs behind the front pair count for this much of the sway. Were all equal, alternating groups would cancel.
const REAR_WEIGHT: f32 = 0.3;

/// The swing of a tail for each radian a beat of turning, and with each step, in radians.
const TAIL_TURN: f32 = 0.8;
const TAIL_STEP: f32 = 0.14;
/// How many times greater that is with the rocking of a gallop.
const NOD: f32 = 3.0;
/// A tail's natural frequency, in radians a beat: below the step rate, so that it lags.
const TAIL_STIFFNESS: f32 = 3.0;

/// What the carriage is doing, in body space.
#[derive(Clone, Copy)]
pub(crate) struct Movement {
    pub acceleration: Vec3,
    pub turning: Vec3,
    /// From 0 at a walk to 1 when all feet leave the ground.
    pub running: f32,
    /// How far it rides below its standing height to span a stance.
    pub crouch: f32,
}

/// The body's offset from its carriage, in body space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sway {
    shift: Spring,
    tilt: Spring,
    pub tail: Spring,
    /// The running mean of the share of legs in the air. The bob is the departure from it.
    usual_load: f32,
    acceleration: Vec3,
}

impl Sway {
    pub fn stepped(
        self,
        context: Context,
        settings: &GaitSettings,
        legs: &[Leg],
        movement: &Movement,
        dt: f32,
    ) -> Self {
        let Movement { acceleration, turning, running, crouch } = *movement;
        let body = context.body;
        let front = body.legs.iter().map(|shape| shape.rank).max().unwrap_or(0);
        let (mut load, mut aside, mut ahead) = (0.0, 0.0, 0.0);
        for (leg, shape) in legs.iter().zip(&body.legs).filter(|(leg, _)| leg.phase == Phase::Swinging) {
            let arc = 4.0 * leg.now.progress * (1.0 - leg.now.progress);
            // A shuffle shifts less weight than a stride.
            let stride =
                (leg.swing.from.position.distance(leg.swing.to.position) / body.longest_stance).min(1.0);
            let lifted = arc * arc * stride;
            load += lifted * 2.0 / legs.len() as f32;
            aside += lifted * shape.neutral.x.signum() * if shape.rank == front { 1.0 } else { REAR_WEIGHT };
            ahead += lifted * shape.hip.z.signum() * 2.0 / legs.len() as f32;
        }
        // A long body's segments follow the trail, so only its first one could move.
        let scale = if body.trunk.bends() { 0.3 } else { 1.0 };
        let usual_load = self.usual_load + (load - self.usual_load) * closing(dt, context.time(1.5));
        // Sprawled legs sag while others are lifted; upright ones vault over the leg that stands.
        let rise = (load - usual_load) * (1.0 - 2.0 * body.sprawl) * (1.0 + running);
        let sway = aside * settings.sway * scale * (1.0 - 0.7 * running);
        let mut shift = Vec3::new(-sway * SHIFT, rise * BOB * settings.bob * scale, 0.0) * body.size;
        if legs.len() == 2 {
            // With one leg under it, a walking biped has no need of the crouch, and stands up straight.
            let vault = load * (crouch + 0.3 * BOB * body.size) * settings.bob.min(1.0);
            shift.y = vault + (shift.y - vault) * running;
        }
        // A galloper's neck dips as its forelegs take the weight, and its tail flies up.
        let nod = if legs.len() > 2 { -ahead * running * NOD } else { 0.0 };
        let wag = Vec3::new((nod - rise) * settings.bob, sway * 2.0, 0.0) * TAIL_STEP;
        let tail = wag - turning * (TAIL_TURN * context.time(1.0) * scale);
        let tail = self.tail.stepped(tail, TAIL_STIFFNESS / context.time(1.0), dt);

        let acceleration = self.acceleration.lerp(acceleration, closing(dt, context.time(0.4)));
        let lean = Vec3::Y.cross(acceleration) * (LEAN * settings.lean * scale / settings.gravity);
        let rock = if legs.len() > 2 { -ahead * ROCK * running * settings.bob } else { 0.0 };
        let tilt =
            lean.clamp_length_max(MOST_LEAN * settings.lean) + Vec3::new(rock, -sway * YAW, -sway * ROLL);
        let rate = STIFFNESS / context.time(1.0);
        Self {
            shift: self.shift.stepped(shift, rate, dt),
            tilt: self.tilt.stepped(tilt, rate, dt),
            tail,
            usual_load,
            acceleration,
        }
    }

    pub fn part_way(self, other: Self, share: f32) -> Self {
        Self {
            shift: self.shift.part_way(other.shift, share),
            tilt: self.tilt.part_way(other.tilt, share),
            ..other
        }
    }

    pub fn offset(&self) -> Frame {
        Frame::new(self.shift.value, small_turn(self.tilt.value))
    }

    /// Whether it has died away.
    pub fn is_still(&self, context: Context) -> bool {
        self.shift.value.length() < context.length(2e-4)
            && self.tilt.value.length() < 2e-4
            && self.tail.value.length() < 1e-3
            && self.usual_load < 2e-3
    }
}
