//! How a flier carries itself: heading, pitch and bank, and how hard its wings work.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, FloatExt, Quat, Vec3};

use super::Airframe;

/// The time that each part takes to answer a change, in beats: the root of the body's radius over gravity.
const YAW_LAG: f32 = 0.3;
const TILT_LAG: f32 = 0.45;
const LIMB_LAG: f32 = 0.9;
/// The fastest that it turns its nose, in radians a beat.
const MOST_YAW_RATE: f32 = 1.3;
/// The share of its angle of climb that it points its nose along, at full pace.
const CLIMB_PITCH: f32 = 0.6;
/// Radians nose up in a hover, and more for each g of braking: a flare.
const HOVER_PITCH: f32 = 0.2;
const FLARE: f32 = 0.7;
/// Banking is drawn this much deeper than balance needs, since a true bank looks timid.
const BANK_EMPHASIS: f32 = 1.4;
/// The speed at which it no longer hovers at all, in radii a beat.
const FULL_PACE: f32 = 0.5;
/// Wingbeats in the time that is the root of a wing's length over gravity: 2 a second for a wing of a metre.
const WINGBEATS: f32 = 0.65;

/// A value that follows its target like a critically damped spring.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Eased {
    pub value: f32,
    pub rate: f32,
}

impl Eased {
    fn at(value: f32) -> Self {
        Self { value, rate: 0.0 }
    }

    /// Exact for any step, which is given in lags.
    fn follow(&mut self, target: f32, step: f32) {
        let (offset, decay) = (self.value - target, libm::expf(-2.0 * step));
        let drift = (self.rate + 2.0 * offset) * step;
        (self.value, self.rate) = (target + (offset + drift) * decay, (self.rate - 2.0 * drift) * decay);
    }
}

#[derive(Clone, Debug)]
pub(super) struct Attitude {
    yaw: Eased,
    /// Nose up.
    pitch: Eased,
    /// Into a turn to its left.
    pub bank: Eased,
    /// From 0 in a hover to 1 at full pace.
    pub pace: Eased,
    /// How hard the wings work: 1 in a hover, near 0 in a glide.
    pub effort: Eased,
    /// Of the wingbeat, from 0 to 1. The downstroke starts at 0.
    pub phase: f32,
    gravity: f32,
    radius: f32,
    wingbeats_a_second: f32,
}

impl Attitude {
    pub fn new(frame: &Airframe, gravity: f32, heading: Vec3, phase: f32) -> Self {
        Self {
            yaw: Eased::at(libm::atan2f(heading.x, heading.z)),
            pitch: Eased::at(HOVER_PITCH),
            bank: Eased::default(),
            pace: Eased::default(),
            effort: Eased::at(1.0),
            phase,
            gravity,
            radius: frame.radius(),
            wingbeats_a_second: WINGBEATS * (gravity / frame.wing_length().unwrap_or(frame.radius())).sqrt(),
        }
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw.value, -self.pitch.value, -self.bank.value)
    }

    /// The turn from its nose to a heading. It fades out for a heading near the vertical, which says little.
    fn yaw_to(&self, heading: Vec3) -> f32 {
        let turn = (libm::atan2f(heading.x, heading.z) - self.yaw.value + PI).rem_euclid(TAU) - PI;
        turn * (4.0 * heading.with_y(0.0).length()).min(1.0)
    }

    /// The share of its speed that suits how it faces, so that it turns round before it flies off.
    pub fn readiness(&self, heading: Vec3) -> f32 {
        (1.5 - self.yaw_to(heading).abs()).clamp(0.0, 1.0)
    }

    pub fn follow(&mut self, heading: Vec3, speed: f32, acceleration: Vec3, dt: f32) {
        let beat = (self.radius / self.gravity).sqrt();
        let step = dt / beat;
        let felt = Quat::from_rotation_y(-self.yaw.value) * acceleration / self.gravity;
        // Aiming ahead by the spring's own lag keeps the nose on the way through a steady turn.
        let lead = if speed > 0.0 { heading.cross(acceleration).y / speed * YAW_LAG * beat } else { 0.0 };
        let most = MOST_YAW_RATE * YAW_LAG;
        self.yaw.follow(self.yaw.value + (self.yaw_to(heading) + lead).clamp(-most, most), step / YAW_LAG);
        self.yaw.value = self.yaw.value.rem_euclid(TAU);

        let pace = (speed * beat / (FULL_PACE * self.radius)).min(1.0);
        let climb = libm::asinf(heading.y.clamp(-1.0, 1.0));
        self.pitch.follow(HOVER_PITCH.lerp(CLIMB_PITCH * climb, pace) - FLARE * felt.z, step / TILT_LAG);
        self.bank.follow(BANK_EMPHASIS * libm::atanf(felt.x), step / TILT_LAG);
        self.pace.follow(pace, step / LIMB_LAG);

        // Level flight takes less than a hover, a climb or a change of speed more, and a descent is a glide.
        let cruising = 0.7 + 1.5 * heading.y + felt.z.abs();
        self.effort.follow(1.0.lerp(cruising, pace).clamp(0.1, 1.15), step / LIMB_LAG);
        self.phase = (self.phase + self.wingbeats_a_second * (0.7 + 0.3 * self.effort.value) * dt).fract();
    }
}
