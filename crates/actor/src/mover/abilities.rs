//! All that the navigator and a mover know of each other.

use glam::Vec3;
use legwork_gait::{Fence, Steering};
use legwork_nav::{Airspace, Spot, Waypoint};
use legwork_skeleton::Frame;
use legwork_surface::{Level, Patch, Surface};

/// What a mover can do and where it is, in one frame.
#[derive(Clone, Copy)]
pub(crate) struct Abilities<'a> {
    /// The unit of its lengths, in metres: its leg length, or in the air its clearance.
    pub size: f32,
    /// The unit of its times, in seconds: the root of its size over gravity.
    pub beat: f32,
    /// The speed that it goes at when it is given none, in metres a second.
    pub usual_speed: f32,
    /// How hard it plans to brake for its last goal, in metres a second squared.
    pub braking: f32,
    /// How near counts as on that goal, in sizes.
    pub precision: f32,
    pub handling: Handling<'a>,
    /// The part that follows the path: +Y is its up, and +Z its heading.
    pub lead: Frame,
    /// The character's origin.
    pub root: Frame,
    /// From the lead to the ground, in metres.
    pub height: f32,
    /// In metres a second.
    pub velocity: Vec3,
    /// Whether it heeds steering now. Clips that take no steps do not, nor does a flier that is taking off.
    pub is_steerable: bool,
    /// What it has cached of the level.
    pub patch: Option<&'a Patch>,
}

/// The ways in which a mover can go.
#[derive(Clone, Copy)]
pub(crate) enum Handling<'a> {
    /// It steps sideways or back at once.
    Agile,
    /// It is much quicker forwards, so it turns and slows to get round others.
    Forwards,
    /// It bends along its path, head first. Holds the centre of its hips, which trails its lead.
    Long(Vec3),
    /// It goes any way through this air.
    Airborne(&'a Airspace),
}

impl Abilities<'_> {
    pub fn up(&self) -> Vec3 {
        if self.air().is_some() { Vec3::Y } else { self.lead.up() }
    }

    pub fn forward(&self) -> Vec3 {
        self.lead.forward()
    }

    pub fn air(&self) -> Option<&Airspace> {
        if let Handling::Airborne(air) = self.handling { Some(air) } else { None }
    }

    pub fn is_long(&self) -> bool {
        matches!(self.handling, Handling::Long(_))
    }

    /// The level, which answers sooner near its legs.
    pub fn around<'a>(&'a self, level: &'a Level) -> impl Surface + 'a {
        Patch::if_current(self.patch, level)
    }

    /// Where its paths start.
    pub fn spot(&self) -> Spot {
        Spot::new(self.lead.position, self.up())
    }

    /// The part of a way that it can go: along its ground, or all of it in the air.
    pub fn along(&self, way: Vec3) -> Vec3 {
        if self.air().is_some() { way } else { way.reject_from_normalized(self.up()) }
    }
}

/// The coming stretch of the way, as the navigator hands it to a mover.
#[derive(Clone, Copy, Default)]
pub(crate) struct Corridor<'a> {
    /// The velocity and facing wanted, the normal of the ground ahead, and the distance left to a stop.
    pub steering: Steering,
    /// The path, from the last point that it has passed. Empty while it goes by sight.
    pub ahead: &'a [Waypoint],
    /// The way on from the end of the path, if that is known.
    pub exit: Option<Vec3>,
    /// What it may not cross, whatever the steering says.
    pub fences: &'a [Fence],
    /// Whether it is known that no wall is within a step.
    pub is_in_the_open: bool,
}

impl Corridor<'_> {
    /// With no path.
    pub fn towards(steering: Steering) -> Self {
        Self { steering, ..Self::default() }
    }
}
