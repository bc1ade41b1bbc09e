//! Keeping up with a part of the level that moves.

use glam::{Quat, Vec3};
use legwork_nav::Spot;
use legwork_skeleton::Frame;
use legwork_surface::{Part, Surface};

/// A part that moves, and where it was last seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Carrier(Part, Frame);

impl Carrier {
    /// The ground within `range` metres of a spot, if that moves.
    pub fn under(surface: &dyn Surface, spot: Spot, range: f32) -> Option<Self> {
        let reach = spot.normal * range;
        let ground = surface.cast(spot.point + reach, spot.point - reach);
        let part = ground.or_else(|| surface.nearest(spot.point, range))?.part;
        Some(Self(part, placement(surface, part)?))
    }

    /// How it has moved since it was last seen; `None` once it is gone.
    pub fn follow(&mut self, surface: &dyn Surface) -> Option<Frame> {
        let now = placement(surface, self.0)?;
        let before = std::mem::replace(&mut self.1, now);
        Some(if now == before { Frame::IDENTITY } else { now * before.inverse() })
    }
}

fn placement(surface: &dyn Surface, part: Part) -> Option<Frame> {
    let placement = surface.placement(part)?;
    Some(Frame::new(Vec3::from(placement.translation), Quat::from_mat3a(&placement.matrix3).normalize()))
}
