//! Bob, sway and lean: the small movements that show the body's weight.
//!
//! Each follows the legs themselves and not the clock, so it stays in step with a leg that is early or late.

use glam::{Vec2, Vec3};
use legwork_ik::lanes::Lane;
use legwork_skeleton::Frame;
use legwork_skeleton::easing::ramp;

use crate::GaitSettings;
use crate::clock::Clock;
use crate::context::Context;
use crate::leg::{Leg, Phase};
use crate::math::{Spring, closing, small_turn, wave};

/// The lean for each g of acceleration, and the most, in radians.
const LEAN: f32 = 0.35;
const MOST_LEAN: f32 = 0.14;
/// The time over which an acceleration is averaged for that, in beats.
const LEAN_LAG: f32 = 0.4;
/// The springs' natural frequency, in radians a beat: above the step rate, so that steps show.
const STIFFNESS: f32 = 8.0;
/// Such a spring is this many beats late, so it is told of a step that much early.
const SPRING_LAG: f32 = 0.19;
/// Legs behind the front pair count for this much of the sway. Were all equal, alternating groups would cancel.
const REAR_WEIGHT: f32 = 0.3;
/// The time over which the share of sprawled legs in the air is averaged, in beats: a few steps.
const LOAD_LAG: f32 = 1.5;
/// A long body's segments follow the trail, so only its first one moves, and by this share.
const LONG_BODY: f32 = 0.3;

/// The swing of a tail for each radian a beat of turning, in radians.
const TAIL_TURN: f32 = 0.8;
/// A tail's natural frequency, in radians a beat: below the step rate, so that it lags.
const TAIL_STIFFNESS: f32 = 3.0;
/// In beats: how long after its root the tip of a tail moves.
const TAIL_LAG: f32 = 0.45;
/// A head looks where the body will face after this many beats of its turn, and gets there in this many.
const GAZE: (f32, f32) = (0.75, 0.25);

/// What the carriage is doing.
#[derive(Clone, Copy)]
pub(crate) struct Movement<'a> {
    /// In body space.
    pub acceleration: Vec3,
    pub turning: Vec3,
    pub carriage: Frame,
    /// The way that it goes, in the world.
    pub direction: Vec3,
    pub clock: &'a Clock,
    /// The share of their longest stride that the legs are taking; 0 at rest.
    pub vigour: f32,
    /// How far it rides below its standing height.
    pub crouch: f32,
}

/// What the legs are doing to the body. All but the first two are from -1 to 1.
#[derive(Default)]
struct Beat {
    /// The lift of the hips, in metres, and their pitch, in radians.
    rise: f32,
    pitch: f32,
    /// Positive while the left legs stand.
    aside: f32,
    /// Positive while the front left leg is behind the right.
    stride: f32,
    /// Positive while the front legs take the weight.
    nod: f32,
    /// Positive while a galloper's legs are gathered under it.
    gather: f32,
}

/// The body's offset from its carriage, in body space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sway {
    shift: Spring,
    tilt: Spring,
    tail: Spring,
    /// The stride, nod and gather of the beat.
    pub upper: Spring,
    /// How far ahead into a turn it looks, in radians.
    pub gaze: f32,
    /// The running mean of the share of legs in the air. A sprawled body's bob is the departure from it.
    usual_load: f32,
    acceleration: Vec3,
}

impl Sway {
    pub fn stepped(
        mut self,
        context: Context,
        settings: &GaitSettings,
        legs: &[Leg],
        movement: &Movement,
        dt: f32,
    ) -> Self {
        let (body, cycle) = (context.body, context.cycle());
        let beat = if body.is_upright() && !body.trunk.bends() {
            vaulting(context, legs, movement, settings.bob)
        } else {
            self.sagging(context, legs, settings.bob, dt)
        };
        let scale = if body.trunk.bends() { LONG_BODY } else { 1.0 };
        let (aside, stride) = (beat.aside * settings.sway * scale, beat.stride * settings.sway * scale);
        let shift = Vec3::new(aside * context.length(cycle.sway), beat.rise * scale, 0.0);

        // A tail flies up as the front dips, and swings out of a turn.
        let wag = Vec3::new(0.5 * beat.nod * settings.bob, -aside, 0.0) * cycle.tail_swing;
        let tail = wag - movement.turning * (TAIL_TURN * context.time(1.0) * scale);

        self.acceleration =
            self.acceleration.lerp(movement.acceleration, closing(dt, context.time(LEAN_LAG)));
        let mut lean = Vec3::Y.cross(self.acceleration) * (LEAN * settings.lean * scale / settings.gravity);
        if lean.x < 0.0 {
            lean.x *= body.limits.lean_back;
        }
        let tilt = lean.clamp_length_max(MOST_LEAN * settings.lean)
            + Vec3::new(beat.pitch * scale, stride * cycle.hip_turn, aside * cycle.hip_roll);
        let rate = STIFFNESS / context.time(1.0);
        Self {
            shift: self.shift.stepped(shift, rate, dt),
            tilt: self.tilt.stepped(tilt, rate, dt),
            tail: self.tail.stepped(tail, TAIL_STIFFNESS / context.time(1.0), dt),
            upper: self.upper.stepped(Vec3::new(beat.stride, beat.nod * settings.bob, beat.gather), rate, dt),
            gaze: self.gaze
                + (movement.turning.y * context.time(GAZE.0) * scale - self.gaze)
                    * closing(dt, context.time(GAZE.1)),
            ..self
        }
    }

