//! What the TOML files share: a version, and how numbers and turns are written.

use glam::{EulerRot, Quat, Vec3};
use legwork_toml::rules::Number;

use crate::bind::FARTHEST_OFFSET;
use crate::shapes::WEIGHTS;

/// The version of both formats that this crate reads and writes.
pub(crate) const FORMAT: u32 = 1;
/// Two whole turns either way.
pub(crate) const ANGLE: Number = Number(-720.0, 720.0, "degrees");
pub(crate) const WEIGHT: Number<f32> = Number(*WEIGHTS.start(), *WEIGHTS.end(), "");
pub(crate) const OFFSET: Number<f32> = Number(-FARTHEST_OFFSET, FARTHEST_OFFSET, "");

/// The turn by degrees about x, then y, then z.
pub(crate) fn turn_of(degrees: Vec3) -> Quat {
    let Vec3 { x, y, z } = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x)
}

pub(crate) fn degrees_of(turn: Quat) -> Vec3 {
    let (z, y, x) = turn.to_euler(EulerRot::ZYX);
    Vec3::new(x, y, z).map(f32::to_degrees)
}
