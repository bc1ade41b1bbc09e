//! What a walker is told, and how it says no.

use glam::Vec3;

/// Where a walker is put down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Place {
    /// A point on the surface.
    pub point: Vec3,
    /// The side of the surface to stand on.
    pub normal: Vec3,
    /// The way to face. Only its part along the surface counts.
    pub heading: Vec3,
}

impl Place {
    /// A place from its parts.
    pub fn new(point: Vec3, normal: Vec3, heading: Vec3) -> Self {
        Self { point, normal, heading }
    }
}

/// What a walker should do in one frame. The default stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Steering {
    /// In metres a second. The walker keeps its speed and lays its direction along the ground.
    pub velocity: Vec3,
    /// The way to face; `None` turns to face the way it goes. With no velocity it turns on the spot.
    pub facing: Option<Vec3>,
    /// The normal of the ground it is about to walk on, if a path knows it. Other faces are then
    /// obstacles. With `None` it climbs whatever it walks into.
    pub ground: Option<Vec3>,
    /// How far it has left to go, in metres, so that its last steps land where it will stand.
    pub remaining: Option<f32>,
    /// The point of its path about a leg length and a third ahead. It does not duck under what that lies on top of.
    pub onward: Option<Vec3>,
    /// Whether a body that bends goes back the way that it came, tail first, at the speed of the velocity.
    pub backs: bool,
}

impl Steering {
    /// Walks at `velocity`, facing that way.
    pub fn along(velocity: Vec3) -> Self {
        Self { velocity, ..Self::default() }
    }

    /// The same steering with whatever is not finite left out.
    pub(crate) fn finite(&self) -> Self {
        Self {
            velocity: if self.velocity.length_squared().is_finite() { self.velocity } else { Vec3::ZERO },
            facing: self.facing.and_then(Vec3::try_normalize),
            ground: self.ground.and_then(Vec3::try_normalize),
            remaining: self.remaining.filter(|remaining| remaining.is_finite()),
            onward: self.onward.filter(|onward| onward.is_finite()),
            backs: self.backs,
        }
    }
}

/// A walker was asked to move and has been unable to. It stands safely, and may be steered elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{reason} at [{:.2}, {:.2}, {:.2}]", place.x, place.y, place.z)]
#[non_exhaustive]
pub struct Refusal {
    /// The point just ahead that it could not get to.
    pub place: Vec3,
    /// What stopped it.
    pub reason: RefusalReason,
}

impl Refusal {
    /// A refusal from its parts.
    pub fn new(place: Vec3, reason: RefusalReason) -> Self {
        Self { place, reason }
    }
}

/// What stopped a walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RefusalReason {
    /// Its feet found nothing to stand on.
    #[error("no foothold")]
    NoFoothold,
    /// Its body or legs would pass through the level.
    #[error("no room")]
    NoRoom,
}