    /// Sprawled legs sag while others are lifted.
    fn sagging(&mut self, context: Context, legs: &[Leg], bob: f32, dt: f32) -> Beat {
        let body = context.body;
        let (mut load, mut aside) = (0.0, 0.0);
        for (leg, shape) in legs.iter().zip(&body.legs).filter(|(leg, _)| leg.phase == Phase::Swinging) {
            let arc = 4.0 * leg.now.progress * (1.0 - leg.now.progress);
            // A shuffle shifts less weight than a stride.
            let stride = Lane::min(leg.swing.span / body.longest_stance, 1.0);
            let lifted = arc * arc * stride;
            load += lifted;
            aside -= lifted.copysign(shape.neutral.x) * if shape.is_front { 1.0 } else { REAR_WEIGHT };
        }
        let load = load * 2.0 / legs.len() as f32;
        self.usual_load += (load - self.usual_load) * closing(dt, context.time(LOAD_LAG));
        let nod = load - self.usual_load;
        let rise = -nod * context.length(context.cycle().bob) * bob;
        Beat { rise, aside, stride: aside, nod, ..Beat::default() }
    }

    pub fn part_way(self, other: Self, share: f32) -> Self {
        Self {
            shift: self.shift.part_way(other.shift, share),
            tilt: self.tilt.part_way(other.tilt, share),
            ..other
        }
    }

    /// The turn of a tail at its root and at its tip, for a body whose `beat` is so many seconds.
    pub fn trailing(&self, beat: f32) -> [Vec3; 2] {
        [self.tail.value, self.tail.before(TAIL_LAG * beat)]
    }

    /// As a rotation vector.
    pub fn tilt(&self) -> Vec3 {
        self.tilt.value
    }

    pub fn offset(&self) -> Frame {
        Frame::new(self.shift.value, small_turn(self.tilt.value))
    }

    /// Whether it has died away.
    pub fn is_still(&self, context: Context) -> bool {
        self.shift.value.length() < context.length(2e-4)
            && self.tilt.value.length() < 2e-4
            && self.tail.value.length() < 1e-3
            && self.upper.value.length() < 1e-3
            && self.usual_load < 2e-3
    }
}

/// The first two harmonics of the legs at one end of the body. Each peaks in the middle of a stance.
#[derive(Clone, Copy, Default)]
struct Girdle {
    /// Once a cycle, as cosine and sine. Legs that alternate cancel in it, and those of a gallop do not.
    once: Vec2,
    twice: f32,
    /// The first harmonic of the left legs less that of the right.
    sides: Vec2,
    /// The mean place of its hips along the body.
    along: f32,
}

/// A walker vaults over a stiff leg, and is highest in the middle of a stance. A runner bounces on a springy one,
/// and is lowest there (Cavagna, Heglund and Taylor 1977).
fn vaulting(context: Context, legs: &[Leg], movement: &Movement, bob: f32) -> Beat {
    let Movement { clock, vigour, crouch, .. } = *movement;
    if vigour == 0.0 {
        return Beat::default();
    }
    let (body, running) = (context.body, clock.running());
    let early = context.time(SPRING_LAG) * clock.rate;
    let [mut hind, mut fore] = [Girdle::default(); 2];
    let fronts = body.legs.iter().filter(|shape| shape.is_front).count();
    for (leg, shape) in legs.iter().zip(&body.legs).filter(|(leg, _)| leg.has_foothold()) {
        // In cycles since the middle of its stance.
        let phase = if leg.is_planted() {
            let neutral = movement.carriage.transform_point(shape.neutral);
            let behind = (neutral - leg.foothold.foot.position).dot(movement.direction) / clock.stance;
            (behind - shape.trail(context.cycle())).clamp(-0.5, 0.5) * clock.duty
        } else {
            0.5 * clock.duty + (1.0 - clock.duty) * leg.now.progress
        };
        let (girdle, count) =
            if shape.is_front { (&mut fore, fronts) } else { (&mut hind, legs.len() - fronts) };
        let (once, share) = (Vec2::new(wave(phase + early + 0.25), wave(phase + early)), 1.0 / count as f32);
        girdle.once += once * share;
        girdle.twice += (once.x * once.x - once.y * once.y) * share;
        girdle.sides += once * (share * shape.hip.x.signum());
        girdle.along += shape.hip.z * share;
    }
    let height = context.length(context.cycle().bob) * bob * vigour;
    // Legs reach no further than when it stands, nor a runner's than when it lands.
    let (vault, landing) = ((height * vigour).min(crouch), wave(clock.duty + 0.25));
    let together = |girdle: &Girdle| ramp(0.3, 0.9, girdle.once.length());
    let rise = |girdle: &Girdle| {
        let bounce = 0.5 * (girdle.twice - landing) * (1.0 - together(girdle)) + 0.8 * girdle.once.x;
        vault * 0.5 * (1.0 + girdle.twice) * (1.0 - running) - height * bounce * running
    };
    let mut beat = Beat {
        rise: rise(&fore),
        aside: fore.sides.x * vigour,
        stride: fore.sides.y * vigour,
        nod: (0.5 * fore.twice * (1.0 - together(&fore)) * (1.0 - 0.6 * running) + fore.once.x * running)
            * vigour,
        ..Beat::default()
    };
    if fronts < legs.len() {
        beat.pitch = (rise(&hind) - beat.rise) / (fore.along - hind.along).max(context.length(0.8));
        beat.rise = beat.rise.midpoint(rise(&hind));
        beat.gather = 0.5 * (fore.once.y - hind.once.y) * running * vigour;
    }
    beat
}
