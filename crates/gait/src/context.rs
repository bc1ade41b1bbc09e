//! What every part of a step needs to know.

use glam::Vec3;
use legwork_skeleton::easing::ramp;
use legwork_surface::{Patch, Surface};

use crate::{Body, GaitSettings};

/// How high a foot rises on open ground, in leg lengths.
const USUAL_LIFT: f32 = 0.11;

/// Settings, resolved for one body into metres and seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    /// The body's natural unit of time, √(leg length / gravity). All durations are given in beats.
    pub beat: f32,
    pub height: f32,
    pub lift: f32,
    /// The least height of a unit normal that counts as ground; `None` for a climber.
    pub least_level: Option<f32>,
}

impl Style {
    pub fn new(body: &Body, settings: &GaitSettings) -> Self {
        Self {
            beat: (body.size / settings.gravity).sqrt(),
            height: settings.ride_height.map_or(body.height, |height| height * body.size),
            lift: settings.lift.unwrap_or(USUAL_LIFT) * body.size,
            least_level: settings.max_slope.map(libm::cosf),
        }
    }
}

/// A body on a surface.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub body: &'a Body,
    pub style: &'a Style,
    pub surface: &'a dyn Surface,
    /// What is cached of the surface, which may be nothing.
    pub patch: &'a Patch,
}

impl Context<'_> {
    /// A distance in leg lengths, in metres.
    pub fn length(&self, legs: f32) -> f32 {
        legs * self.body.size
    }

    /// A time in beats, in seconds.
    pub fn time(&self, beats: f32) -> f32 {
        beats * self.style.beat
    }

    /// The line along which the legs hold the body up. Upright legs stand against gravity on any
    /// slope they can; sprawled ones push against the ground.
    pub fn plumb(&self, up: Vec3) -> Vec3 {
        up.lerp(Vec3::Y, 0.85 * (1.0 - self.body.sprawl) * ramp(0.45, 0.7, up.y)).normalize_or(up)
    }
}
