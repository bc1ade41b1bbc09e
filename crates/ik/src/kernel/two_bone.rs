//! The law of cosines.

use glam::Vec3;

use super::{Bone, LOCKED_BACK, ROUNDING, straightness};
use crate::lanes::{Lane, Vector};

/// How quickly a nearly straight limb's knee comes round to the bend plane as the limb shortens. At this
/// rate a locked knee is there before the limb has lost 1% of its reach.
const HOMING: f32 = 4.0;

/// Bends two bones that end `reach` along X so that they end at `distance`. Returns where they do end.
#[inline(always)]
pub fn bend_two<L: Lane>([upper, lower]: &mut [Bone<L>; 2], reach: L, distance: L) -> L {
    let zero = reach.splat(0.0);
    let (length, excess) = (upper.length + lower.length, upper.length - lower.length);
    let rounding = length * ROUNDING;
    let reached = distance.max(excess.abs()).max(rounding).min(length);

    // The knee stays on its side, unless the limb is too straight to have one. A knee locked backwards
    // cannot pass through straight while the limb shortens, so it goes round instead of jumping.
    let is_reversed = upper.direction.cross(lower.direction).z.below(-LOCKED_BACK);
    let push = ((reach - reached) / length).floored(0.0).sqrt() * straightness(reach, length) * HOMING;
    let push = L::select(is_reversed, zero, push);
    let detour = push.min((upper.direction.y * 2.0 - push).floored(0.0));
    let side = Vector::new(zero, upper.direction.y - push, upper.direction.z + detour)
        .normalize_or(Vector::splat(zero, Vec3::NEG_Y));

    let slope = excess / reached;
    let forward = (slope * length + reached) * 0.5;
    let slack = (length - reached - rounding).floored(0.0);
    let height = (slack * (length + reached) * ((-slope + 1.0) * (slope + 1.0))).floored(0.0).sqrt() * 0.5;
    let knee = Vector::new(forward, side.y * height, side.z * height);
    let shin = Vector::new(reached, zero, zero) - knee;

    let moves = (reached - reach).abs().greater(rounding);
    upper.direction = Vector::select(moves, knee.normalize_or(upper.direction), upper.direction);
    lower.direction = Vector::select(moves, shin.normalize_or(lower.direction), lower.direction);
    reached
}
