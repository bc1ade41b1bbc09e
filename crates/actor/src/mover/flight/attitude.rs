//! How a flier carries itself: heading, pitch and bank, and how hard its wings work.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, FloatExt, Quat, Vec3};
use legwork_skeleton::easing::ramp;

use super::Airframe;
use crate::spring::Spring;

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
/// Under this speed, in radii a beat, it drifts and does not turn its nose to follow.
const DRIFTING: f32 = 0.2;
/// Wingbeats in the time that is the root of a wing's length over gravity: 2 a second for a wing of a metre.
const WINGBEATS: f32 = 0.65;

#[derive(Clone, Debug)]
pub(super) struct Attitude {
    yaw: Spring<f32>,
    /// Nose up.
    pitch: Spring<f32>,
    /// Into a turn to its left.
    pub bank: Spring<f32>,
    /// From 0 in a hover to 1 at full pace.
    pub pace: Spring<f32>,
    /// How hard the wings work: 1 in a hover, near 0 in a glide.
    pub effort: Spring<f32>,
    /// Of the wingbeat, from 0 to 1. The downstroke starts at 0.
    pub phase: f32,
    gravity: f32,
    radius: f32,
    wingbeats_a_second: f32,
}

impl Attitude {
    pub fn new(frame: &Airframe, gravity: f32, phase: f32) -> Self {
        Self {
            yaw: Spring::default(),
            pitch: Spring::at(HOVER_PITCH),
            bank: Spring::default(),
            pace: Spring::default(),
            effort: Spring::at(1.0),
            phase,
            gravity,
            radius: frame.radius(),
            wingbeats_a_second: WINGBEATS * (gravity / frame.wing_length().unwrap_or(frame.radius())).sqrt(),
        }
    }

    /// Hangs still in the air, with its nose towards `heading`.
    pub fn hover(&mut self, heading: Vec3) {
        (self.yaw, self.pitch) = (Spring::at(libm::atan2f(heading.x, heading.z)), Spring::at(HOVER_PITCH));
        (self.bank, self.pace, self.effort) = (Spring::default(), Spring::default(), Spring::at(1.0));
    }

    /// Its turn about +Y alone.
    pub fn heading(&self) -> Quat {
        Quat::from_rotation_y(self.yaw.value)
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

    /// Its nose follows its velocity, unless it is given a way to face.
    pub fn follow(&mut self, velocity: Vec3, facing: Option<Vec3>, acceleration: Vec3, dt: f32) {
        let beat = (self.radius / self.gravity).sqrt();
        let (step, speed, heading) = (dt / beat, velocity.length(), velocity.normalize_or_zero());
        let felt = self.heading().conjugate() * acceleration / self.gravity;
        let turn = facing.map_or_else(
            || {
                // Aiming ahead by the spring's own lag keeps the nose on the way through a steady turn.
                let lead =
                    if speed > 0.0 { heading.cross(acceleration).y / speed * YAW_LAG * beat } else { 0.0 };
                (self.yaw_to(heading) + lead) * ramp(0.0, DRIFTING * self.radius / beat, speed)
            },
            |facing| self.yaw_to(facing),
        );
        let most = MOST_YAW_RATE * YAW_LAG;
        self.yaw.follow(self.yaw.value + turn.clamp(-most, most), step / YAW_LAG);
        self.yaw.value = self.yaw.value.rem_euclid(TAU);

        // Sideways or backwards it hovers, however fast it goes.
        let forwards = facing.map_or(1.0, |_| heading.dot(self.heading() * Vec3::Z).max(0.0));
        let pace = (forwards * speed * beat / (FULL_PACE * self.radius)).min(1.0);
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
