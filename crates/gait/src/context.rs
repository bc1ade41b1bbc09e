//! What every part of a step needs to know.

use glam::Vec3;
use legwork_skeleton::easing::ramp;
use legwork_surface::{Patch, Surface};

use crate::math::closing;
use crate::{Body, CycleStyle, GaitSettings};

/// The time in which a change of style, or one between its walk and its run, is taken up, in beats.
const STYLE_LAG: f32 = 0.4;
/// After so many of those nothing of the change is left.
const TAKEN_UP: f32 = 12.0;

/// Settings, resolved for one body into metres and seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The body's natural unit of time, √(leg length / gravity). All durations are given in beats.
    pub beat: f32,
    pub height: f32,
    /// The least height of a unit normal that counts as ground; `None` for a climber.
    pub least_level: Option<f32>,
    /// The style of the moment, between the walk and the run.
    pub cycle: CycleStyle,
    /// The seconds for which that has been easing towards the walk.
    pub walked: f32,
    /// How far the hips sink for the longest stance, at a walk and at a run.
    pub crouch: [f32; 2],
}

impl Tuning {
    pub fn new(body: &Body, settings: &GaitSettings) -> Self {
        let style = settings.style_for(body);
        Self {
            beat: (body.size / settings.gravity).sqrt(),
            height: settings.ride_height.map_or(body.height, |height| height * body.size),
            least_level: settings.max_slope.map(libm::cosf),
            cycle: style.walk,
            walked: 0.0,
            crouch: [(&style.walk, 0.0), (&style.run, 1.0)]
                .map(|(cycle, running)| body.crouch_for(cycle, running)),
        }
    }

    /// Eases the style of the moment towards that of a body which is so far into a run.
    pub fn blend(&mut self, body: &Body, settings: &GaitSettings, running: f32, dt: f32) {
        if running == 0.0 && self.walked > TAKEN_UP * STYLE_LAG * self.beat {
            return;
        }
        let style = settings.style_for(body);
        let mut wanted = if running > 0.0 { style.walk.lerp(&style.run, running) } else { style.walk };
        wanted.lift = settings.lift.map_or(wanted.lift, |lift| lift * (1.0 + running));
        self.cycle = self.cycle.lerp(&wanted, closing(dt, STYLE_LAG * self.beat));
        self.walked = if running > 0.0 { 0.0 } else { self.walked + dt };
    }
}

/// A body on a surface.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub body: &'a Body,
    pub tuning: &'a Tuning,
    pub surface: &'a dyn Surface,
    /// What is cached of the surface, which may be nothing.
    pub patch: &'a Patch,
}

impl Context<'_> {
    pub fn cycle(&self) -> &CycleStyle {
        &self.tuning.cycle
    }

    /// An acceleration in g, in metres a second squared.
    pub fn acceleration(&self, g: f32) -> f32 {
        g * self.body.size / (self.tuning.beat * self.tuning.beat)
    }

    /// A distance in leg lengths, in metres.
    pub fn length(&self, legs: f32) -> f32 {
        legs * self.body.size
    }

    /// A time in beats, in seconds.
    pub fn time(&self, beats: f32) -> f32 {
        beats * self.tuning.beat
    }

    /// The line along which the legs hold the body up. Upright legs stand against gravity on any
    /// slope they can; sprawled ones push against the ground.
    pub fn plumb(&self, up: Vec3) -> Vec3 {
        if self.body.sprawl == 1.0 {
            return up;
        }
        // One that keeps off walls does not lean to one, however it is pushed up against it.
        let level = self.tuning.least_level.map_or(up.y, |least| least.max(up.y));
        up.lerp(Vec3::Y, 0.85 * (1.0 - self.body.sprawl) * ramp(0.45, 0.7, level)).normalize_or(up)
    }
}
